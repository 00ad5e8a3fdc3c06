#include "simulate/fitted/estimate.hpp"

#include <fmt/format.h>

#include "core/field_error.hpp"
#include "core/limits.hpp"
#include "simulate/fitted/population.hpp"
#include "simulate/fitted/rare_paths.hpp"

namespace sojourn::simulate {
namespace {

std::optional<Formula> score_of(const Walk& walk, const SimulationOptions& options) {
  const model::Model& model = model_of(walk);
  if (options.score.empty()) return std::nullopt;
  if (model.process() == nullptr && model.on_board() == nullptr)
    throw FieldError("score",
                     "it is a formula of a process's variables or a walk's coordinates, and this "
                     "model has neither");
  try {
    if (model.process() != nullptr)
      return process_formula(model.process()->rules, options.score, options.score_parameters);
    Formula score(options.score, options.score_parameters);
    model::Expression::of(score).check_axes(model.walker_axes());
    return score;
  } catch (const InputError& error) {
    throw FieldError("score", error.what());
  }
}

/// A replicate far above the rest shows a heavy tail, of which a sample most often holds too
/// little. This allows for as many more like it as chance may have left out.
ExtFloat unseen_tail(const stats::Moments& values, const Plan& plan) {
  const auto count = static_cast<double>(values.count());
  const double excess =
      values.largest_share() * count - 1 - 3 * std::sqrt(values.relative_variance());
  const double unseen = -std::log((1 - plan.confidence.level()) / 2);
  return excess > 0 ? values.mean() * ExtFloat(excess * unseen / count) : ExtFloat();
}

}  // namespace

std::shared_ptr<const Goal> goal_of(const Walk& walk, const SimulationOptions& options) {
  if (options.statistic || options.estimator || asks_for_endless_life(options) ||
      walk.steps() > limits::steps)
    return nullptr;
  return Goal::of(model_of(walk), {model_of(walk), options.exit}, score_of(walk, options));
}

void check_fitting(const Walk& walk, const SimulationOptions& options) {
  score_of(walk, options);
  if (options.fit_guide && !counts_survivors(options.method) && !goal_of(walk, options))
    throw FieldError(
        "guide",
        "a guide is fitted only for the chance of survival or of an exit, in a process, a lattice "
        "whose rules are formulas, or a class with a score or with only integers; leave this out");
}

Plan fitted_plan(const Walk& walk, const SimulationOptions& options, const Fit& fit,
                 const Execution& execution) {
  Plan plan = plan_of_options(walk, options);
  plan.method = name_of(Method::splitting);
  plan.guide = GuideKind::fitted;
  plan.fitted = fit.guide;
  Digest digest;
  std::uint64_t population = 0;
  for (const FittedGuide::Part& part : fit.guide.parts) {
    population += part.walkers;
    digest.add(key_of(part.walkers, part.longest_walk));
    for (const float weight : part.network.weights) digest.add(key_of(double{weight}));
  }
  plan.series = {.kind = Series::Kind::splitting,
                 .purpose = Purpose::splitting,
                 .guided = true,
                 .population = population,
                 .curve = options.curve,
                 .learned_guide = digest.value(),
                 .version = Series::latest_version};
  plan.values =
      options.replicates.value_or(options.precision || !fit.doubt.empty()
                                      ? usual_replicates_when_fitted
                                      : std::max<std::uint64_t>(1, options.walkers / population));
  plan.assurance = {.rounding = 1e-6, .cause = fit.doubt};
  const model::Model& model = model_of(walk);
  if (fit.doubt.empty() && model.custom_rules() == nullptr)
    plan.traces =
        trace_rare_event(model, *goal_of(walk, options), fit,
                         BlockRandom({options.seed, model.fingerprint(), Purpose::pictures}, 1)
                             .stream(Stream::moves),
                         execution.kernel);
  return plan;
}

DrawBatch fitted_batches(const Job& job, const FittedGuide& guide, Kernel kernel) {
  return
      [goal = goal_of(job.walk, job.options), shared = std::make_shared<const FittedGuide>(guide),
       kernel](Random random, std::uint64_t /*values*/, Progress& progress) {
        std::vector<ExtFloat> sums(looks + goal->alternatives.size() + 1);
        Sample sample;
        ExtFloat value;
        for (std::size_t alternative = 0; alternative < goal->alternatives.size(); ++alternative) {
          GuidedStep step(*goal, alternative, GuidedStep::Scope::whole, kernel);
          for (std::size_t look = 0; look < looks; ++look) {
            const FittedGuide::Part& part = shared->parts.at(alternative * looks + look);
            step.follow(part.network);
            const PopulationMean found =
                walk_population(step, part.walkers, part.longest_walk, random, progress);
            const ExtFloat weight(1.0 / looks);
            value += found.chance * weight;
            sums[look] += found.chance;
            sums[looks + alternative] += found.chance * weight;
            sums.back() += found.overdue * weight;
          }
          sample.walker_steps += step.steps;
        }
        sample.survival.add(value);
        for (const ExtFloat sum : sums) sample.parts.emplace_back().add(sum);
        progress.advance(1);
        return sample;
      };
}

// A guide that misses a route comes out low, so the interval reaches as high as either look's.
void check_parts(const Sample& sample, const Plan& plan, Assessment& found) {
  if (!found.doubt.empty()) return;
  const auto count = static_cast<double>(sample.survival.count());
  const stats::Moments& first = sample.parts.at(0);
  const stats::Moments& second = sample.parts.at(1);
  const double error = std::sqrt((first.relative_variance() + second.relative_variance()) / count);
  if (first.mean().is_zero() || second.mean().is_zero() ||
      std::abs((first.mean() / second.mean()).log()) > 4.5 * error + 1e-3) {
    found.doubt = distrust("guides that were fitted apart disagree", Remedy::finer_precision);
  } else if (sample.survival.mean() < sample.parts.back().mean() * ExtFloat(100)) {
    found.doubt = distrust("the walks are too long for it", Remedy::finer_precision);
  }
  for (const stats::Moments* look : {&first, &second}) {
    const std::uint64_t walkers = sample.survival.count() * plan.series.population / looks;
    found.interval.upper =
        std::max(found.interval.upper, student_interval(*look, walkers, plan).upper);
  }
  found.interval.upper =
      std::min(ExtFloat(1), ExtFloat(found.interval.upper) + unseen_tail(sample.survival, plan))
          .probability();
  if (!found.doubt.empty()) found.interval = found.proven;
}

std::string distrust(std::string_view cause, Remedy remedy) {
  return fmt::format(
      "The fitted guide cannot be trusted, as {}. {} may help, and so may a `score` that is higher "
      "nearer to the event, or asking for each way to it as an exit of its own.",
      cause,
      remedy == Remedy::more_steps ? "A larger max_steps"
                                   : "A finer precision, for which it is fitted for longer,");
}

std::vector<AlternativeShare> find_alternative_shares(const Sample& sample,
                                                      const FittedGuide& guide) {
  std::vector<AlternativeShare> shares;
  const auto count = static_cast<double>(sample.survival.count());
  const double all = sample.survival.relative_variance();
  for (std::size_t i = 0; guide.alternatives.size() > 1 && i < guide.alternatives.size(); ++i) {
    const stats::Moments& own = sample.parts.at(looks + i);
    const double share = (own.mean() / sample.survival.mean()).to_double();
    // By the delta method, as the alternatives have walkers of their own.
    const double variance = std::max(0.0, own.relative_variance() * (1 - 2 * share) + all);
    shares.push_back({guide.alternatives[i], share, share * std::sqrt(variance / count)});
  }
  return shares;
}

}  // namespace sojourn::simulate
