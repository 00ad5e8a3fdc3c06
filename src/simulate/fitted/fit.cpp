#include "simulate/fitted/fit.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"
#include "simulate/fitted/population.hpp"
#include "simulate/fitted/scouting.hpp"
#include "simulate/fitted/trainer.hpp"
#include "stats/betting.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::uint64_t trial_replicates = 16;
constexpr unsigned phases_before_trial = 3;

/// One look at one alternative, and what its last trial showed.
struct Look {
  std::optional<Trainer> trainer{};
  stats::Moments chances{};
  stats::Moments overdue{};
  std::uint64_t walkers = 0;
  double steps_per_walker = 1;
  /// Those of its trials, and of trainers that were given up.
  std::uint64_t other_steps = 0;
  unsigned restarts = 0;
  /// What any of its trials has proven.
  ExtFloat least_chance{};
  /// What the scattered walkers of its last trial found.
  ExtFloat scattered{};

  [[nodiscard]] std::uint64_t longest_walk() const { return 64 * trainer->stretch(); }
  /// Of a replicate, times its walkers.
  [[nodiscard]] double variance() const {
    return std::max(0.05, chances.relative_variance() * static_cast<double>(walkers));
  }
  /// How far the guide's own value is from its trial's, in logs.
  [[nodiscard]] double forecast_error() const {
    return std::abs(trainer->forecast() - chances.mean().log());
  }
};

/// An exit that is not split may hide more routes, which take time to find. That is likeliest where
/// its margin is not linear.
unsigned least_phases(const Goal& goal, std::size_t alternative) {
  const GuideInputs& inputs = goal.alternatives[alternative].inputs;
  if (goal.alternatives.size() > 2) return 2;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].program && inputs[i].marks_exit && inputs[i].aim != GuideInputs::Aim::none)
      return 6;
  }
  return 4;
}

class Fitter {
 public:
  Fitter(const Goal& goal, const FitOptions& options, const Execution& execution)
      : goal_(goal),
        options_(options),
        execution_(execution),
        pool_(execution),
        looks_(goal.alternatives.size() * looks) {}

  Fit run() {
    for (std::vector<std::size_t> due = find_due(); !due.empty(); due = find_due()) {
      double length = 0;
      for (const std::size_t number : due) {
        restart_if_failed(number);
        length += static_cast<double>(
            Trainer::length_of(looks_[number].trainer ? looks_[number].trainer->phases() : 0));
      }
      Progress progress(execution_, length);
      pool_.for_each(due.size(), [&](std::uint64_t begin, std::uint64_t end, unsigned) {
        for (std::uint64_t i = begin; i < end; ++i) improve(due[i], progress);
      });
    }
    Fit fit{.steps = steps()};
    for (std::size_t number = 0; number < looks_.size(); ++number) {
      const Look& look = looks_[number];
      const std::string& name = goal_.alternatives[number / looks].name;
      if (number % looks == 0) {
        fit.guide.alternatives.push_back(name);
        fit.shares.push_back(share_of(number));
      }
      fit.guide.parts.push_back({look.trainer->network(), 0, look.longest_walk()});
      const std::string doubt = find_doubt(number);
      if (fit.doubt.empty() && !doubt.empty())
        fit.doubt =
            goal_.alternatives.size() > 1 ? fmt::format("for {} {}", quote(name), doubt) : doubt;
    }
    share_walkers(fit);
    return fit;
  }

 private:
  [[nodiscard]] Random stream(std::size_t number, std::uint64_t phase,
                              std::uint64_t replicate) const {
    return Random(BlockRandom(options_.key, number).words(Stream::moves, phase, replicate));
  }

  [[nodiscard]] std::uint64_t steps() const {
    std::uint64_t sum = 0;
    for (const Look& look : looks_)
      sum += look.trainer ? look.trainer->steps() + look.other_steps : 0;
    return sum;
  }

  /// How far its own value at the start is from the most that any walkers have found, in logs.
  [[nodiscard]] double distance_from_found(std::size_t number) const {
    const Look& look = looks_[number];
    const Look& other = looks_[number ^ 1U];
    if (look.chances.mean().is_zero()) return HUGE_VAL;
    const ExtFloat found = std::max(
        {look.chances.mean(), other.chances.mean(), look.least_chance, other.least_chance});
    return std::abs(look.trainer->forecast() - found.log());
  }

  /// Small errors add up over the way to a rarer event.
  [[nodiscard]] double allowed_forecast_error(std::size_t number) const {
    return std::max(3 * slack_of(number), -looks_[number].chances.mean().log() / 15);
  }

