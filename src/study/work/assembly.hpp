// From a ledger to the records that reports are made of. Nothing here draws a walker.
#pragma once

#include <chrono>

#include "study/work/ledger.hpp"

namespace sojourn::study {

/// Gives each point of a run that has sums, but no finished estimate, the estimate that its sums
/// allow. It begins no point after the deadline.
void estimate_from_sums(
    const Experiment& experiment, const Agenda& agenda, Ledger& ledger, const Execution& execution,
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max());

/// All but `machine` is filled in.
RunRecord assemble_run(const Agenda& agenda, const Ledger& ledger);
Validation assemble_validation(const Agenda& agenda, const Ledger& ledger);

}  // namespace sojourn::study
