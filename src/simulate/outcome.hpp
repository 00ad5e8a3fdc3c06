// What every method gives: an estimate, and the way there.
#pragma once

#include <cstdint>
#include <vector>

#include "simulate/batches/executor.hpp"
#include "sojourn/simulate/survival.hpp"

namespace sojourn::simulate {

/// The estimate from the first `walkers` walkers of a run.
struct Checkpoint {
  std::uint64_t walkers = 0;
  /// For plain sampling, at the whole run's mean for a walker.
  double walker_steps = 0;
  std::uint64_t survivors = 0;
  Probability survival{};
  Interval interval{};
  /// For plain sampling, the estimates of up to 32 disjoint batches of this size.
  std::vector<double> batches{};
  /// Their root mean square error, once they have been compared with the exact answer.
  std::optional<double> rms_error{};
};

struct Outcome {
  Estimate estimate;
  std::vector<Checkpoint> checkpoints;
  /// False if some sums were missing, so that the estimate is from fewer walkers than were asked
  /// for.
  bool complete = true;
};

/// The chance 0, from no walkers, if a search shows that no way leads to the exit that is asked
/// for.
std::optional<Outcome> find_impossible(const Walk& walk, const SimulationOptions& options,
                                       const Execution& execution);

/// Runs the method that the options ask for. There are checkpoints only if `traced`. Nothing if the
/// executor lacks the sums for any estimate, as for a shard or a run that was stopped.
std::optional<Outcome> run_method(const Walk& walk, const SimulationOptions& options,
                                  const Executor& executor, bool traced);

/// The sampler that run_method() gives with its requests for this series. It refers to the walk.
Sampler sampler_for(const Walk& walk, const SimulationOptions& options, const Series& series,
                    const Execution& execution);

/// Whether both ends are within `precision` times the estimate of it, which must not be 0.
bool is_precise(Probability estimate, const Interval& interval, double precision);

}  // namespace sojourn::simulate
