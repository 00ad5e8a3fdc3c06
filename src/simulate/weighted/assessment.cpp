#include "simulate/weighted/assessment.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/curve_grid.hpp"
#include "simulate/fitted/estimate.hpp"

namespace sojourn::simulate {
namespace {

double risk_at_each_end(const Plan& plan, std::size_t comparisons = 1) {
  return (1 - plan.confidence.level()) / 2 / static_cast<double>(comparisons);
}

/// `entry` is one of the assurance's lists. Its risk is shared among so many `comparisons`.
Interval prove(const stats::Moments& values, const Plan& plan, std::size_t entry,
               std::size_t comparisons) {
  const Assurance& known = plan.assurance;
  const double risk = risk_at_each_end(plan, comparisons);
  const ExtFloat slack(1 + known.rounding);
  ExtFloat upper(1);
  if (!known.bounds.empty()) {
    const stats::ValueBound bound{known.bounds[entry].kind, known.bounds[entry].size * slack};
    upper =
        std::min(upper, stats::upper_bound_of_mean(values, bound, risk) * slack + known.neglected);
  }
  const ExtFloat lower = std::min(stats::lower_bound_of_mean(values, risk), upper) / slack;
  return {lower.probability(), upper.probability(), plan.confidence, Guarantee::anytime,
          IntervalMethod::betting};
}

/// Whether a proven upper end leaves the mean any worth as an estimate.
bool is_near(const stats::Moments& values, const Interval& proven) {
  return !(values.mean() * ExtFloat(4) < ExtFloat(proven.upper));
}

/// Whether a value that was found in another way lies clearly above the interval.
bool falls_short(const stats::Moments& values, const Interval& interval, ExtFloat expected) {
  // A pass that stops once its rows settle is right to about a hundredth.
  const double allowed = std::max(0.011, 2.5 * (values.mean() / ExtFloat(interval.lower)).log());
  return (expected / values.mean()).log() > allowed;
}

ExtFloat share_of_no_walker(const stats::Moments& values, const Plan& plan,
                            std::size_t comparisons = 1) {
  return ExtFloat(-std::log(risk_at_each_end(plan, comparisons)) /
                  static_cast<double>(values.count() * plan.series.population));
}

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
std::string doubt_from_spread(const stats::Moments& values, const Plan& plan) {
  const auto count = static_cast<double>(values.count());
  if (plan.fitted && (is_dominated(values, plan) || values.largest_share() > 0.05 + 4 / count))
    return distrust("its walkers' weights are too uneven", Remedy::finer_precision);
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
      "total, so their mean may be far too low. Try more walkers, or splitting.",
      values.effective_size(), values.count(), 100 * values.largest_share());
}

/// Why the values may lack much of the chance, though they agree; empty if there is no reason.
std::string doubt_from_checks(const stats::Moments& values, const Interval& student,
                              const Plan& plan) {
  const Assurance& known = plan.assurance;
  if (values.mean() < ExtFloat(2) * unexplored_share(values, plan))
    return fmt::format(
        "Most of the chance may lie on a way that no walker found, as {}. `sojourn exact` may be "
        "able to solve it.",
        known.cause);
  const bool is_short =
      !known.expected.empty() && falls_short(values, student, known.expected.back());
  if (known.second_look && (is_short || *known.second_look < ExtFloat(student.lower)))
    return "Guided and unguided walkers disagree, so some of them have missed a way to survive.";
  return is_short ? "The pass that learned the guide found more than the walkers did. Try more "
                    "walkers, or --method auto."
                  : "";
}

}  // namespace

ExtFloat unexplored_share(const stats::Moments& values, const Plan& plan) {
  const Assurance& known = plan.assurance;
  if (!known.bounds.empty() || known.second_look) return {};
  return known.unexplored_weight * share_of_no_walker(values, plan) + known.neglected;
}

// Sums that an earlier release stored keep the interval that it gave for them.
Interval student_interval(const stats::Moments& values, std::uint64_t walkers, const Plan& plan,
                          std::uint64_t comparisons) {
  return stats::mean_interval(values, walkers, plan.confidence, comparisons,
                              plan.series.version < Series::latest_version
                                  ? stats::UnseenShare::least_margin
                                  : stats::UnseenShare::added);
}

