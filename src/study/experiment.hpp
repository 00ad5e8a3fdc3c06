#pragma once

#include <functional>

#include "simulate/outcome.hpp"
#include "study/records.hpp"

namespace sojourn::study {

/// One simulation, as a config or a point of its sweep asks for it.
struct Job {
  Walk walk;
  SimulationOptions options{};
};

using Runner =
    std::function<simulate::Outcome(const Walk&, const SimulationOptions&, const Execution&)>;

/// Sojourn's own methods, with checkpoints. Wald's interval is left as the textbook has it.
simulate::Outcome run_traced(const Walk& walk, const SimulationOptions& options,
                             const Execution& execution);

struct Experiment {
  Provenance provenance;
  Sweep sweep;
  std::size_t featured = 0;
  /// Builds a point when it is needed, so that a sweep holds few boards at a time. It is called
  /// from one thread at a time.
  std::function<Job(std::size_t point)> job;
  /// A point that needs more goes without its exact answer. A count, not a time, so that the
  /// results are the same on every machine.
  double exact_operations = 1e11;
  /// For a validation. Replication r has the point's seed plus r.
  std::uint64_t replications = 1000;
  double false_alarm_rate = 0.001;
  Runner runner = run_traced;
};

/// A point's exact answer, or why there is none.
struct Solution {
  std::optional<ExactResult> exact{};
  std::string missing{};
  /// False if another machine might find it.
  bool final = true;
};

/// `operations` is what it needs, and `allowed` what it may take.
Solution solve(const Job& job, double operations, double allowed, const Execution& execution);

/// Sets an estimate beside the exact answer. Either may be null, in a run that was stopped.
PointRecord compare(const simulate::Outcome* outcome, const Solution* solution);

}  // namespace sojourn::study
