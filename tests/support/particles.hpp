#pragma once

#include "simulate/weighted/smc.hpp"
#include "sojourn/sojourn.hpp"

namespace sojourn::test {

/// By importance sampling if the population is 1, and otherwise by splitting.
Estimate estimate_by(const simulate::ParticleSampler& particles, std::uint64_t horizon,
                     std::uint64_t population, std::uint64_t values,
                     const Execution& execution = {}, std::uint64_t seed = 1);

/// With the interval that the bound on its weights proves, at a confidence of 80%.
Estimate prove_by(const simulate::ParticleSampler& particles, std::uint64_t horizon,
                  stats::ValueBound bound, std::uint64_t walkers, std::uint64_t seed);

}  // namespace sojourn::test
