#include "support/particles.hpp"

#include "simulate/outcome.hpp"

namespace sojourn::test {
namespace {

using namespace simulate;

Estimate follow(const Plan& plan, const ParticleSampler& particles, const Execution& execution) {
  const std::uint64_t population = plan.series.population;
  const std::uint64_t horizon = plan.steps > 0 ? plan.steps : ~std::uint64_t{0};
  const Sampler sampler{[&](const Span& span, Progress& progress) {
    return sum_by_halves(span, [&](const Span& batch) {
      return particles.walk({population * batch.values(plan.series), population > 1,
                             CurveGrid(CurveDetail::none, plan.steps), horizon},
                            BlockRandom({plan.seed}, batch.first).stream(Stream::moves), progress);
    });
  }};
  return make_estimate(plan, sampler, local_executor(execution), false)->estimate;
}

}  // namespace

Estimate estimate_by(const ParticleSampler& particles, std::uint64_t horizon,
                     std::uint64_t population, std::uint64_t values, const Execution& execution,
                     std::uint64_t seed) {
  return follow(
      {.series = {.kind = population > 1 ? Series::Kind::splitting : Series::Kind::importance,
                  .guided = true,
                  .population = population},
       .steps = horizon,
       .seed = seed,
       .values = values},
      particles, execution);
}

Estimate prove_by(const ParticleSampler& particles, std::uint64_t horizon, stats::ValueBound bound,
                  std::uint64_t walkers, std::uint64_t seed) {
  return follow({.series = {.kind = Series::Kind::importance, .guided = true},
                 .steps = horizon,
                 .seed = seed,
                 .confidence = Confidence(0.8),
                 .values = walkers,
                 .assurance = {.bounds = {bound}, .rounding = 1e-12}},
                particles, {.threads = 1});
}

}  // namespace sojourn::test