  /// A fit that has diverged seldom recovers, so it starts again, and gets one more phase each
  /// time. A population's survival is tried with the own terms in turn, also where it stays far off
  /// or uneven, unless the other look has done well with all.
  void restart_if_failed(std::size_t number) {
    constexpr double uneven = 30;
    Look& look = looks_[number];
    // Without the steps for another trial, it would lose what it can prove.
    if (look.walkers == 0 || steps() + 4 * look.trainer->steps() > options_.budget) return;
    const Terms terms = look.trainer->terms();
    const unsigned phases = look.trainer->phases();
    const Look& other = looks_[number ^ 1U];
    const bool all_will_do = other.walkers > 0 && other.trainer->terms() == Terms::all &&
                             other.forecast_error() < 5 && other.variance() < uneven;
    const bool tries_own = goal_.question.is_survival() && goal_.outline.may_count &&
                           terms == Terms::all && !all_will_do;
    const double distance = distance_from_found(number);
    const bool has_diverged = distance > 20 && phases >= phases_before_trial + look.restarts;
    const bool is_far_off = distance > allowed_forecast_error(number);
    const bool is_stuck = terms == Terms::own
                              ? phases >= (is_far_off ? 7 : 9) && !find_doubt(number).empty()
                              : tries_own && (is_far_off || look.variance() > uneven) &&
                                    phases >= (is_far_off ? 5 : 6) + look.restarts;
    if (!has_diverged && !is_stuck) return;
    look.other_steps += look.trainer->steps();
    look.trainer.emplace(goal_, number / looks, tries_own ? Terms::own : Terms::all,
                         stream(number, 0, ++look.restarts), execution_.kernel);
    look.chances = {};
    look.walkers = 0;
  }

  /// One more phase of fitting, and a trial once there have been enough.
  void improve(std::size_t number, Progress& progress) {
    Look& look = looks_[number];
    if (!look.trainer)
      look.trainer.emplace(goal_, number / looks, Terms::all, stream(number, 0, 0),
                           execution_.kernel);
    look.trainer->train(pool_, progress);
    if (look.trainer->phases() >=
        std::min(phases_before_trial, least_phases(goal_, number / looks)))
      run_trial(number, progress);
  }

  /// It takes about a third of the steps of a phase, and a few fresh walkers at the least.
  void run_trial(std::size_t number, Progress& progress) {
    Look& look = looks_[number];
    const unsigned phases = look.trainer->phases();
    look.walkers = static_cast<std::uint64_t>(
        std::clamp(static_cast<double>(look.trainer->steps_of_next_phase()) / 6 / trial_replicates /
                       (look.walkers == 0 ? 400 : look.steps_per_walker),
                   8.0, 4.0 * static_cast<double>(look.trainer->stretch())));
    std::array<PopulationMean, trial_replicates> means;
    std::array<ExtFloat, trial_replicates> scattered;
    std::atomic<std::uint64_t> steps = 0;
    std::atomic<std::uint64_t> scattered_steps = 0;
    pool_.for_each(means.size(), [&](std::uint64_t begin, std::uint64_t end, unsigned) {
      GuidedStep step(goal_, number / looks, GuidedStep::Scope::alone, execution_.kernel);
      step.follow(look.trainer->network());
      for (std::uint64_t i = begin; i < end; ++i) {
        Random random = stream(number, phases, look.restarts * trial_replicates + i);
        const std::uint64_t most_steps = look.trainer->steps_of_next_phase() / 8;
        means.at(i) =
            walk_population(step, look.walkers, look.longest_walk(), random, progress, most_steps);
        steps += std::exchange(step.steps, 0);
        const std::uint64_t count = 20 + look.walkers / 8;
        for (std::uint64_t k = 0; k < count && step.steps < most_steps / 8; ++k)
          scattered.at(i) += walk_scattered(goal_, step, look.longest_walk(), random) /
                             ExtFloat(static_cast<double>(count * trial_replicates));
        scattered_steps += std::exchange(step.steps, 0);
      }
    });
    look.chances = look.overdue = {};
    for (const PopulationMean& one : means) {
      look.chances.add(one.chance);
      look.overdue.add(one.overdue);
    }
    look.other_steps += steps + scattered_steps;
    look.steps_per_walker =
        static_cast<double>(steps) / static_cast<double>(look.walkers * means.size());
    look.scattered = std::accumulate(scattered.begin(), scattered.end(), ExtFloat());
    // By Markov's inequality, the scattered walkers' mean is seldom 1,000 times the chance.
    look.least_chance = std::max({look.least_chance, stats::lower_bound_of_mean(look.chances, 1e-3),
                                  look.scattered * ExtFloat(1e-3)});
  }

  /// Its alternative's part of the whole chance, by the higher of the looks.
  [[nodiscard]] double share_of(std::size_t number) const {
    const auto chance = [&](std::size_t first) {
      return std::max(looks_[first].chances.mean(), looks_[first + 1].chances.mean());
    };
    ExtFloat total;
    for (std::size_t first = 0; first < looks_.size(); first += looks) total += chance(first);
    return total.is_zero() ? 0 : (chance(number - number % looks) / total).to_double();
  }

  /// What is a small part of the chance need only be known roughly.
  [[nodiscard]] double slack_of(std::size_t number) const {
    return std::max(1.0, -std::log10(share_of(number) + 1e-300) - 1);
  }

  /// What its trial found, and so many standard errors of the difference between the looks.
  [[nodiscard]] ExtFloat raised_chance(std::size_t number, double errors) const {
    const stats::Moments& own = looks_[number].chances;
    const double error =
        std::sqrt((own.relative_variance() + looks_[number ^ 1U].chances.relative_variance()) /
                  trial_replicates);
    return own.mean() * ExtFloat::exp((0.02 + errors * error) * slack_of(number));
  }

