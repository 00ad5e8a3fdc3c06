#include "simulate/weighted/estimators.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::simulate {

void PopulationPlan::require_budget(std::uint64_t walker_steps, std::uint64_t longest_walk) const {
  if (has_horizon || (max_steps ? walker_steps <= *max_steps
                                : walker_steps <= 100'000'000 || longest_walk <= 1'000'000))
    return;
  throw LimitError(
      fmt::format("a batch of walkers has not ended after {}; give a horizon (steps) or a larger "
                  "max_steps, or use "
                  "`sojourn exact`",
                  counted(max_steps.value_or(100'000'000), "step")));
}

Sampler batch_sampler(const WeightedEstimator& estimator, std::uint64_t seed) {
  const StreamKey key{seed, estimator.model->fingerprint(), estimator.series.use};
  const auto draw = [estimator, key](const Span& span, Progress& progress) {
    return sum_by_halves(span, [&](const Span& batch) {
      return estimator.draw(BlockRandom(key, batch.first).stream(Stream::moves),
                            batch.values(estimator.series), progress);
    });
  };
  if (estimator.series.kind == Series::Kind::custom) return {draw};
  return {draw, nanoseconds_per_weighted_step * static_cast<double>(estimator.steps_per_value + 1)};
}

WeightedEstimator particle_estimator(const Steering& steering, Series::Kind kind, CurveDetail curve,
                                     std::uint64_t population,
                                     std::optional<std::uint64_t> max_steps) {
  const bool splits = kind == Series::Kind::splitting;
  const std::shared_ptr<WeightedWalk> walk = steering.walk;
  const std::uint64_t steps = steering.goal.has_horizon() ? steering.goal.steps() : 0;
  const bool has_horizon = steering.goal.has_horizon();
  const auto draw = [=, grid = CurveGrid(curve, steps)](Xoshiro random, std::uint64_t values,
                                                        Progress& progress) {
    return walk->walk({splits ? population : values, splits, grid, has_horizon, max_steps}, random,
                      progress);
  };
  const Series series{kind,
                      splits ? Use::splitting : Use::importance,
                      walk->traits().guided,
                      population,
                      curve,
                      false,
                      walk->traits().learned_guide,
                      walk->traits().product_form};
  const auto particles = static_cast<double>(population * series.values_before(1));
  return {draw,
          &walk->model(),
          series,
          population * steps,
          !series.guided && steering.goal.has_horizon(),
          particles * walk->traits().bytes_per_particle,
          steering.exploration};
}

}  // namespace sojourn::simulate
