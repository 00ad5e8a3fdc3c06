#pragma once

#include "simulate/outcome.hpp"

namespace sojourn::simulate {

/// The share of walkers that meet the goal. It leaves the fields that the plan gives to the caller.
std::optional<Outcome> estimate_by_counts(const Plan& plan, const Sampler& sampler,
                                          const Executor& executor, bool traced);

/// The interval that an Estimate reports for this count.
Interval survival_interval(BinomialCount alive, const Plan& plan, std::uint64_t unfinished = 0);

}  // namespace sojourn::simulate
