#include "simulate/weighted/averaging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/curve_grid.hpp"
#include "core/limits.hpp"

namespace sojourn::simulate {
namespace {

/// Whether single walkers' weights are many and even enough for their spread to be trusted.
bool has_enough_weights(const stats::Moments& values) {
  return values.effective_size() >= 100 && values.largest_share() <= 0.02;
}

/// Whether so few values hold the total that a larger one may well be missing.
bool is_dominated(const stats::Moments& values, const Plan& plan) {
  const auto count = static_cast<double>(values.count());
  if (values.mean().is_zero()) return true;
  if (plan.series.population > 1)
    return values.relative_variance() > 0.5 || static_cast<double>(values.zeros()) > count / 10;
  const bool few_but_even = values.effective_size() > count / 2 && count < 200;
  return !few_but_even && !has_enough_weights(values);
}

/// Why the spread of these values cannot be trusted; empty if it can.
std::string doubt(const stats::Moments& values, const Plan& plan) {
  const auto count = static_cast<double>(values.count());
  if (values.mean().is_zero()) {
    return "Every walker died, so there is no estimate; the chance need not be 0. Try `sojourn "
           "exact`, or splitting with a larger population.";
  }
  if (plan.series.population > 1) {
    if (is_dominated(values, plan)) {
      return fmt::format(
          "The population of {} is too small for this horizon: its replicates count as {:.1f} of "
          "{}, "
          "so the interval may be too narrow. Try a larger population, or --method auto.",
          plan.series.population, values.effective_size(), values.count());
    }
    return count < 8 ? "There are too few replicates for the interval to be trusted." : "";
  }
  if (has_enough_weights(values)) return "";
  if (!is_dominated(values, plan))
    return "There are too few walkers for the interval to be trusted. Try a few hundred.";
  return fmt::format(
      "A few weights dominate: the effective sample size is {:.1f} of {}, and one holds {:.1f}% of "
      "the "
      "total, so the estimate may be far too low. Try more walkers, or splitting.",
      values.effective_size(), values.count(), 100 * values.largest_share());
}

class Averager {
 public:
  Averager(const Plan& plan, const Sampler& sampler, const Executor& executor)
      : plan_(plan), sampler_(sampler), executor_(executor) {}

  std::optional<Outcome> run() {
    // Each stage's size follows from the stages before, never from the threads.
    for (double wanted = static_cast<double>(plan_.values);;) {
      const std::uint64_t before = count();
      extend_to(affordable(wanted), plan_.precision ? wanted_in_all() : wanted);
      if (count() == before || !complete_) break;
      // Where a walk's length is not known beforehand, the first stage comes in parts.
      if (!plan_.precision || (!is_custom_ && count() < plan_.values)) continue;
      const Exploration& exploration = plan_.exploration;
      if (!exploration.expected.empty() && exploration.expected.back().is_zero()) break;
      const bool precise = is_precise(mean(), interval(), *plan_.precision);
      // More replicates do not mend a population that is too small.
      const bool even = plan_.series.population > 1 || doubt(total_.survival, plan_).empty();
      if (precise && even && !could_outweigh_unseen()) break;
      const auto now = static_cast<double>(count());
      wanted = precise ? 2 * now : std::clamp(wanted_in_all(), 1.125 * now + 1, 8 * now);
    }
    return count() > 0 ? std::optional(finish()) : std::nullopt;
  }

 private:
  [[nodiscard]] std::uint64_t count() const { return total_.survival.count(); }
  [[nodiscard]] std::uint64_t walkers() const { return count() * plan_.series.population; }
  [[nodiscard]] Probability mean() const { return total_.survival.mean().probability(); }
  [[nodiscard]] Interval interval() const {
    Interval found = stats::mean_interval(total_.survival, walkers(), plan_.confidence);
    if (mean().is_zero() && !is_custom_ && !plan_.series.guided && plan_.has_horizon()) {
      // Without a guide, a value that is not 0 is at most 1.
      found.upper = binomial_interval({0, count()}, plan_.confidence).upper;
    }
    if (plan_.exploration.widens_interval && !unseen_may_dominate())
      found.upper = std::max(
          found.upper, std::min(total_.survival.mean() + unseen(), ExtFloat(1)).probability());
    return found;
  }

