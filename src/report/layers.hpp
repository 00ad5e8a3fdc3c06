// The maps of a summary's layers.
#pragma once

#include <iosfwd>

#include "records/summary.hpp"
#include "report/html.hpp"

namespace sojourn::report {

/// In digits.
void write_layers(std::ostream& out, const records::WalkSummary& walk);
void add_layers(Page& page, const records::WalkSummary& walk);

}  // namespace sojourn::report
