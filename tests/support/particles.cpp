#include "support/particles.hpp"

#include "simulate/outcome.hpp"

namespace sojourn::test {

Estimate estimate_by(const simulate::ParticleSampler& particles, std::uint64_t horizon,
                     std::uint64_t population, std::uint64_t values, const Execution& execution,
                     std::uint64_t seed) {
  using namespace simulate;
  const bool splits = population > 1;
  const Plan plan{.series = {.kind = splits ? Series::Kind::splitting : Series::Kind::importance,
                             .guided = true,
                             .population = population},
                  .steps = horizon,
                  .values = values};
  const Sampler sampler{[&](const Span& span, Progress& progress) {
    return sum_by_halves(span, [&](const Span& batch) {
      return particles.walk({population * batch.values(plan.series), splits,
                             CurveGrid(CurveDetail::none, horizon), horizon},
                            BlockRandom({seed}, batch.first).stream(Stream::moves), progress);
    });
  }};
  return make_estimate(plan, sampler, local_executor(execution), false)->estimate;
}

}  // namespace sojourn::test