  [[nodiscard]] std::string find_doubt(std::size_t number) const {
    const Look& look = looks_[number];
    const Look& other = looks_[number ^ 1U];
    if (look.walkers == 0 || other.walkers == 0) return "the budget allowed no trial of it";
    const ExtFloat mean = look.chances.mean();
    if (mean.is_zero()) return "no guided walker met the goal";
    if (mean < look.overdue.mean() * ExtFloat(200)) return "the walks are too long for it";
    const double slack = slack_of(number);
    if (look.chances.relative_variance() > 0.5 * slack * slack)
      return "its walkers' weights are too uneven";
    if (look.forecast_error() > allowed_forecast_error(number))
      return "it does not foresee what its own walkers find";
    const ExtFloat greatest = raised_chance(number, 3.5);
    if (greatest < other.chances.mean()) return "guides that were fitted apart disagree";
    if (greatest < std::max(other.least_chance, look.least_chance))
      return "other walkers have proven more than its own find";
    if (look.trainer->phases() < least_phases(goal_, number / looks))
      return "the budget allowed too little search for other routes";
    return {};
  }

  /// Whether it seems to miss some of the chance, on signs that are too weak for a doubt. One is
  /// very uneven weights, which have a heavy tail.
  [[nodiscard]] bool seems_low(std::size_t number) const {
    const Look& look = looks_[number];
    const ExtFloat greatest = raised_chance(number, 2);
    return greatest < looks_[number ^ 1U].chances.mean() ||
           greatest * ExtFloat(10) < look.scattered ||
           (look.trainer->phases() < 6 && look.variance() > 15 * std::pow(slack_of(number), 2));
  }

  /// With the best shares, the estimate's steps are the square of the sum of these.
  [[nodiscard]] double root_cost(std::size_t number) const {
    const Look& look = looks_[number];
    return share_of(number) / looks *
           std::sqrt(look.variance() * look.steps_per_walker / options_.variance);
  }
  [[nodiscard]] double root_cost() const {
    double sum = 0;
    for (std::size_t number = 0; number < looks_.size(); ++number) sum += root_cost(number);
    return sum;
  }

  /// The looks that get another phase: those in doubt or that seem low, and those where it may save
  /// more than it takes.
  [[nodiscard]] std::vector<std::size_t> find_due() const {
    std::vector<std::size_t> due;
    std::uint64_t spent = steps();
    const bool is_tried = std::ranges::all_of(looks_, &Look::walkers);
    const double root = is_tried ? root_cost() : 0;
    for (std::size_t number = 0; number < looks_.size(); ++number) {
      const std::optional<Trainer>& trainer = looks_[number].trainer;
      const std::uint64_t cost = trainer ? trainer->steps_of_next_phase() / 2 * 3 : 0;
      if (trainer && spent + cost > options_.budget) continue;
      // One that has had a trial waits for those that have started again.
      if (looks_[number].walkers > 0 &&
          (!is_tried || (find_doubt(number).empty() && !seems_low(number) &&
                         root * root_cost(number) < 2 * static_cast<double>(cost))))
        continue;
      spent += cost;
      due.push_back(number);
    }
    return due;
  }

  /// By Neyman's rule, such that about 64 replicates reach the target, and each is steady.
  void share_walkers(Fit& fit) const {
    constexpr auto replicates = static_cast<double>(usual_replicates_when_fitted);
    double cost = 0;
    // More walkers than the target needs are a cheap chance to come upon a missed route.
    const double root =
        fit.doubt.empty()
            ? std::max(root_cost(), 0.1 * static_cast<double>(fit.steps) / root_cost())
            : 0;
    std::vector<double> sizes;
    double sum = 0;
    for (std::size_t number = 0; number < looks_.size(); ++number) {
      const Look& look = looks_[number];
      const double best = root * root_cost(number) / look.steps_per_walker / replicates;
      sum += sizes.emplace_back(
          root == 0
              ? 16
              : std::clamp(std::max(best, 10 * look.variance() * share_of(number)), 2.0, 2e4));
      cost += replicates * sizes.back() * look.steps_per_walker;
    }
    const double factor =
        options_.population
            ? static_cast<double>(*options_.population) / sum
            : std::min(1.0, static_cast<double>(options_.whole_budget -
                                                std::min(options_.whole_budget, fit.steps)) /
                                cost);
    for (std::size_t number = 0; number < sizes.size(); ++number)
      fit.guide.parts[number].walkers =
          static_cast<std::uint64_t>(std::max(1.0, std::round(factor * sizes[number])));
  }

  const Goal& goal_;
  const FitOptions& options_;
  const Execution& execution_;
  ThreadPool pool_;
  std::vector<Look> looks_;
};

}  // namespace

Fit fit_guide(const Goal& goal, const FitOptions& options, const Execution& execution) {
  return Fitter(goal, options, execution).run();
}

}  // namespace sojourn::simulate