  /// The most that ways which no walker took can hold, at the interval's confidence.
  [[nodiscard]] ExtFloat unseen() const {
    const double chance =
        -std::log((1 - plan_.confidence.level()) / 2) / static_cast<double>(walkers());
    return plan_.exploration.unexplored_weight * ExtFloat(chance) + plan_.exploration.neglected;
  }
  [[nodiscard]] bool unseen_may_dominate() const {
    return total_.survival.mean() < ExtFloat(2) * unseen();
  }

  /// Whether that is so now, and walkers enough to bring it within the precision are affordable.
  [[nodiscard]] bool could_outweigh_unseen() const {
    const double factor = (unseen() / total_.survival.mean()).to_double() / *plan_.precision;
    constexpr double most_steps = 1e9;
    return unseen_may_dominate() && factor * static_cast<double>(total_.walker_steps) <
                                        std::min(most_steps, static_cast<double>(budget_));
  }

  /// Why the estimate may lack much of the chance, though its values agree; empty if there is no
  /// reason.
  [[nodiscard]] std::string doubt_from_exploration() const {
    const Exploration& exploration = plan_.exploration;
    if (unseen_may_dominate()) {
      return fmt::format(
          "The estimate may be far too low, as {}. Most of the chance may lie on a way that no "
          "walker found, and the interval cannot show that.",
          exploration.cause);
    }
    if (exploration.expected.empty()) return "";
    const ExtFloat found = total_.survival.mean();
    const double shortfall = (exploration.expected.back() / found).log();
    if (shortfall < std::max(0.03, 2.5 * (found / ExtFloat(interval().lower)).log())) return "";
    return "The estimate may be far too low: the pass that learned its guide found more than the "
           "walkers did. Try more walkers, or --method auto.";
  }

  /// How many values the precision seems to need.
  [[nodiscard]] double wanted_in_all() const {
    if (count() == 0 || mean().is_zero()) return 1e18;
    const double excess =
        (ExtFloat(mean()) / ExtFloat(interval().lower)).log() / std::log1p(*plan_.precision);
    return std::isfinite(excess) ? 1.05 * static_cast<double>(count()) * excess * excess : 1e18;
  }

  [[nodiscard]] std::uint64_t affordable(double wanted) const {
    const std::uint64_t most = limits::walkers / plan_.series.population;
    auto values = static_cast<std::uint64_t>(std::min(wanted, static_cast<double>(most)));
    std::uint64_t cost = steps_per_value_;
    if (cost == 0 && plan_.budget) {  // it is learned as the run goes
      values = std::min(values, std::max(plan_.series.values_before(1), 2 * count()));
      cost = count() == 0 ? 0 : total_.walker_steps / count() + 1;
    }
    const std::uint64_t spent = std::max(total_.walker_steps, count());
    const std::uint64_t left = budget_ - std::min(budget_, spent);
    return std::max<std::uint64_t>(
        1, cost == 0 ? values : count() + std::min(values - count(), left / cost));
  }

  void extend_to(std::uint64_t values, double expected) {
    if (values <= count()) return;
    const double cost = static_cast<double>(std::max<std::uint64_t>(1, steps_per_value_));
    Progress progress(executor_.execution,
                      std::max(static_cast<double>(values),
                               std::min(expected, static_cast<double>(budget_) / cost)));
    progress.advance(static_cast<double>(count()));
    const bool whole = !plan_.precision && count() == 0 && values == plan_.values;
    BatchRequest request{plan_.series,
                         plan_.series.purpose >= Purpose::first_pilot ? BatchRequest::Role::pilot
                         : whole                                      ? BatchRequest::Role::whole
                                                                      : BatchRequest::Role::stage,
                         {batches_}};
    const std::uint64_t last = batches_ + plan_.series.piece_of(values - count() - 1);
    for (std::uint64_t cut = std::bit_ceil(batches_ + 1); cut <= last; cut *= 2)
      request.cuts.push_back(cut);
    request.end_after(values - count());

    const BatchResult result = executor_.fill(request, sampler_, progress);
    for (std::size_t run = 0; run < result.sums.size(); ++run) {
      total_ += std::get<Sample>(result.sums[run]);
      batches_ = request.cuts[run + 1];
      if (std::has_single_bit(batches_) && count() >= 4) note_checkpoint();
    }
    complete_ = result.complete;
  }

