#pragma once

#include "simulate/outcome.hpp"

namespace sojourn::simulate {

/// The mean of independent, unbiased values, which are drawn in a fixed order. It leaves the fields
/// that the plan gives to the caller.
std::optional<Outcome> estimate_by_mean(const Plan& plan, const Sampler& sampler,
                                        const Executor& executor);

}  // namespace sojourn::simulate
