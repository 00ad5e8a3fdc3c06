// The solver's shortcuts on boards large enough to take them.

#include <fmt/format.h>

#include "exact/lattice/truncation.hpp"
#include "model/lattice/lattice.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/random_walks.hpp"

namespace sojourn::test {

TEST_CASE("several steps in a pass give the bits of one step at a time") {
  const std::string board =
      GENERATE(as<std::string>(), "size = [130, 1600]\nmoves = 'knight'",
               "size = [400, 70]\nmoves = [[3, 5], [-3, 1], [0, -9], [1, 2], [1, -2]]",
               "size = [60, 50, 9]\nmoves = 'nearest'\nweights = [1, 2, 3, 3, 5, 5]");
  const std::string sides = GENERATE(as<std::string>(), "'absorb'", "'wrap'", "'block'");
  const std::string cell = contains(board, "nearest") ? "[[5, 5, 5]]" : "[[5, 5]]";
  const Walk walk = walk_from(fmt::format(
      "{}\nboundary = {}\nstart = 'uniform'\nsteps = 37\ntraps = [{{ cells = {}, kill = 0.5 }}]",
      board, sides, cell));
  CAPTURE(board, sides);
  // A curve is wanted at every step, so it takes them one at a time.
  const Probability stepwise =
      exact_survival(walk, {CurveDetail::every_step}, {.threads = 1}).survival;
  CHECK(stepwise < Probability(1));
  for (const unsigned threads : {1U, 2U, 5U})
    CHECK(exact_survival(walk, {}, {.threads = threads}).survival == stepwise);
}

TEST_CASE("on large random boards every kernel agrees with the fractions") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Walk walk(with_map(random_walk(seed, {.most_axes = 2,
                                                .most_cells_per_axis = 110,
                                                .most_moves = 9,
                                                .longest_move = 3,
                                                .most_steps = 24})));
    const Rational truth = *exact_survival(walk, {.rational = true}).fraction;
    const ExactResult scalar = exact_survival(walk, {}, {1, Kernel("scalar")});
    CHECK(relative_error(scalar.survival, truth) <= scalar.relative_error_bound);
    for (const Kernel kernel : Kernel::available())
      CHECK(exact_survival(walk, {}, {3, kernel}).survival == scalar.survival);
  }
}

TEST_CASE("a narrow window is used only where the answer cannot tell") {
  // The law is always found on the whole window. The drift and the kill need the wider tries.
  const std::string keys =
      GENERATE(as<std::string>(), "", "weights = [3, 2]", "weights = [9, 1]", "kill = 0.05");
  const Walk walk =
      walk_from("bounds = [[0, inf]]\nmoves = [[-1], [1]]\nstart = [300]\nsteps = 9000\n" + keys);
  const ExactResult found = exact_survival(walk);
  const LifetimeLaw law = exact_law(walk, CurveDetail::thinned);
  CAPTURE(keys);
  CHECK(std::abs(found.survival.log10() - law.points.back().survival.log10()) < 1e-11);
}

TEST_CASE("the spread leaves out less than it says") {
  const Walk walk = walk_from(
      "bounds = [[-inf, inf]]\nmoves = [[-1], [0], [7]]\nweights = [30, 60, 1]\nstart = [0]\nsteps "
      "= 400");
  const model::Range range =
      exact::TruncationBound(*model_of(walk).homogeneous_lattice(), 20).at(0, 400);
  const CellValues position = exact_position(walk);
  double outside = 0;
  for (std::size_t i = 0; i < position.values.size(); ++i)
    outside += range.contains(position.coordinates[i]) ? 0 : position.values[i].to_double();
  CHECK(outside > 0);
  CHECK(outside < 0x1p-20 / 400);
}

}  // namespace sojourn::test
