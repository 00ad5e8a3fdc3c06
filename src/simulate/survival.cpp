#include "sojourn/simulate/survival.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/rational_math.hpp"
#include "core/text.hpp"
#include "simulate/counting.hpp"
#include "simulate/options.hpp"
#include "simulate/pilot.hpp"
#include "simulate/plain.hpp"
#include "simulate/reachability.hpp"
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
struct Result {
  std::optional<Outcome> outcome;
  std::uint64_t walkers_wanted = 0;
};

Result sample_weighted(const Walk& walk, const SimulationOptions& options, const Choice& choice,
                       std::optional<std::uint64_t> max_steps, const Executor& executor) {
  const bool learned = choice.steering && choice.steering->walk->traits().learned_guide != 0;
  const std::uint64_t first_stage = learned ? 256 : 512;
  Effort effort{options.precision ? first_stage : options.walkers, options.precision,
                options.max_steps.value_or(Effort{}.budget), options.confidence};
  WeightedEstimator estimator;
  if (options.estimator) {
    estimator = custom_estimator(model_of(walk), options.estimator, executor.execution);
    effort.values = options.replicates.value_or(effort.values);
  } else if (choice.method == Method::importance) {
    estimator =
        particle_estimator(*choice.steering, Series::Kind::importance, options.curve, 1, max_steps);
  } else {
    const std::uint64_t population = size_population(walk, options, choice);
    estimator = particle_estimator(*choice.steering, Series::Kind::splitting, options.curve,
                                   population, max_steps);
    effort.values = options.replicates.value_or(
        options.precision ? usual_replicates
                          : std::max<std::uint64_t>(1, options.walkers / population));
  }
  std::optional<Outcome> outcome = average(estimator, options.seed, effort, executor);
  if (!outcome) return {};
  Estimate& estimate = outcome->estimate;
  estimate.steps = walk.steps();
  estimate.seed = options.seed;
  estimate.method =
      options.estimator ? options.estimator->name() : std::string(name_of(choice.method));
  estimate.guided = estimator.series.guided;
  if (estimator.series.kind == Series::Kind::splitting)
    estimate.population = estimator.series.population;
  return {std::move(outcome), effort.values * estimator.series.population};
}

}  // namespace

bool is_precise(Probability estimate, const Interval& interval, double precision) {
  if (estimate.is_zero()) return false;
  const ExtFloat widest = std::max(gap(ExtFloat(estimate), ExtFloat(interval.lower)),
                                   gap(ExtFloat(estimate), ExtFloat(interval.upper)));
  return (widest / ExtFloat(estimate)).to_double() <= precision;
}

std::optional<Outcome> find_impossible(const Walk& walk, const SimulationOptions& options,
                                       const Execution& execution) {
  if (!options.exit) return std::nullopt;
  check_options(walk, options);
  // The search should cost little beside the walkers.
  const double steps =
      options.exit->ever || options.precision
          ? HUGE_VAL
          : static_cast<double>(options.walkers) * static_cast<double>(walk.steps());
  const model::Model& model = model_of(walk);
  if (!is_out_of_reach(model, model::Goal(model, options.exit), std::clamp(steps / 1000, 1e3, 2e7),
                       execution))
    return std::nullopt;
  Estimate estimate{.steps = options.exit->ever ? 0 : walk.steps(), .seed = options.seed};
  estimate.interval = {.confidence = options.confidence};
  estimate.method = name_of(options.method);
  estimate.reason = "No way leads from the start to this exit, so no walker is needed.";
  estimate.exit = options.exit;
  estimate.first_return = model.is_first_return();
  if (options.precision) estimate.target_met = true;
  return Outcome{std::move(estimate), {}, true};
}

std::optional<Outcome> run_method(const Walk& walk, const SimulationOptions& options,
                                  const Executor& executor, bool traced) {
  check_options(walk, options);
  SimulationOptions used = options;
  const Rational ended = model_of(walk).ended_at_start();
  if (ended != Rational()) used.law = false;  // the engines count those deaths at step 1
  if (used.exit) {
    used.curve = CurveDetail::none;
    used.law = false;
  }
  if (used.precision && !used.max_steps)
    used.max_steps = std::max(default_budget, 1000 * walk.steps());
  const std::optional<Choice> chosen = options.estimator
                                           ? Choice{Method::importance}
                                           : choose(walk, used, options.max_steps, executor);
  if (!chosen) return std::nullopt;
  const Choice& choice = *chosen;
  if (counts_survivors(choice.method)) used.method = choice.method;
  // Steps cost next to nothing when they are leapt over, so the budget is one of walkers.
  if (choice.method == Method::leap && used.precision && !options.max_steps)
    used.max_steps = std::max(default_budget, 10'000'000 * walk.steps());
  if (used.max_steps)
    used.max_steps =
        std::max(*used.max_steps - std::min(*used.max_steps, choice.pilot_steps), walk.steps());

  Result result = counts_survivors(choice.method)
                      ? Result{sample_plainly(walk, used, executor, traced, use_of(choice.method)),
                               options.walkers}
                      : sample_weighted(walk, used, choice, options.max_steps, executor);
  if (!result.outcome) return std::nullopt;
  Estimate& estimate = result.outcome->estimate;
  if (counts_survivors(choice.method)) estimate.method = name_of(choice.method);
  estimate.exit = options.exit;
  estimate.first_return = model_of(walk).is_first_return();
  if (ended != Rational() && !estimate.curve.empty()) {
    const Probability alive = to_ext_float(Rational(1) - ended).probability();
    estimate.curve.front() = {0, alive, alive, alive};
  }
  if (options.exit && options.exit->ever) estimate.steps = 0;
  estimate.reason = choice.reason;
  estimate.pilot_steps = choice.pilot_steps;
  estimate.walker_steps += choice.pilot_steps;
  const bool reached = options.precision
                           ? is_precise(estimate.survival, estimate.interval, *options.precision)
                           : estimate.walkers >= result.walkers_wanted;
  if (options.precision) estimate.target_met = reached && estimate.reliable;
  const std::string so_far = counted(estimate.walkers, "walker");
  if (!result.outcome->complete) {
    estimate.warnings.push_back(
        fmt::format("This estimate is unfinished: it is from the first {}.", so_far));
  } else if (!reached) {
    estimate.warnings.push_back(
        options.precision
            ? fmt::format("max_steps was spent before the precision of {} was reached.",
                          *options.precision)
            : fmt::format("max_steps was spent after {}.", so_far));
  }
  return std::move(result.outcome);
}

Sampler sampler_for(const Walk& walk, const SimulationOptions& options, const Series& series,
                    const Execution& execution) {
  const model::Model& model = model_of(walk);
  if (series.kind == Series::Kind::plain) return block_sampler(model, options, series, execution);
  WeightedEstimator estimator =
      series.kind == Series::Kind::custom
          ? custom_estimator(model, options.estimator, execution)
          : particle_estimator(
                steer_as_in(series, model, model::Goal(model, options.exit), execution),
                series.kind, series.curve, series.population, options.max_steps);
  estimator.series = series;
  return batch_sampler(estimator, options.seed);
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
  if (auto found = simulate::find_impossible(walk, options, execution)) return found->estimate;
  Estimate estimate =
      simulate::run_method(walk, options, simulate::local_executor(execution), false)->estimate;
  for (std::string& note : simulate::note_unused_options(std::array{simulate::Job{walk, options}}))
    estimate.warnings.push_back(std::move(note));
  return estimate;
}

}  // namespace sojourn
