#pragma once

#include <string>

#include "records/run.hpp"
#include "report/html.hpp"

namespace sojourn::report {

/// report.html: one file that needs no network and no script.
Page run_report(const records::RunRecord& run);

/// The section that ends every report.
void add_reproduction(Page& page, std::string_view command, const input::Provenance& from,
                      const records::MachineFacts& machine);

}  // namespace sojourn::report
