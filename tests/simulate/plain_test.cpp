// Each use of plausible() raises a false alarm once in 1e6; there are about 5,000 of them here.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/rational_math.hpp"

#include "support/agreement.hpp"
#include "support/catch.hpp"
#include "support/enumerate.hpp"
#include "support/helpers.hpp"
#include "support/known_walks.hpp"
#include "support/random_walks.hpp"

namespace sojourn::test {
namespace {

/// Every count in an estimate.
std::vector<double> counts(const Estimate& estimate) {
  std::vector<double> all{static_cast<double>(estimate.survivors),
                          static_cast<double>(estimate.walker_steps)};
  for (const BandPoint& point : estimate.curve) all.push_back(point.survival.to_double());
  if (estimate.law) {
    for (const ExitShare& exit : estimate.law->exits) all.push_back(exit.share.value.to_double());
  }
  return all;
}

/// Runs a walk on every kernel, requires the same counts from all, and returns the estimate.
Estimate simulate_everywhere(const Walk& walk, std::uint64_t walkers) {
  const SimulationOptions options{.walkers = walkers,
                                  .seed = 3,
                                  .interval = IntervalMethod::wilson,
                                  .curve = CurveDetail::thinned,
                                  .law = true};
  Estimate scalar = simulate_survival(walk, options, {1, Kernel("scalar")});
  for (const Kernel kernel : Kernel::available()) {
    CAPTURE(kernel.name());
    if (kernel.name() == "scalar") continue;
    REQUIRE(counts(simulate_survival(walk, options, {1, kernel})) == counts(scalar));
    REQUIRE(simulate_survival(walk, {walkers, options.seed}, {1, kernel}).walker_steps ==
            scalar.walker_steps);
  }
  return scalar;
}

void check_against_solver(const Walk& walk, std::uint64_t walkers) {
  const Estimate estimate = simulate_everywhere(walk, walkers);
  REQUIRE(plausible({estimate.survivors, walkers}, exact_survival(walk).survival.to_double()));
}

}  // namespace

TEST_CASE("the simulator agrees with the known fractions") {
  for (const KnownWalk& known : known_walks()) {
    CAPTURE(known.name);
    const Estimate estimate = simulate_survival(walk_from(known.keys), {.walkers = 500'000});
    CHECK(plausible({estimate.survivors, estimate.walkers},
                    to_ext_float(Rational::parse(known.fraction)).to_double()));
  }
}

TEST_CASE("paths, solver, reference and kernels agree on walks that mix all the rules") {
  constexpr std::uint64_t walkers = 3000;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const WalkSpec spec =
        random_walk(seed, {.boxes_only = seed % 5 == 0, .memory = seed % 7 == 0, .most_steps = 4});
    Enumeration paths = enumerate_paths(spec);
    const std::vector<Rational>& truth = paths.survival;
    const Walk walk(seed % 2 == 0 ? spec : with_map(spec));
    const ExactResult exact = exact_survival(walk);
    REQUIRE(relative_error(exact.survival, truth.back()) <= exact.relative_error_bound);
    const Estimate estimate = simulate_everywhere(walk, walkers);
    for (const ExitShare& exit : estimate.law->exits) {
      REQUIRE(
          plausible({exit.share.count, walkers}, to_ext_float(paths.exits[exit.name]).to_double()));
    }
    const Estimate reference = simulate_survival(walk, {.walkers = walkers,
                                                        .seed = seed,
                                                        .curve = CurveDetail::every_step,
                                                        .law = true,
                                                        .method = Method::reference});
    for (const ExitShare& exit : reference.law->exits) {
      REQUIRE(
          plausible({exit.share.count, walkers}, to_ext_float(paths.exits[exit.name]).to_double()));
    }
    for (std::size_t step = 0; step < truth.size(); ++step) {
      const double chance = to_ext_float(truth[step]).to_double();
      const double alive = std::round(estimate.curve[step].survival.to_double() * walkers);
      REQUIRE(plausible({static_cast<std::uint64_t>(alive), walkers}, chance));
      REQUIRE(plausible({static_cast<std::uint64_t>(
                             std::round(reference.curve[step].survival.to_double() * walkers)),
                         walkers},
                        chance));
    }
  }
}

TEST_CASE("kernels agree over many legs, many moves and extreme weights") {
  const std::vector<Variety> varieties{
      {.most_axes = 2, .most_cells_per_axis = 30, .most_moves = 8, .most_steps = 70},
      {.boxes_only = true,
       .most_axes = 1,
       .most_cells_per_axis = 600,
       .most_moves = 40,
       .longest_move = 9,
       .most_steps = 400},
      {.bounded = true,
       .most_axes = 4,
       .most_cells_per_axis = 8,
       .most_moves = 40,
       .most_steps = 40},
      {.extreme = true, .most_axes = 2, .most_steps = 40}};
  for (const Variety& variety : varieties) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      CAPTURE(&variety - varieties.data(), seed);
      check_against_solver(Walk(with_map(random_walk(seed, variety))), 700);
    }
  }
}

