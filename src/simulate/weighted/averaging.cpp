#include "simulate/weighted/averaging.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "simulate/fitted/estimate.hpp"
#include "simulate/weighted/assessment.hpp"

namespace sojourn::simulate {
namespace {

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
      const auto now = static_cast<double>(count());
      wanted = std::min(wanted_in_all(), 8 * now);
      if (wanted == 0) break;
      wanted = std::max(wanted, 1.125 * now + 1);
    }
    return count() > 0 ? std::optional(finish()) : std::nullopt;
  }

 private:
  [[nodiscard]] std::uint64_t count() const { return total_.survival.count(); }
  [[nodiscard]] std::uint64_t walkers() const { return count() * plan_.series.population; }
  [[nodiscard]] Probability mean() const { return total_.survival.mean().probability(); }

  [[nodiscard]] Assessment assess_all() const {
    Assessment found = assess(total_.survival, plan_);
    if (plan_.fitted) check_parts(total_, plan_, found);
    return found;
  }

  /// How many values the precision seems to need. It is 0 if it is met, or if no number within the
  /// budget could give an estimate.
  [[nodiscard]] double wanted_in_all() const {
    constexpr double unknown = 1e18;
    if (plan_.fitted && count() < plan_.values) return static_cast<double>(plan_.values);
    if (count() == 0) return unknown;
    const stats::Moments& values = total_.survival;
    const Assurance& known = plan_.assurance;
    const Assessment found = assess_all();
    const double precision = *plan_.precision;
    const auto now = static_cast<double>(count());
    const double within_budget =
        now * static_cast<double>(budget_) / static_cast<double>(total_.walker_steps + 1);
    if (found.proven.upper.is_zero() ||
        (!known.expected.empty() && known.unexplored_weight.is_zero() &&
         known.expected.back().is_zero()))
      return 0;
    if (found.doubt.empty() && is_precise(mean(), found.interval, precision)) return 0;
    // One replicate that stands out may be luck, but more mend no other doubt of a fitted guide.
    if (plan_.fitted && !found.doubt.empty())
      return known.cause.empty() && !assess(values, plan_).doubt.empty() &&
                     count() < 32 * plan_.values
                 ? 2 * now
                 : 0;
    if (mean().is_zero()) return unknown;

    const Interval interval =
        known.bounds.empty() ? student_interval(values, walkers(), plan_) : found.proven;
    const double excess =
        std::max(
            (values.mean() / ExtFloat(interval.lower)).log(),
            (ExtFloat(found.doubt.empty() ? found.interval.upper : interval.upper) / values.mean())
                .log()) /
        std::log1p(precision);
    const double needed = std::isfinite(excess) ? 1.05 * now * excess * excess : unknown;
    if (found.doubt.empty()) return std::max(needed, 1.0);
    const ExtFloat overlooked = known.bounds.empty()
                                    ? unexplored_share(values, plan_) / ExtFloat(precision)
                                    : ExtFloat(found.proven.upper);
    const double to_rule_out = now * (overlooked / values.mean()).to_double();
    if (to_rule_out > (known.bounds.empty() ? 1 : 10) * within_budget) return 0;
    // More replicates mend neither a population that is too small, nor a check that has failed.
    const bool can_mend = !known.bounds.empty() || to_rule_out > now ||
                          (plan_.series.population == 1 && values.effective_size() < 1e4);
    return excess > 1 ? needed : can_mend ? 2 * now : 0;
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
    request.fitted = plan_.fitted;

    const BatchResult result = executor_.fill(request, sampler_, progress);
    for (std::size_t run = 0; run < result.sums.size(); ++run) {
      total_ += std::get<Sample>(result.sums[run]);
      batches_ = request.cuts[run + 1];
      if (std::has_single_bit(batches_) && count() >= 4) note_checkpoint();
    }
    complete_ = result.complete;
  }

  void note_checkpoint() {
    if (checkpoints_.empty() || checkpoints_.back().survival.count() != count())
      checkpoints_.push_back({total_.survival, total_.walker_steps, {}});
  }

  /// Checks are made on the whole run, so their verdict holds for its earlier part too.
  [[nodiscard]] std::vector<Checkpoint> trace(Evidence at_end) const {
    std::vector<Checkpoint> points;
    for (const Sample& sample : checkpoints_) {
      const Assessment found = assess(sample.survival, plan_);
      const std::uint64_t so_far = sample.survival.count() * plan_.series.population;
      const Interval asymptotic = so_far == walkers()
                                      ? assess_all().interval
                                      : student_interval(sample.survival, so_far, plan_);
      points.push_back({.walkers = so_far,
                        .walker_steps = static_cast<double>(sample.walker_steps),
                        .survival = sample.survival.mean().probability(),
                        .interval = at_end == Evidence::diagnostics ? asymptotic : found.proven,
                        .reliable = at_end == Evidence::diagnostics ||
                                    (at_end == Evidence::proof && found.doubt.empty())});
    }
    return points;
  }

  Outcome finish() {
    note_checkpoint();
    const stats::Moments& values = total_.survival;
    const Assessment found = assess_all();
    Estimate estimate{.walkers = walkers(),
                      .walker_steps = total_.walker_steps,
                      .survival = mean(),
                      .interval = found.interval,
                      .reliable = found.doubt.empty(),
                      .proven_lower = found.proven.lower,
                      .proven_upper = found.proven.upper};
    if (!estimate.reliable) estimate.warnings.push_back(found.doubt);
    add_curve(estimate, total_.curve, plan_);
    if (plan_.fitted && estimate.reliable)
      estimate.alternatives = find_alternative_shares(total_, *plan_.fitted);
    estimate.guided = plan_.series.guided;
    if (plan_.series.kind == Series::Kind::splitting) estimate.population = plan_.series.population;
    estimate.replicates = count();
    estimate.effective_sample_size = values.effective_size();
    if (count() > 1 && !mean().is_zero()) {
      estimate.relative_standard_error =
          std::sqrt(values.relative_variance() / static_cast<double>(count()));
    }
    return {estimate, trace(estimate.evidence()), complete_};
  }

  const Plan& plan_;
  const Sampler& sampler_;
  const Executor& executor_;
  std::uint64_t budget_ = plan_.budget.value_or(~std::uint64_t{0});
  bool is_custom_ = plan_.series.kind == Series::Kind::custom;
  /// The most that a value can cost; 0 if that is not known.
  std::uint64_t steps_per_value_ = is_custom_ || plan_.fitted || plan_.counts_jumps()
                                       ? 0
                                       : plan_.series.population * plan_.steps;
  bool complete_ = true;
  Sample total_;
  std::uint64_t batches_ = 0;
  std::vector<Sample> checkpoints_;
};

}  // namespace

std::optional<Outcome> estimate_by_mean(const Plan& plan, const Sampler& sampler,
                                        const Executor& executor) {
  return Averager(plan, sampler, executor).run();
}

}  // namespace sojourn::simulate
