// Stores from before plans were stored. Their sums serve without their samplers.
#pragma once

#include "runner/cache.hpp"

namespace sojourn::runner {

/// Whether a run's point is unfinished, and its sums may lack a plan.
bool needs_migration(const PlannedPoint& point, const ResultCache& cache);

/// Gives those points their estimates from the stored sums, and draws no walker. Throws InputError
/// if the experiment is no longer the one that was sampled.
void migrate(const Experiment& experiment, const Plan& plan, ResultCache& cache,
             const Execution& execution);

/// A validation's runs from one version of the samplers: one that has them all, or else the latest
/// that has any.
simulate::BatchResult runs_of_any_release(Hash streams, std::uint64_t replications,
                                          const ResultCache& cache);

}  // namespace sojourn::runner
