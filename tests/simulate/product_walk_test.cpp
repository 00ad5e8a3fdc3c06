// Guided walkers on large boards, and self-avoiding ones.

#include <fmt/format.h>

#include <cmath>
#include <random>
#include <set>

#include "model/lattice/visited_set.hpp"
#include "simulate/lattice/product_walk.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/particles.hpp"

namespace sojourn::test {
namespace {

const std::string plane = "bounds = [[-inf, inf], [-inf, inf]]\nstart = [0, 0]\n";
const std::string large_knight = "size = [60, 50]\nmoves = 'knight'\nstart = [0, 0]\nsteps = 120";

/// By product_particles(), even where a guide could be learned.
Estimate estimate_of(const Walk& walk, std::uint64_t population, std::uint64_t values,
                     const Execution& execution = {.threads = 1}, std::uint64_t seed = 1) {
  const auto particles =
      simulate::product_particles(*model_of(walk).homogeneous_lattice(), execution);
  REQUIRE(particles);
  return estimate_by(*particles, walk.steps(), population, values, execution, seed);
}

/// A right estimate is more than 6 standard errors from the truth about once in 1e8.
void check_against(const Walk& walk, Probability truth, std::uint64_t walkers) {
  for (const std::uint64_t population : {1U, 3U, 37U}) {
    CAPTURE(population);
    const Estimate estimate = estimate_of(walk, population, walkers / population);
    const double error = (ExtFloat(estimate.survival) / ExtFloat(truth)).to_double() - 1;
    CHECK(std::abs(error) <= 6 * *estimate.relative_standard_error + 1e-6);
    CHECK(*estimate.relative_standard_error < 0.05);
  }
  const Estimate scalar = estimate_of(walk, 21, 4, {1, Kernel("scalar")});
  for (const Kernel kernel : Kernel::available()) {
    CAPTURE(kernel.name());
    const Estimate found = estimate_of(walk, 21, 4, {2, kernel});
    CHECK(found.survival == scalar.survival);
    CHECK(found.walker_steps == scalar.walker_steps);
  }
}

}  // namespace

TEST_CASE("guided walkers on a large board are unbiased, with the same bits on every kernel") {
  const std::string keys = GENERATE_COPY(
      as<std::string>(), large_knight,
      "size = [40, 40]\nmoves = 'king'\nstart = 'uniform'\nkill = 0.5\nsteps = 1100",
      "size = [2000]\nmoves = [[-3], [0], [1]]\nweights = [5, 1, 1]\nstart = [3]\nsteps = 1100",
      "size = [12, 12, 12]\nmoves = 'king'\nstart = [0, 5, 11]\nsteps = 40",
      "size = [6, 6, 6, 6, 6]\nmoves = 'nearest'\nstart = [0, 1, 2, 3, 4]\nsteps = 33",
      "size = [90, 30]\nboundary = ['absorb', 'wrap']\nmoves = 'knight'\nstart = [1, 0]\nsteps = "
      "70",
      plane +
          "moves = 'nearest'\nweights = [3, 1, 2, 1]\nsteps = 80\nhalfspaces = "
          "[{ normal = [1, 1], min = -1 }, { normal = [-1, 2], min = -2 }]",
      // From the last row and column, every move is fatal.
      "size = [40, 40]\nmoves = [[1, 0], [0, 1]]\nstart = 'uniform'\nsteps = 9");
  CAPTURE(keys);
  const Walk walk = walk_from(keys);
  check_against(walk, exact_survival(walk).survival, walk.steps() > 1000 ? 1500 : 6000);
}

TEST_CASE("self-avoiding walkers under the path guide agree with a listing of all paths") {
  const std::string keys = GENERATE_COPY(
      as<std::string>(), plane + "moves = 'nearest'\nsteps = 12",
      plane + "moves = 'knight'\nsteps = 6",
      plane +
          "moves = [[0, 0], [1, 0], [-1, 1], [0, -1], [-2, 0]]\nweights = [1, 9, 4, 6, 1]\n"
          "kill = 0.1\nsteps = 10",
      "bounds = [[0, inf], [0, inf]]\nmoves = 'nearest'\nstart = [0, 1]\nsteps = 13",
      "size = [9, 9, 9]\nmoves = 'nearest'\nstart = [0, 4, 8]\nsteps = 8");
  CAPTURE(keys);
  const Walk walk = walk_from(keys + "\nself_avoiding = true");
  check_against(walk, exact_survival(walk).survival, 30'000);
}

TEST_CASE("the curve of guided walkers allows for those that are alive but will not last") {
  const std::string keys = GENERATE_COPY(
      as<std::string>(), plane + "moves = 'nearest'\nself_avoiding = true\nsteps = 14",
      "bounds = [[-inf, inf]]\nstart = [0]\nmoves = [[-2], [-1], [1], [2]]\nself_avoiding = "
      "true\nsteps = 14",
      // Nearly all are alive at step 250, but only those that resist the drift from the start will
      // last.
      "size = [1e5, 1e5]\nmoves = 'nearest'\nweights = [4, 1, 3, 1]\nstart = [100, 100]\nsteps = "
      "700");
  const Method method = GENERATE(Method::importance, Method::splitting);
  CAPTURE(keys, method);
  const Walk walk = walk_from(keys);
  const auto truth = exact_survival(walk, {.curve = CurveDetail::every_step}).curve;
  const Estimate estimate = simulate_survival(walk, {.walkers = 10'000,
                                                     .confidence = Confidence(0.9999),
                                                     .curve = CurveDetail::every_step,
                                                     .method = method});
  REQUIRE(estimate.curve.size() == truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i) {
    CAPTURE(i);
    CHECK(estimate.curve[i].lower.to_double() <= truth[i].survival.to_double() * (1 + 1e-9));
    CHECK(estimate.curve[i].upper.to_double() >= truth[i].survival.to_double() * (1 - 1e-9));
  }
}

TEST_CASE("self-avoiding walkers agree with the published count for 71 steps") {
  // Jensen (2004), J. Phys. A 37, 5503.
  constexpr double paths = 4190893020903935054619120005916.0;
  check_against(walk_from(plane + "moves = 'nearest'\nself_avoiding = true\nsteps = 71"),
                Probability(std::ldexp(paths, -2 * 71)), 30'000);
}

TEST_CASE("the intervals of guided walkers on a large board cover as often as they say") {
  const Walk walk = walk_from(large_knight);
  const Probability truth = exact_survival(walk).survival;
  int misses = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Estimate estimate = estimate_of(walk, 128, 16, {.threads = 1}, seed);
    const double error = std::abs(estimate.survival.to_double() / truth.to_double() - 1);
    misses += error > 2.13 * *estimate.relative_standard_error ? 1 : 0;  // Student's 95%
  }
  CHECK(misses <= 8);  // more has a chance of 1e-4
}

TEST_CASE("a set of visited cells holds what a std::set holds") {
  for (const auto& [size, leap] : {std::pair{"[1e9]", 1},
                                   {"[3, 200]", 1},
                                   {"[1, 5, 1, 900]", 2},
                                   {"[1e9, 1e9, 1e9]", 1},
                                   {"[1e9, 1e9, 1e9]", 1000},
                                   {"[999, 999, 999, 999, 999, 999, 999, 999]", 3}}) {
    CAPTURE(size, leap);
    const Walk walk =
        walk_from(fmt::format("size = {}\nmoves = {{ leaper = [{}] }}\nstart = "
                              "'center'\nself_avoiding = true\nsteps = 3000",
                              size, leap));
    const model::Lattice& rules = *model_of(walk).homogeneous_lattice();
    const model::VisitedSet::Packing packing(rules);
    model::VisitedSet visited;
    visited.reset(packing);
    std::set<model::Point> expected;
    model::Point cell = rules.start().box().cell(0);
    std::mt19937_64 random(5);
    for (std::uint64_t step = 0; step < rules.steps(); ++step) {
      const model::Point target =
          model::shifted(cell, rules.deltas()[random() % rules.deltas().size()]);
      if (!rules.board().bounds().contains(target)) continue;
      cell = target;
      REQUIRE(visited.contains(cell) == expected.contains(cell));
      REQUIRE(visited.insert(cell) == expected.insert(cell).second);
    }
  }
}

}  // namespace sojourn::test