Assessment assess(const stats::Moments& values, const Plan& plan) {
  const Assurance& known = plan.assurance;
  Assessment result{prove(values, plan, known.bounds.size() - 1, 1)};
  const ExtFloat mean = values.mean();
  const ExtFloat upper =
      std::min(ExtFloat(result.proven.upper), known.greatest_chance * ExtFloat(1 + known.rounding));
  // An unbiased estimate can exceed what is possible, and the interval still holds it.
  result.proven.upper = std::max(mean, upper).probability();
  result.interval = result.proven;
  if (!known.bounds.empty() && is_near(values, result.proven)) return result;
  if (plan.fitted && !known.cause.empty()) {
    result.doubt = distrust(known.cause, Remedy::more_steps);
  } else if (mean.is_zero()) {
    result.doubt =
        "No walker met the goal, though its chance need not be 0. Try `sojourn exact`, --method "
        "auto or a larger max_steps.";
  } else if (!known.bounds.empty()) {
    result.doubt = fmt::format(
        "The weights may be far more uneven than these walkers show{}{}. Try --method auto, or "
        "more walkers.",
        known.cause.empty() ? "" : ", as ", known.cause);
  } else {
    Interval student = student_interval(values, values.count() * plan.series.population, plan);
    result.doubt = doubt_from_checks(values, student, plan);
    if (result.doubt.empty()) result.doubt = doubt_from_spread(values, plan);
    student.upper = std::max(
        student.upper, std::min(mean + unexplored_share(values, plan), ExtFloat(1)).probability());
    if (result.doubt.empty()) result.interval = student;
  }
  return result;
}

// A guide leads walkers to where they will last, which need not be where most are alive at an
// earlier step. So each point needs evidence of its own.
void add_curve(Estimate& estimate, std::span<const stats::Moments> values, const Plan& plan) {
  const Assurance& known = plan.assurance;
  const bool is_asymptotic = estimate.evidence() == Evidence::diagnostics;
  estimate.curve_guarantee = is_asymptotic ? Guarantee::asymptotic : Guarantee::anytime;
  // Between two steps where few values dominate, the others look even only by luck.
  std::size_t first_dominated = values.size();
  std::size_t last_dominated = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_dominated(values[i], plan)) continue;
    first_dominated = std::min(first_dominated, i);
    last_dominated = i;
  }
  const CurveGrid grid(plan.series.curve, plan.steps);
  const Probability one(1);
  if (!values.empty() || (plan.fitted && plan.has_curve))
    estimate.curve.push_back({0, one, one, one});
  // A fitted guide is checked only at the horizon, and survival before that is no less.
  for (std::size_t i = 1; plan.fitted && i < grid.size(); ++i) {
    estimate.curve.push_back({grid.step(i), {}, estimate.proven_lower, one, false});
    if (i + 1 == grid.size() && estimate.reliable)
      estimate.curve.back() = {grid.step(i), estimate.survival, estimate.interval.lower,
                               estimate.interval.upper};
  }
  for (std::size_t i = 1; i < values.size(); ++i) {
    const std::size_t comparisons = values.size() - 1;
    const ExtFloat mean = values[i].mean();
    Interval band = prove(values[i], plan, i, comparisons);
    // Survival cannot rise.
    band.upper = std::min(band.upper, estimate.curve.back().upper);
    bool reliable = !known.bounds.empty() && is_near(values[i], band);
    if (is_asymptotic && (i < first_dominated || i > last_dominated)) {
      Interval student = student_interval(values[i], estimate.walkers, plan, comparisons);
      const bool is_checked = !known.expected.empty() || known.unexplored_weight.is_zero();
      const ExtFloat unexplored =
          is_checked ? ExtFloat() : share_of_no_walker(values[i], plan, comparisons);
      reliable = known.expected.empty()
                     ? ExtFloat(2) * unexplored < mean
                     : known.expected[i] < ExtFloat(student.upper) * ExtFloat(1 + 1e-6);
      student.upper =
          std::max(student.upper, std::min(mean + unexplored, ExtFloat(1)).probability());
      if (reliable) band = student;
    }
    if (reliable) band.upper = std::max(band.upper, mean.probability());
    estimate.curve.push_back(
        {grid.step(i), mean.probability(), std::min(band.lower, band.upper), band.upper, reliable});
  }
}

}  // namespace sojourn::simulate
