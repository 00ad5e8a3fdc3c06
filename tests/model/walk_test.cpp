#include "model/lattice/lattice.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {

TEST_CASE("named moves are complete and in order") {
  CHECK(nearest_moves(2) == std::vector<Move>{{-1, 0}, {0, -1}, {0, 1}, {1, 0}});
  CHECK(king_moves(3).size() == 26);
  CHECK(knight_moves().size() == 8);
  CHECK(knight_moves(8).size() == 224);
  CHECK(leaper_moves({2, 2}).size() == 4);
  CHECK(leaper_moves({0, 3}) == leaper_moves({-3}));
  CHECK_THROWS_AS(king_moves(6), LimitError);
  CHECK_THROWS_AS(leaper_moves({1, 2, 3}, 8), LimitError);
  CHECK_THROWS_AS(knight_moves(1), InputError);
}

TEST_CASE("the center rounds down from the low end") {
  const Walk walk(
      {.axes = {{0, 7}, {-5, -1}, {-3, 0}}, .moves = nearest_moves(3), .start = Center{}});
  CHECK(model_of(walk).homogeneous_lattice()->start().box().cell(0) == model::Point{4, -3, -1});
}

TEST_CASE("one walk has one fingerprint however it is written") {
  const auto fingerprint = [](const std::string& keys) {
    return model_of(walk_from("start = [2]\nsteps = 5\n" + keys)).fingerprint();
  };
  const std::uint64_t plain = fingerprint("size = [5]\nmoves = [[1], [-1]]\nweights = [2, 1]");
  CHECK(plain == fingerprint("bounds = [[0, 4]]\nmoves = [[-1], [1], [1]]"));
  CHECK(plain == fingerprint("size = [5]\nmoves = [[1], [0], [-1]]\nweights = [0.2, 0, 0.1]"));
  CHECK(plain != fingerprint("size = [5]\nmoves = [[1], [-1]]\nweights = [1, 2]"));
  CHECK(plain != fingerprint("size = [6]\nmoves = [[1], [-1]]\nweights = [2, 1]"));
}

TEST_CASE("a fatal edge comes before a blocking one") {
  const Walk walk = walk_from(
      "size = [3, 3]\nmoves = 'king'\nstart = [1, 1]\nsteps = 1\nboundary = ['block', 'absorb']\n"
      "halfspaces = [{ normal = [1, 0], min = -1 }]");
  const auto land = [&](model::Point target) {
    return model_of(walk).homogeneous_lattice()->board().land(target);
  };
  CHECK(land({-1, 1}).kind == model::Landing::blocked);
  CHECK(land({-1, 3}).kind == model::Landing::fatal);
  CHECK(land({-2, 3}).edge == 3);
  CHECK(land({-2, 1}).edge == 4);
}

TEST_CASE("half-spaces can bound a uniform start") {
  const std::string triangle =
      "bounds = [[0, inf], [0, inf]]\nmoves = [[1, 0]]\nstart = 'uniform'\nsteps = 1\n";
  const Walk walk = walk_from(triangle + "halfspaces = [{ normal = [-1, -1], min = -3 }]");
  CHECK(relative_error(exact_survival(walk).survival, Rational(6, 10)) < 1e-15);
  CHECK(contains(error_of([&] { walk_from(triangle); }), "needs a bounded board"));
}

TEST_CASE("the library names the field at fault") {
  const WalkSpec good{.axes = box({4, 4}), .moves = knight_moves(), .start = Cell{0, 0}};
  const auto error = [&](const std::function<void(WalkSpec&)>& spoil) {
    WalkSpec spec = good;
    spoil(spec);
    return error_of([&] { static_cast<void>(Walk(spec)); });
  };
  CHECK(error([](WalkSpec&) {}) == "no error");
  CHECK(error([](WalkSpec& spec) {
          spec.start = Cell{0, 4};
        }) == "start: [0, 4] is off the board: axis 1 runs from 0 to 3");
  CHECK(error([](WalkSpec& spec) { spec.moves[2] = {1}; }).starts_with("moves[2]: "));
  CHECK(error([](WalkSpec& spec) { spec.steps = 100'000'000'001; }).starts_with("steps: "));
  CHECK(error([](WalkSpec& spec) { spec.axes.clear(); }).starts_with("bounds: "));
  CHECK(
      error([](WalkSpec& spec) { spec.axes[0].low_side = Side::wrap; }).starts_with("boundary[0]"));
}

}  // namespace sojourn::test
