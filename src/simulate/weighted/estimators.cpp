#include "simulate/weighted/estimators.hpp"

namespace sojourn::simulate {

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
                                     std::uint64_t population) {
  const bool splits = kind == Series::Kind::splitting;
  const std::shared_ptr<WeightedWalk> walk = steering.walk;
  const std::uint64_t steps = steering.goal.has_horizon() ? steering.goal.steps() : 0;
  const auto draw = [=, grid = CurveGrid(curve, steps)](Xoshiro random, std::uint64_t values,
                                                        Progress& progress) {
    return walk->walk({splits ? population : values, splits, grid}, random, progress);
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