  void note_checkpoint() {
    if (!checkpoints_.empty() && checkpoints_.back().walkers == walkers()) return;
    checkpoints_.push_back(
        {walkers(), static_cast<double>(total_.walker_steps), 0, mean(), interval()});
  }

  /// A guide leads walkers to where they will last, which need not be where most are alive at an
  /// earlier step. So a step's own upper end counts only if nothing puts it in doubt.
  [[nodiscard]] std::vector<BandPoint> curve() const {
    const std::vector<stats::Moments>& sums = total_.curve;
    // Between two steps where few values dominate, the others look even only by luck.
    std::size_t first_dominated = sums.size();
    std::size_t last_dominated = 0;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (!is_dominated(sums[i], plan_)) continue;
      first_dominated = std::min(first_dominated, i);
      last_dominated = i;
    }
    const auto& expected = plan_.exploration.expected;
    std::vector<BandPoint> points;
    points.reserve(sums.size());
    Probability ceiling(1);  // survival cannot rise
    for (std::size_t i = 0; i < sums.size(); ++i) {
      Interval band{Probability(1), Probability(1)};
      if (i > 0) band = stats::mean_interval(sums[i], walkers(), plan_.confidence, sums.size() - 1);
      const bool too_low =
          !expected.empty() && ExtFloat(band.upper) * ExtFloat(1 + 1e-9) < expected[i];
      if (!too_low && (i < first_dominated || i > last_dominated)) ceiling = band.upper;
      points.push_back({grid_.step(i), sums[i].mean().probability(), band.lower, ceiling});
    }
    return points;
  }

  Outcome finish() {
    note_checkpoint();
    const stats::Moments& values = total_.survival;
    Estimate estimate{.walkers = walkers(),
                      .walker_steps = total_.walker_steps,
                      .survival = mean(),
                      .interval = interval()};
    estimate.curve_guarantee = Guarantee::asymptotic;
    estimate.curve = curve();
    estimate.guided = plan_.series.guided;
    if (plan_.series.kind == Series::Kind::splitting) estimate.population = plan_.series.population;
    estimate.replicates = count();
    estimate.effective_sample_size = values.effective_size();
    if (count() > 1 && !mean().is_zero()) {
      estimate.relative_standard_error =
          std::sqrt(values.relative_variance() / static_cast<double>(count()));
    }
    for (const std::string& warning :
         {doubt(values, plan_), mean().is_zero() ? "" : doubt_from_exploration()}) {
      if (!warning.empty()) estimate.warnings.push_back(warning);
    }
    estimate.reliable = estimate.warnings.empty();
    return {std::move(estimate), std::move(checkpoints_), complete_};
  }

  const Plan& plan_;
  const Sampler& sampler_;
  const Executor& executor_;
  CurveGrid grid_{plan_.series.curve, plan_.steps};
  std::uint64_t budget_ = plan_.budget.value_or(~std::uint64_t{0});
  bool is_custom_ = plan_.series.kind == Series::Kind::custom;
  /// The most that a value can cost; 0 if that is not known.
  std::uint64_t steps_per_value_ = is_custom_ ? 0 : plan_.series.population * plan_.steps;
  bool complete_ = true;
  Sample total_;
  std::uint64_t batches_ = 0;
  std::vector<Checkpoint> checkpoints_;
};

}  // namespace

std::optional<Outcome> estimate_by_mean(const Plan& plan, const Sampler& sampler,
                                        const Executor& executor) {
  return Averager(plan, sampler, executor).run();
}

}  // namespace sojourn::simulate