TEST_CASE("kernels agree once walkers have paid for a table of each cell's moves") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Variety variety{.bounded = true,
                          .most_axes = 2,
                          .most_cells_per_axis = 14,
                          .most_moves = seed % 2 == 0 ? 4 : 20,
                          .most_steps = 50};
    check_against_solver(Walk(with_map(random_walk(seed, variety))), 6001);
  }
  // Variates tie with these risks once in 128 steps on a trap.
  for (const int kinds : {2, 9}) {
    std::string keys =
        "size = [5, 9]\nboundary = ['wrap', 'block']\nmoves = 'nearest'\n"
        "start = 'uniform'\nwalls = [[2, 2]]\nkill = 0.0001\nsteps = 49\ntraps = [";
    for (int kind = 0; kind < kinds; ++kind)
      keys += fmt::format("{{ cells = [[0, {0}]], kill = 0.0{0}3, name = 'trap{0}' }},", kind);
    check_against_solver(walk_from(keys + "]"), 50'000);
  }
}

TEST_CASE("lanes never wrap on large boards or long leaps") {
  for (const std::int64_t size : {128, 248, 249, 250, 255, 256, 257, 65'537, 1'000'000'001}) {
    for (const std::int64_t leap : {1, 7, 8, 127, 128, 256, 1000}) {
      for (const std::int64_t start : {std::int64_t{3}, size / 2, size - 4}) {
        CAPTURE(size, leap, start);
        check_against_solver(Walk({.axes = box({size}),
                                   .moves = {{-leap}, {leap}, {0}},
                                   .start = Cell{start},
                                   .steps = leap < 10 ? 150U : 20U}),
                             300);
      }
    }
  }
}

TEST_CASE("coordinates beyond 32 bits are exact") {
  // The walker crosses the edge in step 1,200,001, at 2.2e9.
  const Walk far = walk_from(
      "bounds = [[0, inf]]\nmoves = [[1000]]\nstart = [1e9]\nsteps = 1300000\n"
      "halfspaces = [{ normal = [-1], min = -2200000000 }]");
  CHECK(simulate_everywhere(far, 1).walker_steps == 1'200'001);
  check_against_solver(
      walk_from(
          "bounds = [[-inf, inf], [-inf, inf]]\nmoves = 'king'\nstart = [1e9, -1e9]\nsteps = 40\n"
          "halfspaces = [{ normal = [999999, -1e6], min = 1999998996000000 }]\nkill = 0.01\n"
          "traps = [{ cells = [[999999999, -999999999]] }]"),
      3000);
}

TEST_CASE("scattered features on a huge lattice need no table") {
  const Walk walk = walk_from(
      "bounds = [[-inf, inf], [-inf, inf]]\nmoves = 'knight'\nstart = [0, 0]\nsteps = 140\n"
      "walls = [[1, 2], [-270, -270]]\nblocked = 'redraw'\n"
      "traps = [{ cells = [[0, 0], [2, 1], [270, 270], [1e9, 1e9]], kill = 0.5 }]");
  check_against_solver(walk, 2000);
  CHECK(simulate_survival(walk, {.walkers = 10}, {.memory_limit = 1000}).walkers == 10);
}

