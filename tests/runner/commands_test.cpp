// The commands as functions, and models from memory.

#include <cmath>

#include "sojourn/sojourn.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {

TEST_CASE("a map from memory is that of its rows") {
  const Raster open = make_raster(2, 3, {1, 0, 1, 1, 1, std::nan("")});
  const Raster chances = make_raster(2, 3, {0, 0, 0, 0.1, 0, 0});
  const Walk walk({.moves = king_moves(2),
                   .start = Cell{0, 0},
                   .steps = 4,
                   .map = make_map(open),
                   .kill_map = make_kill_map(chances)});
  const Walk listed = walk_from(
      "map = ['S#.', '..#']\nmoves = 'king'\nsteps = 4\ntraps = [{ cells = [[1, 0]], kill = 0.1 "
      "}]");
  CHECK(exact_survival(walk, {.rational = true}).fraction ==
        exact_survival(listed, {.rational = true}).fraction);
  CHECK(contains(error_of([] { make_kill_map(make_raster(1, 1, {2})); }), "not a probability"));
  CHECK(contains(error_of([] { edges_from_arrays({2, {}, {0}, {2}, {1}}); }), "no state 2"));
}

TEST_CASE("run, validate and audit give values") {
  const Folder folder;
  const Config config(ConfigSource{.text = "[walk]\nmap = 'board'\nmoves = 'king'\nstart = [0, "
                                           "0]\nsteps = 2\n[sweep]\nsteps = [1, 2]\n",
                                   .stand_ins = {{"board", make_raster(2, 2, {1, 1, 1, 1})}}});
  const Config small = config.with({{"walkers", "2000"}, {"replications", "20"}});

  const Result run = command::run(small, {}, {.folder = folder.path()});
  const std::vector<Result::Point> points = run.points();
  REQUIRE(points.size() == 2);
  CHECK(points[1].parameters == "steps = 2");
  CHECK(points[1].exact->survival.to_double() == 9.0 / 64);
  CHECK(plausible({points[1].estimate->survivors, 2000}, 9.0 / 64));
  CHECK(run.html() == folder.read("report.html"));

  const Result validation = command::validate(small, {}, {.folder = folder.path()});
  CHECK((validation.verdict() == Result::Verdict::inconclusive &&
         validation.checks().back().point == 1));

  const std::vector<double> lifetimes{1, 2, HUGE_VAL};
  const auto audit = [&](const std::vector<double>& counts) {
    return command::audit(config, command::LifetimesInMemory{lifetimes, counts});
  };
  CHECK(audit({40'000, 15'000, 9000}).passed());
  CHECK(audit({40'000, 9000, 15'000}).checks().front().verdict == Result::Verdict::rejected);
}

}  // namespace sojourn::test
