#include "sojourn/simulate/survival.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "simulate/block_drawer.hpp"
#include "simulate/options.hpp"
#include "simulate/pilot.hpp"
#include "simulate/plain.hpp"
#include "simulate/weighted/averaging.hpp"
#include "stats/distributions.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::uint64_t default_budget = 10'000'000'000;
constexpr std::uint64_t usual_replicates = 32;

/// Large enough that a replicate's relative variance is about 0.1 at most, and otherwise such that
/// the walkers fill the usual number of replicates.
std::uint64_t size_population(const Walk& walk, const SimulationOptions& options,
                              const Choice& choice) {
  if (options.population) return *options.population;
  auto walkers = static_cast<double>(options.walkers);
  if (options.precision) {
    const double z = stats::normal_upper_quantile((1 - options.confidence.level()) / 2);
    walkers = std::max(0.7 * choice.variance * z * z / (*options.precision * *options.precision),
                       64.0 * usual_replicates);
  }
  const auto replicates = static_cast<double>(options.replicates.value_or(usual_replicates));
  double size = walkers / replicates;
  if (!options.replicates) size = std::min(size, choice.variance > 0 ? 4096.0 : 65'536.0);
  size = std::max(size, std::min(10 * choice.variance, options.precision ? 1e6 : walkers / 8));
  if (options.max_steps && walk.steps() > 0) {
    const std::uint64_t affordable = *options.max_steps / walk.steps();
    size = std::min(size, static_cast<double>(affordable) / std::min(replicates, 16.0));
  }
  return static_cast<std::uint64_t>(std::max(size, std::min(2.0, walkers)));
}

/// An outcome, and how many walkers it would have had without a budget.
struct Attempt {
  Outcome outcome;
  std::uint64_t walkers_wanted = 0;
};

Attempt sample_weighted(const Walk& walk, const SimulationOptions& options, const Choice& choice,
                        const Means& means) {
  Effort effort{options.precision ? 512 : options.walkers, options.precision,
                options.max_steps.value_or(Effort{}.budget), options.confidence};
  Sampler sampler;
  if (options.estimator) {
    sampler = custom_sampler(rules_of(walk), options.estimator);
    effort.values = options.replicates.value_or(effort.values);
  } else if (choice.method == Method::importance) {
    sampler = importance_sampler(choice.walk, options.curve, means.execution);
  } else {
    const std::uint64_t population = size_population(walk, options, choice);
    sampler = splitting_sampler(choice.walk, options.curve, population, means.execution);
    effort.values = options.replicates.value_or(options.precision ? usual_replicates
                                                                  : options.walkers / population);
  }
  Outcome outcome = average(sampler, options.seed, effort, means);
  Estimate& estimate = outcome.estimate;
  estimate.steps = walk.steps();
  estimate.seed = options.seed;
  estimate.method =
      options.estimator ? options.estimator->name() : std::string(name_of(choice.method));
  estimate.guided = sampler.series.guided;
  if (sampler.series.kind == Series::Kind::splitting)
    estimate.population = sampler.series.population;
  return {std::move(outcome), effort.values * sampler.series.population};
}

}  // namespace

bool is_precise(Probability estimate, const Interval& interval, double precision) {
  if (estimate.is_zero()) return false;
  const Wide widest = std::max(gap(Wide(estimate), Wide(interval.lower)),
                               gap(Wide(estimate), Wide(interval.upper)));
  return (widest / Wide(estimate)).to_double() <= precision;
}

Outcome run_method(const Walk& walk, const SimulationOptions& options, const Means& means,
                   bool traced) {
  check_options(walk, options);
  SimulationOptions used = options;
  if (used.precision && !used.max_steps)
    used.max_steps = std::max(default_budget, 1000 * walk.steps());
  const Choice choice = options.estimator ? Choice{Method::importance} : choose(walk, used, means);
  if (used.max_steps) used.max_steps = std::max(*used.max_steps - choice.pilot_steps, walk.steps());

  Attempt attempt = choice.method == Method::plain
                        ? Attempt{sample_plainly(walk, used, means, traced), options.walkers}
                        : sample_weighted(walk, used, choice, means);
  Estimate& estimate = attempt.outcome.estimate;
  estimate.reason = choice.reason;
  estimate.pilot_steps = choice.pilot_steps;
  estimate.walker_steps += choice.pilot_steps;
  const bool reached = options.precision
                           ? is_precise(estimate.survival, estimate.interval, *options.precision)
                           : estimate.walkers >= attempt.walkers_wanted;
  if (options.precision) estimate.target_met = reached && estimate.reliable;
  const std::string so_far = counted(estimate.walkers, "walker");
  if (!attempt.outcome.complete) {
    estimate.warnings.push_back(
        fmt::format("This estimate is unfinished: it is from the first {}.", so_far));
  } else if (!reached) {
    estimate.warnings.push_back(
        options.precision
            ? fmt::format("max_steps was spent before the precision of {} was reached.",
                          *options.precision)
            : fmt::format("max_steps was spent after {}.", so_far));
  }
  return std::move(attempt.outcome);
}

Drawer drawer_for(const Walk& walk, const SimulationOptions& options, const Series& series,
                  const Execution& execution) {
  const model::Rules& rules = rules_of(walk);
  if (series.kind == Series::Kind::plain)
    return block_drawer(rules, options.seed, series, execution);
  Sampler sampler;
  if (series.kind == Series::Kind::custom) {
    sampler = custom_sampler(rules, options.estimator);
  } else {
    const auto guided = std::make_shared<const GuidedWalk>(rules, series.guided);
    sampler = series.kind == Series::Kind::importance
                  ? importance_sampler(guided, series.curve, execution)
                  : splitting_sampler(guided, series.curve, series.population, execution);
  }
  sampler.series = series;
  return batch_drawer(sampler, options.seed);
}

}  // namespace sojourn::simulate

namespace sojourn {

std::optional<double> Estimate::variance_times_cost() const {
  if (!relative_standard_error) return std::nullopt;
  return *relative_standard_error * *relative_standard_error *
         static_cast<double>(walker_steps - pilot_steps);
}

Estimate simulate_survival(const Walk& walk, const SimulationOptions& options,
                           const Execution& execution) {
  return simulate::run_method(walk, options, simulate::own_means(execution), false).estimate;
}

}  // namespace sojourn