TEST_CASE("boards too large for a table of cells agree with the solver, exit by exit", "[heavy]") {
  const std::string rules =
      GENERATE(as<std::string>(), "", "kill = 0.02", "blocked = 'redraw'",
               "kill = 0.02\nblocked = 'redraw'\nhalfspaces = [{ normal = [1, 2], min = 5 }]");
  const std::string sides =
      GENERATE(as<std::string>(), "'absorb'", "['wrap', 'block']", "['clamp', 'absorb']");
  // The far trap makes the walls and traps too scattered for a plain table.
  const std::string far = GENERATE(as<std::string>(), "[30, 30]", "[1190, 1190]");
  CAPTURE(rules, sides, far);
  const Walk walk = walk_from(fmt::format(
      "size = [1200, 1200]\nboundary = {}\nmoves = [[1, 0], [-1, 0], [0, 1], [0, -1], [300, 300]]\n"
      "weights = [9, 9, 9, 9, 1]\nstart = [2, 3]\nsteps = 12\nwalls = [[3, 3], [2, 5], [1, 2]]\n"
      "traps = [{{ cells = [[2, 4], [2, 2]], kill = 0.1 }}, {{ cells = [[0, 3], {}], name = 'pit' "
      "}}]\n{}",
      sides, far, rules));
  require_simulators_agree(walk, solved(walk), 20'000);
}

TEST_CASE("a constant kill strikes independently, in every row of a batch") {
  const std::string traps =
      GENERATE(as<std::string>(), "", "traps = [{ cells = [[4, 4]], kill = 0.3 }]");
  const double kill = GENERATE(0.002, 0.1, 1.0);
  CAPTURE(traps, kill);
  const Walk walk = walk_from(
      fmt::format("size = [13, 13]\nmoves = 'knight'\nstart = 'uniform'\nsteps = 37\nkill = {}\n{}",
                  kill, traps));
  require_simulators_agree(walk, solved(walk), 50'000);
  const Estimate estimate = simulate_everywhere(walk, 50'000);
  const LifetimeLaw law = exact_law(walk);
  for (const StepShare& deaths : estimate.law->deaths)
    REQUIRE(
        plausible({deaths.share.count, 50'000},
                  std::ranges::find(law.points, deaths.step, &LawPoint::step)->death.to_double()));
}

TEST_CASE("a constant kill leaves counts the spread of independent walkers") {
  const Walk walk =
      walk_from("size = [25, 25]\nmoves = 'knight'\nstart = 'uniform'\nsteps = 33\nkill = 0.02");
  const double chance = exact_survival(walk).survival.to_double();
  constexpr int runs = 1500;
  double squares = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    const auto survivors = static_cast<double>(
        simulate_survival(walk, {.walkers = 64, .seed = seed, .interval = IntervalMethod::wilson},
                          {1})
            .survivors);
    squares += std::pow(survivors - 64 * chance, 2) / (64 * chance * (1 - chance));
  }
  CHECK(std::abs(squares / runs - 1) < 5 * std::sqrt(2.0 / runs));  // by chance once in 1e6
}

TEST_CASE("chances below the resolution of one draw are settled by further bits") {
  // A hazard of 2^-16 lies wholly in the ties.
  const Walk walk = walk_from(
      "size = [1]\nmoves = [[0]]\nstart = [0]\nsteps = 200\ntraps = [{ cells = [[0]], kill = "
      "'1/65536' }]");
  const Estimate estimate = simulate_survival(walk, {.walkers = 200'000});
  CHECK(plausible({estimate.survivors, estimate.walkers}, std::pow(1 - 0x1p-16, 200)));
  CHECK_FALSE(plausible({estimate.survivors, estimate.walkers}, std::pow(1 - 0x1p-15, 200)));
  simulate_everywhere(walk, 10'000);
}

TEST_CASE("results do not depend on the thread count") {
  for (const KnownWalk& known : known_walks()) {
    const Walk walk = walk_from(known.keys);
    const SimulationOptions options{.walkers = 50'001, .curve = CurveDetail::every_step};
    const std::vector<double> alone = counts(simulate_survival(walk, options, {.threads = 1}));
    for (const unsigned threads : {2U, 7U}) {
      CAPTURE(known.name, threads);
      CHECK(counts(simulate_survival(walk, options, {.threads = threads})) == alone);
    }
  }
}

TEST_CASE("seeded results are pinned") {
  // Users' seeds stand for these numbers: a change to the streams must be a deliberate one.
  const std::vector<KnownWalk> walks = known_walks();
  const auto steps = [&](std::size_t walk) {
    return simulate_survival(walk_from(walks[walk].keys), {.walkers = 10'000, .seed = 1})
        .walker_steps;
  };
  CHECK(std::vector{steps(0), steps(6), steps(7), steps(10)} ==
        std::vector<std::uint64_t>{400'758, 74'778, 105'930, 13'192});
}

TEST_CASE("five billion walkers count correctly", "[heavy]") {
  constexpr std::uint64_t walkers = 5'000'000'000;
  const Estimate estimate = simulate_survival(
      walk_from("size = [2]\nmoves = [[0], [1]]\nweights = [15, 1]\nstart = [0]\nsteps = 2"),
      {.walkers = walkers, .curve = CurveDetail::every_step});
  CHECK(estimate.walker_steps == 2 * walkers);
  CHECK(estimate.survivors > std::uint64_t{1} << 32U);
  CHECK(plausible({estimate.survivors, walkers}, 255.0 / 256));
  CHECK(estimate.curve.back().survival == estimate.survival);
}

TEST_CASE("luck never gives an interval of no width") {
  const Walk doomed = walk_from("size = [8, 8]\nmoves = 'knight'\nstart = [0, 0]\nsteps = 100");
  const Estimate estimate =
      simulate_survival(doomed, {.walkers = 1000, .interval = IntervalMethod::wald});
  CHECK(estimate.survivors == 0);
  CHECK(estimate.interval.upper > Probability(0.003));
  CHECK(estimate.interval.method == IntervalMethod::clopper_pearson);
}

TEST_CASE("a stop request ends a long block") {
  std::stop_source source;
  const Walk endless =
      walk_from("size = [9]\nboundary = 'block'\nmoves = 'nearest'\nstart = [0]\nsteps = 1e9");
  const Execution execution{.progress = [&](double) { source.request_stop(); },
                            .stop = source.get_token()};
  CHECK_THROWS_AS(simulate_survival(endless, {}, execution), Cancelled);
}

}  // namespace sojourn::test
