#pragma once

#include "report/prose.hpp"

namespace sojourn::report {

/// The answer to the user's question at the featured point, and how it varies over the sweep. The
/// headline is empty if there is none yet.
Conclusion answer_of(const records::RunRecord& run);

}  // namespace sojourn::report
