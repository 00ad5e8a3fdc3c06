#include "simulate/weighted/sampler.hpp"

#include "simulate/weighted/population.hpp"

namespace sojourn::simulate {

Drawer batch_drawer(const Sampler& sampler, std::uint64_t seed) {
  const StreamKey key{seed, sampler.rules->fingerprint(), sampler.series.use};
  const auto draw = [sampler, key](const Span& span, Meter& meter) {
    return sum_by_halves(span, [&](const Span& batch) {
      return sampler.draw(BlockRandom(key, batch.first).stream(Purpose::moves),
                          batch.values(sampler.series), meter);
    });
  };
  if (sampler.series.kind == Series::Kind::custom) return {draw};
  return {draw, nanoseconds_per_weighted_step * static_cast<double>(sampler.steps_per_value + 1)};
}

Sampler importance_sampler(const std::shared_ptr<const GuidedWalk>& walk, CurveDetail curve,
                           const Execution& execution) {
  const auto draw = [walk, atlas = std::make_shared<Atlas>(*walk, execution),
                     grid = CurveGrid(curve, walk->rules().steps())](
                        Xoshiro random, std::uint64_t values, Meter& meter) {
    return walk_population(*atlas, {values, false, grid}, random, meter);
  };
  const Series series{Series::Kind::importance, Use::importance, !walk->guide().is_flat(), 1,
                      curve};
  return {
      draw,           &walk->rules(),
      series,         walk->rules().steps(),
      !series.guided, static_cast<double>(series.values_before(1)) * walk->bytes_per_particle()};
}

Sampler splitting_sampler(const std::shared_ptr<const GuidedWalk>& walk, CurveDetail curve,
                          std::uint64_t population, const Execution& execution) {
  const auto draw = [walk, atlas = std::make_shared<Atlas>(*walk, execution), population,
                     grid = CurveGrid(curve, walk->rules().steps())](Xoshiro random, std::uint64_t,
                                                                     Meter& meter) {
    return walk_population(*atlas, {population, true, grid}, random, meter);
  };
  const Series series{Series::Kind::splitting, Use::splitting, !walk->guide().is_flat(), population,
                      curve};
  return {draw,           &walk->rules(),
          series,         population * walk->rules().steps(),
          !series.guided, static_cast<double>(population) * walk->bytes_per_particle()};
}

}  // namespace sojourn::simulate
