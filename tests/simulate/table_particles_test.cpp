// Weighted steps from tables.

#include <fmt/format.h>

#include "simulate/weighted/particles.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/particles.hpp"
#include "support/random_walks.hpp"

namespace sojourn::test {

TEST_CASE("weighted methods give the same bits on every kernel and any threads") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const Walk walk(random_walk(seed, {.boxes_only = seed % 4 == 0,
                                       .extreme = seed % 3 == 0,
                                       .most_axes = 2,
                                       .most_moves = 11,
                                       .most_steps = 20}));
    for (const Method method : {Method::importance, Method::splitting}) {
      const SimulationOptions options{.walkers = 1010,
                                      .curve = CurveDetail::thinned,
                                      .method = method,
                                      .population = 101,
                                      .guide = seed % 5 != 0};
      const Estimate scalar = simulate_survival(walk, options, {1, Kernel("scalar")});
      for (const Kernel kernel : Kernel::available()) {
        CAPTURE(seed, method, kernel.name());
        const Estimate found = simulate_survival(walk, options, {2, kernel});
        CHECK(found.survival == scalar.survival);
        CHECK(found.interval.upper == scalar.interval.upper);
        CHECK(found.walker_steps == scalar.walker_steps);
        CHECK(found.curve[found.curve.size() / 2].survival ==
              scalar.curve[found.curve.size() / 2].survival);
      }
    }
  }
}

TEST_CASE("particles give the same bits with and without room for their table") {
  using namespace simulate;
  // State 0 has more edges than a row of the table, and the others have few.
  std::string edges = "edges = [[40, 'out', 1], [40, 0, 1]";
  for (int state = 1; state <= 40; ++state)
    edges += fmt::format(", [0, {0}, {0}], [{0}, 0, 1], [{0}, 'out', {1}]", state, state % 7 + 1);
  const Walk walk = chain_from(edges + "]\nstart = 'uniform'\nsteps = 60");
  const model::Question question(model_of(walk), {});
  std::uint64_t cost = 0;
  const auto guide = std::make_shared<const LearnedGuide>(*LearnedGuide::learn(
      *Regions::of(generator_of(walk), question, Regions::Kind::states, 100, {}), question,
      1'000'000, cost, {}));
  const Estimate with = estimate_by(table_particles(guide, 60, {}), 60, 1, 2000);
  CHECK(estimate_by(table_particles(guide, 60, {.memory_limit = 1}), 60, 1, 2000).survival ==
        with.survival);
  CHECK(relative_error(with.survival.to_double(), exact_survival(walk).survival.to_double()) <
        6 * *with.relative_standard_error + 1e-5);
  CHECK(*with.relative_standard_error < 0.01);
}

TEST_CASE("weights may pass the range of doubles") {
  for (const char* keys :
       {"size = [6]\nmoves = 'nearest'\nboundary = 'block'\nstart = [0]\nsteps = 900\nkill = 0.9\n"
        "traps = [{ cells = [[1], [4]], kill = 0.9999999999999999999999 }]",
        "size = [200]\nmoves = 'nearest'\nweights = [99, 1]\nstart = [150]\nsteps = 1500"}) {
    const Walk walk = walk_from(keys);
    const Probability truth = exact_survival(walk).survival;
    REQUIRE(truth.log10() < -400);
    for (const Method method : {Method::importance, Method::splitting})
      CHECK(std::abs(simulate_survival(walk, {.walkers = 640, .method = method}).survival.log10() -
                     truth.log10()) < 0.05);
  }
}

}  // namespace sojourn::test
