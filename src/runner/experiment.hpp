// What a config asks to have simulated.
#pragma once

#include "input/config.hpp"
#include "study/validation.hpp"

namespace sojourn::runner {

using Estimators = std::vector<std::shared_ptr<const Estimator>>;

struct Experiment {
  /// One for each point of the sweep.
  std::vector<simulate::Job> jobs;
  input::Provenance provenance{};
  input::Sweep sweep{};
  std::size_t featured = 0;
  /// A point that needs more goes without its exact answer. A count, not a time, so that the
  /// results are the same on every machine.
  double exact_operations = 1e11;

  /// For a validation. Replication r has the point's seed plus r.
  std::uint64_t replications = 1000;
  double false_alarm_rate = 0.001;
  study::Simulator simulator = study::run_traced;
};

/// Builds every point, so bad input is found here, before any long work. `method` may name one of
/// `estimators`; those that it does not name are added to it.
Experiment read_experiment(input::Config& config, const Estimators& estimators = {},
                           const Execution& execution = {});

/// The simulation that these keys describe. Of a list of methods it takes the first.
simulate::Job read_job(input::Config& config, const input::Settings& settings,
                       const Estimators& estimators = {});

std::uint64_t read_seed(const input::Settings& settings);
Confidence read_confidence(const input::Settings& settings);
double read_false_alarm_rate(const input::Settings& settings);

}  // namespace sojourn::runner
