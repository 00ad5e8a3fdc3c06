#pragma once

#include "simulate/plan.hpp"
#include "simulate/tally.hpp"

namespace sojourn::simulate {

struct Count {
  Tally tally;
  /// False if some sums were missing.
  bool complete = true;
};

/// Counts blocks in order until the walkers, the precision or the budget is reached. The block that
/// would overrun the budget is not counted, so the tally may be of no walkers.
Count count_survivors(const Plan& plan, const Sampler& sampler, const Executor& executor);

/// The survivors among the walkers numbered from `begin` to before `end`. Each must be the first
/// of a segment, or the number of walkers.
std::uint64_t survivors_among(const Counts& counts, std::uint64_t begin, std::uint64_t end);

/// Whether their fates could move the estimate by more than its standard error, and by 1%.
bool has_too_many_unfinished(const Counts& counts);

}  // namespace sojourn::simulate
