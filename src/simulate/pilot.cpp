#include "simulate/pilot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "simulate/fast_paths.hpp"
#include "simulate/fitted/estimate.hpp"
#include "simulate/leap/leap.hpp"
#include "simulate/learned/spans.hpp"
#include "simulate/outcome.hpp"
#include "simulate/sampler.hpp"
#include "stats/distributions.hpp"

namespace sojourn::simulate {
namespace {

constexpr double hopeless = std::numeric_limits<double>::infinity();
constexpr std::uint64_t pilot_replicates = 16;

bool is_learned(const Choice& choice) { return choice.steering->is_learned(); }

/// A method, with its relative variance times its cost in weighted steps.
struct Candidate {
  Choice choice;
  double score = hopeless;
  std::string finding{};
  bool all_died = false;
  /// At a very high confidence.
  Interval interval{Probability(), Probability(1)};
  /// Whether it should reach its target with a proof, at a bearable cost.
  bool has_proof = false;
};

/// Student's interval at a very high confidence, whether or not the estimate could be trusted.
Interval spread_of(const Estimate& estimate) {
  if (!estimate.relative_standard_error) return {Probability(), Probability(1)};
  const double t =
      stats::student_upper_quantile(static_cast<double>(estimate.replicates - 1), 5e-5);
  const ExtFloat factor = ExtFloat::exp(
      std::max(t * *estimate.relative_standard_error, 10 / static_cast<double>(estimate.walkers)));
  return {(ExtFloat(estimate.survival) / factor).probability(),
          (ExtFloat(estimate.survival) * factor).probability()};
}

class Pilot {
 public:
  Pilot(const Job& job, const SimulationOptions& options, const Executor& executor)
      : job_(job),
        options_(options),
        executor_(executor),
        question_(model_of(walk_), options.exit),
        horizon_(!question_.has_horizon()        ? 1000
                 : walk_.clock().is_continuous() ? 200
                                                 : std::max<std::uint64_t>(1, walk_.steps())),
        budget_(options.max_steps.value_or(4'000'000'000) / 4),
        shown_(executor.execution) {
    executor_.execution.progress = nullptr;
  }

  /// `worth` is the most steps that a guide could save.
  std::shared_ptr<const Steering> steering(bool guided, double worth = hopeless,
                                           bool lists_few_states = false) {
    double allowed =
        std::min({2e9, 0.75 * static_cast<double>(options_.max_steps.value_or(~std::uint64_t{0})),
                  std::max(1e6, worth)});
    if (!options_.precision)
      allowed = std::min(allowed, std::max(1e8, static_cast<double>(options_.walkers) *
                                                    static_cast<double>(horizon_)));
    SteeringOptions wanted{guided, static_cast<std::uint64_t>(allowed),
                           options_.method != Method::splitting, false, lists_few_states};
    Steering found = steer(model_of(walk_), question_, wanted, executor_.execution);
    learning_ += found.cost;
    seconds_saved += found.seconds_saved;
    if (found.needs_second_look) take_second_look(found);
    if (found.needs_second_look && found.is_doubtful() && complete_) {
      wanted.avoids_geometry = true;
      Steering table = steer(model_of(walk_), question_, wanted, executor_.execution);
      learning_ += table.cost - std::min(table.cost, found.cost);
      seconds_saved += table.seconds_saved;
      if (table.is_learned()) found = std::move(table);
    }
    return std::make_shared<const Steering>(std::move(found));
  }

  /// Null unless a guide can be fitted.
  [[nodiscard]] std::shared_ptr<const Goal> goal() const { return goal_of(walk_, options_); }

  Choice fit(const Goal& goal) {
    const std::uint64_t all = options_.max_steps.value_or(1'000'000'000);
    const std::uint64_t left = all - std::min(all, spent());
    const double z = stats::normal_upper_quantile((1 - options_.confidence.level()) / 2);
    const double precision =
        job_.has_default_size ? default_precision_when_fitted : options_.precision.value_or(0.05);
    const std::uint64_t most =
        std::max<std::uint64_t>(200'000'000, job_.options.max_steps ? all / 5 : 0);
    FitOptions wanted{{options_.seed, model_of(walk_).fingerprint(), Purpose::fitting},
                      std::min(left / 2, most),
                      // Each look's interval must be that narrow.
                      precision * precision / (z * z) / 3,
                      options_.population,
                      left};
    if (!options_.precision && !options_.population)
      wanted.population =
          options_.walkers / options_.replicates.value_or(
                                 std::max(usual_replicates_when_fitted, options_.walkers / 4096));
    Choice choice{.method = Method::splitting, .fit = fit_guide(goal, wanted, shown_)};
    learning_ += choice.fit->steps;
    return choice;
  }

  /// As try_plain().
  bool plain_will_do() {
    const auto wanted = static_cast<double>(options_.walkers);
    const std::uint64_t most =
        options_.precision ? 65'536 : std::max<std::uint64_t>(options_.walkers / 4, 1024);
    std::uint64_t walkers = std::clamp<std::uint64_t>(
        1'000'000 / horizon_, std::min<std::uint64_t>(options_.walkers, 16), 1024);
    for (; question_.has_horizon() &&
           walkers * horizon_ <= options_.max_steps.value_or(~std::uint64_t{0}) / 8;
         walkers = std::min(16 * walkers, most)) {
      const Estimate found = run(counting_plan(walk_, {.walkers = walkers, .exit = options_.exit}));
      const double share = found.survival.to_double();
      if (found.survivors < std::min<std::uint64_t>(10, walkers / 2 + 1) && walkers < most)
        continue;
      if (options_.precision)
        return found.survivors >= 10 &&
               steps_for_precision(found) <= static_cast<double>(*options_.max_steps);
      return found.survivors >= std::min<std::uint64_t>(5, walkers) &&
             (share >= 0.01 || share * wanted >= 30);
    }
    // Where no trial fits the budget, no other pilot does.
    return question_.has_horizon() && spent_ == 0;
  }

  /// For a goal without one, and in continuous time, a guess at the length of a walk.
  [[nodiscard]] std::uint64_t horizon() const { return horizon_; }
  [[nodiscard]] bool may_learn() const {
    return !model_of(walk_).has_memory() || remembers_only_a_span(model_of(walk_));
  }
  [[nodiscard]] std::uint64_t spent() const { return spent_ + learning_; }
  /// False if a run lacked some of its sums. Then no choice can be made.
  [[nodiscard]] bool complete() const { return complete_; }

  Candidate plain() {
    Candidate found{{Method::plain}, hopeless, "the budget allows no pilot of plain sampling"};
    const std::uint64_t allowed =
        std::min(left() / 4, std::max<std::uint64_t>(4'000'000, 64 * horizon_));
    if (allowed < horizon_) return found;
    Plan plan = counting_plan(walk_, {.walkers = 1U << 16U,
                                      .seed = options_.seed,
                                      .confidence = strict_,
                                      .max_steps = allowed,
                                      .exit = options_.exit});
    if (!question_.has_horizon()) plan.series.longest_walk = allowed / 64;
    const Estimate estimate = run(plan);
    found.finding = fmt::format("{} of {} plain walkers {}", with_commas(estimate.survivors),
                                with_commas(estimate.walkers),
                                question_.is_survival() ? "survived" : "left that way");
    found.interval = estimate.interval;
    if (estimate.survivors < 30 || !estimate.reliable) return found;
    const model::Model& model = model_of(walk_);
    found.score = *estimate.variance_times_cost() * cost_of_plain_step(walk_, options_);
    found.has_proof =
        options_.precision
            ? steps_for_precision(estimate) <=
                  std::min(2e9 / nanoseconds_per_step(model),
                           static_cast<double>(*options_.max_steps) / 2)
            : estimate.survival.to_double() * static_cast<double>(options_.walkers) >= 1000;
    return found;
  }

  Candidate importance(const std::shared_ptr<const Steering>& guided) {
    Candidate found{{Method::importance, guided}};
    const std::uint64_t walkers =
        is_learned(found.choice) ? 128 : std::clamp<std::uint64_t>(4'000'000 / horizon_, 192, 4096);
    if (walkers * horizon_ > left() / 2) return found;
    const Estimate estimate = run(*guided, {.walkers = walkers, .method = Method::importance});
    found.finding =
        fmt::format("{} had an effective sample size of {:.0f} in {}", describe(found.choice),
                    estimate.effective_sample_size, with_commas(walkers));
    found.interval = spread_of(estimate);
    if (guided->bounds) {
      const stats::ValueBound bound =
          guided->bounds->at(question_.has_horizon() ? walk_.steps() : 0);
      const double ratio = bound.size.is_zero() ? 1
                           : estimate.survival.is_zero()
                               ? hopeless
                               : (bound.size / ExtFloat(estimate.survival)).to_double();
      const double variance = std::max(
          1e-3, (bound.kind == stats::ValueBound::Kind::largest ? ratio : ratio * ratio) - 1);
      const double length =
          static_cast<double>(estimate.walker_steps + 1) / static_cast<double>(walkers);
      found.has_proof = options_.precision ? 25 * variance * length <=
                                                 static_cast<double>(*options_.max_steps) *
                                                     *options_.precision * *options_.precision
                                           : 25 * variance <= static_cast<double>(options_.walkers);
      if (found.has_proof) found.score = variance * length;
      return found;
    }
    // With more uneven weights, a pilot this small would have missed the ones that matter.
    if (estimate.effective_sample_size > 0.3 * static_cast<double>(walkers))
      found.score = *estimate.variance_times_cost();
    return found;
  }

  /// Grows the population until its replicates agree well enough for their variance to be believed.
  Candidate splitting(const std::shared_ptr<const Steering>& guided, double to_beat = hopeless) {
    Candidate found{{Method::splitting, guided}};
    std::uint64_t population =
        options_.population.value_or(std::clamp<std::uint64_t>(200'000 / horizon_, 16, 256));
    for (; population <= 1U << 16U && population * pilot_replicates <= left() / horizon_;
         population *= 6) {
      const Estimate estimate = run(
          *guided,
          {.method = Method::splitting, .population = population, .replicates = pilot_replicates});
      found.all_died = estimate.survival.is_zero();
      if (found.all_died) {
        found.finding = fmt::format("{} died out with a population of {}", describe(found.choice),
                                    with_commas(population));
        found.score = hopeless;
        continue;
      }
      const double error = *estimate.relative_standard_error;
      const double variance = error * error * pilot_replicates;
      found.interval = spread_of(estimate);
      const bool believed = variance < 0.5;
      // Replicates that are about log-normal have a variance that grows as exp(c / population) - 1.
      found.choice.variance =
          static_cast<double>(population) * (believed ? variance : 4 * variance);
      found.score = found.choice.variance * static_cast<double>(horizon_);
      found.finding = fmt::format("{} had a relative variance of {:.2g} with a population of {}",
                                  describe(found.choice), variance, with_commas(population));

      if (guided->is_doubtful() &&
          ExtFloat(estimate.survival) * ExtFloat(1e6 * static_cast<double>(budget_)) <
              guided->assurance.unexplored_weight) {
        found.choice.variance = 0;
        found.choice.is_hopeless = options_.method == Method::automatic;
        break;
      }
      if (believed || options_.population || found.score > to_beat) break;
    }
    return found;
  }

  static std::string describe(const Choice& choice) {
    if (choice.method == Method::plain) return "plain sampling";
    const char* const method =
        choice.method == Method::splitting ? "splitting" : "importance sampling";
    if (is_learned(choice)) return fmt::format("{} with a learned guide", method);
    return fmt::format("{} {}", choice.steering->particles.guided ? "guided" : "unguided", method);
  }

  double seconds_saved = 0;

 private:
  /// Lets unguided walkers find the same chance by splitting, where only that can vouch for a
  /// guide.
  void take_second_look(Steering& steering) {
    constexpr std::uint64_t replicates = 24;
    const Steering unguided{
        .particles = {.bytes_per_particle = 128 + model_of(walk_).bytes_per_walker()}};
    // A sharper look is taken while it costs little beside the estimate.
    const double slight = options_.precision ? 1e7
                                             : std::min(1e7, static_cast<double>(options_.walkers) *
                                                                 static_cast<double>(horizon_) / 4);
    const std::uint64_t most =
        std::min<std::uint64_t>(1U << 14U, left() / 2 / replicates / horizon_);
    for (std::uint64_t population = std::min<std::uint64_t>(32, most);
         population >= 8 && complete_;) {
      Plan plan = weighted_plan(walk_,
                                {.confidence = strict_,
                                 .curve = options_.curve,
                                 .method = Method::splitting,
                                 .population = population,
                                 .replicates = replicates},
                                unguided, executor_.execution);
      plan.series.unsteered = !model_of(walk_).has_memory();
      const Estimate found = run(plan);
      const double variance = replicates * std::pow(found.relative_standard_error.value_or(1), 2);
      if (variance < 1) {
        std::vector<ExtFloat> expected;
        expected.reserve(found.curve.size() + 1);
        for (const BandPoint& point : found.curve) expected.emplace_back(point.lower);
        expected.emplace_back(spread_of(found).lower);
        steering.assurance.expected = std::move(expected);
        steering.assurance.second_look = ExtFloat(spread_of(found).upper);
        if (variance < 0.02 || 4 * static_cast<double>(found.walker_steps) > slight) break;
      }
      const std::uint64_t next = std::min(population * (variance < 3 ? 4 : 8), most);
      population = next >= 2 * population ? next : 0;
    }
  }

  /// What plain walkers like these would take, on a confidence sequence.
  [[nodiscard]] double steps_for_precision(const Estimate& found) const {
    const double z = stats::normal_upper_quantile((1 - options_.confidence.level()) / 2);
    return (z * z + 15) * *found.variance_times_cost() /
           (*options_.precision * *options_.precision);
  }

  [[nodiscard]] std::uint64_t left() const {
    return budget_ - std::min(budget_, spent_ + learning_ / 4);
  }

  Estimate run(const Steering& steering, SimulationOptions options) {
    options.confidence = strict_;
    options.exit = options_.exit;
    return run(weighted_plan(walk_, options, steering, executor_.execution));
  }

  /// An unfinished run counts as one in which every walker died.
  Estimate run(Plan plan) {
    plan.series.purpose = static_cast<Purpose>(static_cast<int>(Purpose::first_pilot) + runs_++);
    if (!complete_) return {};
    std::optional<Outcome> outcome =
        make_estimate(plan, make_sampler(job_, plan.series, executor_.execution), executor_, false);
    complete_ = outcome && outcome->complete;
    if (!complete_) return {};
    spent_ += outcome->estimate.walker_steps;
    return std::move(outcome->estimate);
  }

  const Job& job_;
  const Walk& walk_ = job_.walk;
  const SimulationOptions& options_;
  Executor executor_;
  Confidence strict_{0.9999};

  model::Question question_;

  std::uint64_t horizon_;
  std::uint64_t budget_;
  /// With the caller's progress.
  Execution shown_;
  std::uint64_t spent_ = 0;
  std::uint64_t learning_ = 0;
  int runs_ = 0;
  bool complete_ = true;
};

/// Nothing where plain walkers would say more: where it is in doubt and they see the event, and
/// where it gives no lower bound to set against their upper one.
std::optional<Choice> choose_fitted(const Goal& goal, const Candidate& plain, Pilot& pilot) {
  Choice choice = pilot.fit(goal);
  if (!choice.fit->doubt.empty() &&
      (!plain.interval.lower.is_zero() || std::ranges::max(choice.fit->shares) == 0))
    return std::nullopt;
  choice.reason =
      fmt::format("In the pilot, {}, and no table gave a proof. So a guide was fitted to walkers.",
                  plain.finding);
  return choice;
}

Choice choose_freely(const SimulationOptions& options, Pilot& pilot) {
  std::vector<Candidate> tried{pilot.plain()};
  const auto best = [&] {
    // A method that misses part of the survival looks precise, but comes out too low.
    for (Candidate& one : tried) {
      const auto above = [&](const Candidate& other) {
        return one.interval.upper < other.interval.lower;
      };
      if (one.score == hopeless || !std::ranges::any_of(tried, above)) continue;
      one.score = hopeless;
      one.finding += ", but came out too low";
    }
    return std::ranges::min_element(tried, {}, [](const Candidate& one) {
      return std::pair(!one.has_proof || one.score == hopeless, one.score);
    });
  };
  // No weighted method is likely to beat a relative variance of 0.2 for each walker.
  const auto horizon = static_cast<double>(pilot.horizon());
  const auto can_improve = [&] { return best()->score > 0.2 * horizon; };
  const double samples = options.precision ? 4 / (*options.precision * *options.precision)
                                           : static_cast<double>(options.walkers);
  // Plain sampling has the better guarantee, so it stays where it costs next to nothing.
  const double slight = std::min(2e4, static_cast<double>(options.max_steps.value_or(~0U)) / 1000);
  if (can_improve() &&
      (pilot.may_learn() ? best()->score * samples > slight : !best()->has_proof)) {
    const auto goal = options.guide && best()->score == hopeless ? pilot.goal() : nullptr;
    // With many variables, a table that is not quick to make would seldom fit at all.
    const bool is_large = goal && goal->outline.variables.size() > 3;
    const auto guided = pilot.steering(options.guide, best()->score * samples, is_large);
    tried.push_back(pilot.importance(guided));
    if (goal && !best()->has_proof && !guided->assurance.second_look &&
        !guided->assurance.unexplored_weight.is_zero()) {
      if (auto fitted = choose_fitted(*goal, tried.front(), pilot)) return std::move(*fitted);
    }
    if (!best()->has_proof && best()->score > horizon)
      tried.push_back(pilot.splitting(guided, best()->score));
    // A guide that knows only some of the dangers may lead into the others.
    if (guided->particles.guide_is_partial && !best()->has_proof && can_improve()) {
      tried.push_back(pilot.splitting(pilot.steering(false), best()->score));
    }
  }
  // If nothing could be measured, splitting is the safest. If even that died out, plain sampling
  // gives the best upper bound. If it was too slow to try, and plain walkers see the event, they
  // will do; so will they without a horizon or a guide, as they can be stopped.
  const auto last_resort = std::ranges::find(
      tried, Method::splitting, [](const Candidate& one) { return one.choice.method; });
  const bool is_untried = last_resort != tried.end() && last_resort->finding.empty();
  const bool plain_sees_it = !tried.front().interval.lower.is_zero();
  const bool may_not_end =
      is_untried && options.exit && options.exit->ever && !is_learned(last_resort->choice);
  Choice choice =
      (best()->score < hopeless                                                  ? best()
       : last_resort->all_died || (is_untried && (plain_sees_it || may_not_end)) ? tried.begin()
                                                                                 : last_resort)
          ->choice;
  // Weights that nothing vouches for may give no estimate at all.
  const bool falls_back =
      choice.steering && choice.steering->is_doubtful() && tried.front().score < hopeless;
  if (falls_back) choice = tried.front().choice;
  std::vector<std::string> findings;
  for (const Candidate& one : tried) {
    if (!one.finding.empty()) findings.push_back(one.finding);
  }
  choice.reason =
      fmt::format("In the pilot, {}. So {} {}.", join(findings, "; "), Pilot::describe(choice),
                  best()->score == hopeless || falls_back ? "is the safest"
                  : best()->has_proof                     ? "should be the quickest way to a proof"
                                                          : "should need the least time");
  return choice;
}

/// Of no walkers where leaps are impossible, or where the horizon is too short for them to pay.
LeapTrial leap_trial(const Walk& walk, const SimulationOptions& options, const Executor& executor) {
  const model::Model& model = model_of(walk);
  const model::Question question(model, options.exit);
  // A trial may overrun its share of the budget by about a million steps.
  const bool can_afford = options.max_steps.value_or(~0U) >= 10'000'000;
  if (!question.has_horizon() || walk.steps() < 100'000 || !can_afford || why_no_leaps(model) ||
      !steps_can_be_counted(walk, options))
    return {};
  return try_leaps(model, question, options.seed, options.max_steps.value_or(~std::uint64_t{0}) / 4,
                   executor.execution);
}

std::optional<Choice> choose_automatically(const Job& job, SimulationOptions options,
                                           const Executor& executor) {
  const Walk& walk = job.walk;
  if (must_leap(walk, options))
    return Choice{.method = Method::leap, .reason = "Only leaps go past 1e9 steps."};
  const LeapTrial trial = leap_trial(walk, options, executor);
  const bool pays = trial.gain > 2;
  Choice choice{Method::plain};
  // No weighted method can catch up where the chance is not small. Nor can it where two of these
  // hold: leaps gain a great deal, they see the event at all, and a pilot cannot afford the
  // horizon.
  const int signs = (trial.gain >= 300 ? 1 : 0) + (trial.successes > 0 ? 1 : 0) +
                    (walk.steps() > 3'000'000 ? 1 : 0);
  const bool is_clear = trial.successes >= 10 || signs >= 2;
  if (!pays || !is_clear) {
    if (options.max_steps) *options.max_steps -= std::min(trial.work, *options.max_steps / 2);
    Pilot pilot(job, options, executor);
    try {
      choice = choose_freely(options, pilot);
    } catch (const EndlessWalks&) {
      choice.reason =
          "In the pilot, weighted walkers did not end. So plain sampling is the safest.";
    }
    choice.pilot_steps = pilot.spent();
    choice.seconds_saved = pilot.seconds_saved;
    if (!pilot.complete()) return std::nullopt;
  }
  choice.pilot_steps += trial.work;
  if (!pays || choice.method != Method::plain) return choice;
  choice.method = Method::leap;
  choice.reason +=
      fmt::format("{}In a trial of {}, leaps did about 1/{:.0f} of the work of single steps.",
                  choice.reason.empty() ? "" : " ", counted(trial.walkers, "walker"), trial.gain);
  return choice;
}

}  // namespace

// Fixed figures, so that the choice is the same on every machine: a vectorised step costs far less
// than a weighted one, and stopping on a confidence sequence takes about five times the walkers.
double cost_of_plain_step(const Walk& walk, const SimulationOptions& options) {
  const model::Model& model = model_of(walk);
  return (model.has_memory() || model.homogeneous_lattice() == nullptr ? 0.3 : 0.01) *
         (options.precision ? 5 : 1);
}

Choice try_plain(const Job& job, const SimulationOptions& options, const Executor& executor) {
  // From there on, leaps may be far quicker.
  if (must_leap(job.walk, options) ||
      (job.walk.steps() >= 100'000 && !why_no_leaps(model_of(job.walk))))
    return {Method::automatic};
  Pilot pilot(job, options, executor);
  const Method method = pilot.plain_will_do() ? Method::plain : Method::automatic;
  return {.method = method, .pilot_steps = pilot.spent()};
}

std::optional<Choice> choose(const Job& job, const SimulationOptions& options,
                             const Executor& executor) {
  if (options.method == Method::automatic && !options.fit_guide)
    return choose_automatically(job, options, executor);
  Pilot pilot(job, options, executor);
  Choice choice{options.method};
  if (options.fit_guide && !counts_survivors(options.method)) {
    choice = pilot.fit(*pilot.goal());
    if (options.method == Method::automatic) choice.reason = "A fitted guide was asked for.";
  } else if (!counts_survivors(options.method)) {
    choice.steering = pilot.steering(options.guide);
    if (options.method == Method::splitting && options.precision && !options.population) {
      choice = pilot.splitting(choice.steering).choice;
    }
  }
  choice.pilot_steps = pilot.spent();
  choice.seconds_saved = pilot.seconds_saved;
  return pilot.complete() ? std::optional(choice) : std::nullopt;
}

}  // namespace sojourn::simulate
