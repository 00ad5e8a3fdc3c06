// Walks with formulas, clamping sides and weighted starts.

#include <fmt/format.h>

#include "core/rational_math.hpp"
#include "exact/sparse_stepper.hpp"
#include "support/agreement.hpp"
#include "support/catch.hpp"
#include "support/enumerate.hpp"
#include "support/helpers.hpp"
#include "support/random_formulas.hpp"

namespace sojourn::test {
namespace {

void require_exact(const WalkSpec& spec, const Enumeration& truth) {
  const Walk walk(spec);
  const ExactResult exact = exact_survival(walk, {CurveDetail::every_step});
  for (const ExactPoint& point : exact.curve)
    REQUIRE(relative_error(point.survival, truth.survival[point.step]) <=
            exact.relative_error_bound);
  REQUIRE(exact_survival(walk, {.rational = true}).fraction == truth.survival.back());
  if (spec.self_avoiding || spec.trap_density != Rational()) return;
  const LifetimeLaw law = exact_law(walk);
  REQUIRE(law.exits.size() == truth.exits.size());
  for (const ExitChance& exit : law.exits)
    REQUIRE(relative_error(exit.chance, truth.exits.at(exit.name)) <= law.relative_error_bound);
  const CellValues position = exact_position(walk);
  REQUIRE(position.values.size() == truth.places.size());
  for (std::size_t i = 0; i < position.values.size(); ++i)
    REQUIRE(relative_error(position.values[i], truth.places.at(position.cell(i))) < 1e-13);
}

Variety variety_for(std::uint64_t seed) {
  return {.extreme = seed % 5 == 0, .memory = seed % 7 == 0, .most_steps = 4};
}

const std::string plane =
    "bounds = [[-inf, inf], [-inf, inf]]\nmoves = 'nearest'\nstart = [0, 0]\n";

}  // namespace

TEST_CASE("the solver agrees with path enumeration on walks that mix formulas with every rule") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const WalkSpec spec = random_varying_walk(seed, variety_for(seed));
    require_exact(spec, enumerate_paths(spec));
    if (seed % 3 == 0) {
      // A listed trap on a map goes after those that a formula picks, so only walls go there.
      WalkSpec walled = spec;
      walled.traps.clear();
      walled = with_map(walled);
      walled.traps = spec.traps;
      require_exact(walled, enumerate_paths(spec));
    }
  }
}

TEST_CASE("every simulator and kernel agrees with path enumeration on such walks") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    const WalkSpec spec = random_varying_walk(seed, variety_for(seed));
    const Enumeration paths = enumerate_paths(spec);
    Truth truth{to_ext_float(paths.survival.back()).to_double()};
    for (const auto& [name, chance] : paths.exits)
      truth.exits[name] = to_ext_float(chance).to_double();
    require_simulators_agree(Walk(spec), truth, 1500);
  }
}

TEST_CASE("weighted methods and longer walks with formulas agree with the solver", "[heavy]") {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    const bool memory = seed % 2 == 0;
    const Walk walk(random_varying_walk(seed, {.memory = memory,
                                               .most_axes = 2,
                                               .most_cells_per_axis = 12,
                                               .most_steps = memory ? 7 : 30}));
    if (!memory) require_simulators_agree(walk, solved(walk), 8000);
    const Probability truth = exact_survival(walk).survival;
    for (const Method method : {Method::importance, Method::splitting}) {
      const SimulationOptions options{
          .walkers = 4000, .confidence = Confidence(1 - 1e-6), .method = method};
      const Estimate estimate = simulate_survival(walk, options, {1});
      CAPTURE(method, truth.to_string(), estimate.survival.to_string());
      REQUIRE(estimate.survival == simulate_survival(walk, options, {3}).survival);
      REQUIRE(estimate.interval.lower.to_double() <= truth.to_double() * (1 + 1e-12));
      REQUIRE(estimate.interval.upper.to_double() >= truth.to_double() * (1 - 1e-12));
    }
  }
}

TEST_CASE("survival from every start, and the lifetime, agree with walks from each") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    WalkSpec spec = random_varying_walk(seed, {.bounded = true, .most_axes = 2, .most_steps = 3});
    spec.kill_formula.emplace("(1 + abs(x0) % 2) / 3");
    const CellValues by_start = exact_survival_by_start(Walk(spec));
    const Probability mean = exact_lifetime(Walk(spec)).moments->mean;
    WalkSpec longer = spec;
    longer.steps = 100;
    double sum = 0;
    for (const ExactPoint& point : exact_survival(Walk(longer), {CurveDetail::every_step}).curve)
      sum += point.survival.to_double();
    REQUIRE(relative_error(mean.to_double(), sum) < 1e-12);
    spec.weighted_start.reset();
    for (std::size_t i = 0; i < by_start.values.size(); ++i) {
      spec.start = by_start.cell(i);
      REQUIRE(relative_error(by_start.values[i], enumerate_paths(spec).survival.back()) < 1e-13);
    }
  }
}

TEST_CASE("a large table gives the same bits on any threads and kernel, and the sparse answer") {
  for (const char* boundary : {"'absorb'", "['clamp', 'wrap']", "['wrap', 'block']"}) {
    CAPTURE(boundary);
    const Walk walk =
        walk_from(fmt::format("size = [700, 30]\nmoves = 'nearest'\nweights = [1, '1 + x0 % 3', "
                              "'x1 / 9', 2]\nkill = 'random(1) / 9'\n"
                              "boundary = {}\nstart = 'uniform'\nsteps = 45",
                              boundary));
    const ExactResult result = exact_survival(walk, {}, {1, Kernel("scalar")});
    CHECK(exact_survival(walk, {}, {3}).survival == result.survival);
    CHECK(exact_survival(walk, {CurveDetail::every_step}, {2}).survival == result.survival);
    const Execution execution;
    Progress progress(execution, 0);
    exact::sparse_stepper(generator_of(walk), exact::Direction::forward, execution, 0)
        ->solve([&](auto& vector) {
          vector.advance(45, progress);
          CHECK(relative_error(vector.survival().to_double(), result.survival.to_double()) < 1e-12);
          return true;
        });
  }
}

TEST_CASE("walks with formulas that have known answers") {
  struct Known {
    std::string keys;
    double survival;
    double mean;
  };
  const std::vector<Known> cases{
      {"bounds = [[0, 4]]\nmoves = [[-3], [-2], [-1], [0], [1], [2], [3], [4], [5]]\n"
       "weights = [6561, 17496, 20412, 13608, 5670, 1512, 252, 24, 1]\nboundary = [['clamp', "
       "'absorb']]\nstart = [0]\nsteps = 100",
       0.9054281750264016, 984.111519896184},
      {plane + "traps = [{ where = 'x0^2 + x1^2 > 49' }]\nsteps = 40", 0.5165331993443742,
       52.37339699938043},
      // Ehrenfest's urn, which its weights confine.
      {"bounds = [[-inf, inf]]\nmoves = [[1], [-1]]\nweights = ['n - x0', 'x0']\ntraps = [{ where "
       "= 'x0 == 0' }]\n"
       "start = [0]\nsteps = 10\n[parameters]\nn = 20",
       0.943648938875, 1'048'576},
      {"bounds = [[0, 'room'], [0, 'room']]\nmoves = [[1, 0], [-1, 1], [0, -1]]\n"
       "weights = [1, '2 * min(x0, 2)', 'if(x1 > 0, 3.5, 0)']\ntraps = [{ where = 'x0 + x1 >= "
       "room' }, { cells = [[0, 0]] }]\n"
       "start = [1, 0]\nsteps = 25\n[parameters]\nroom = 14",
       0.025817760740244836, 5.999971049523609},
      {"size = [7, 6]\nmoves = 'nearest'\nweights = [1, '1 + x0 / 4', 1, 'abs(x1 - 2)']\nboundary "
       "= [['clamp', 'absorb'], 'wrap']\n"
       "blocked = 'redraw'\nwalls = [[0, 3], { where = 'x0 == 3 and x1 != 1' }]\n"
       "traps = [{ where = 'x0 == x1 and x0 > 3', kill = '1 / x0' }, { where = 'x1 == 5', kill = "
       "0.1 }]\n"
       "kill = 'x0 / 100'\nstart = { cells = [[0, 0], [2, 2]], weights = [1, 3] }\nsteps = 12",
       0.7112052804152528, 31.78908672172308}};
  for (const Known& known : cases) {
    CAPTURE(known.keys);
    const Walk walk = walk_from(known.keys);
    CHECK(relative_error(exact_survival(walk).survival.to_double(), known.survival) < 1e-12);
    CHECK(relative_error(exact_lifetime(walk).moments->mean.to_double(), known.mean) < 1e-10);
  }
  const Walk honeycomb = walk_from(plane +
                                   "weights = ['(x0 + x1) % 2', 1, 1, '1 - (x0 + x1) % 2']\ntraps "
                                   "= [{ cells = [[0, 0]] }]\nsteps = 20");
  CHECK(exact_survival(honeycomb, {.rational = true}).fraction ==
        Rational(173'576'992, 387'420'489));
  CHECK(contains(error_of([&] { exact_lifetime(honeycomb); }), "walkers can get as far as"));
  const Walk disc = walk_from(plane + "traps = [{ where = 'x0^2 + x1^2 > 9' }]\nsteps = 1e9");
  const double rate = exact_lifetime(disc).decay_rate.value.log10();
  CHECK(relative_error(exact_survival(disc).survival.log10(), 1e9 * rate) < 1e-7);
}

TEST_CASE("a formula works on a board that no table holds") {
  const std::string rules = "kill = 'if(x0 < 8, 0.03, 0.1)'\nsteps = 40\n";
  const Walk vast = walk_from(rules +
                              "size = [50, 1e6, 1e6, 1e6]\nmoves = 'nearest'\nboundary = ['block', "
                              "'wrap', 'wrap', 'wrap']\nstart = [6, 0, 0, 0]");
  const Walk line = walk_from(rules +
                              "size = [50]\nmoves = [[-1], [0], [1]]\nweights = [1, 6, "
                              "1]\nboundary = 'block'\nstart = [6]");
  const double truth = exact_survival(line).survival.to_double();
  CHECK(plausible({simulate_survival(vast, {.walkers = 20'000}).survivors, 20'000}, truth));
  const Interval interval =
      simulate_survival(
          vast, {.walkers = 1000, .confidence = Confidence(1 - 1e-6), .method = Method::importance})
          .interval;
  CHECK((interval.lower.to_double() < truth && truth < interval.upper.to_double()));
}

TEST_CASE("a formula's fault is an error only where a walker can stand") {
  const std::string line = "moves = [[1], [-1]]\nstart = [0]\n";
  const auto error = [&](const std::string& keys) {
    return error_of([&] { simulate_survival(walk_from(line + keys), {.walkers = 100}); });
  };
  CHECK(error("size = [9]\nweights = [1, '2 - x0']\nsteps = 5") ==
        "walk.toml:5: weights[1]: \"2 - x0\" is -1 on the cell [3], where a walker can stand; a "
        "weight cannot be negative");
  CHECK(contains(error("size = [9]\nkill = 'x0 / 2.5'\nsteps = 5"), "is 1.2 on the cell [3]"));
  CHECK(contains(error("size = [9]\nweights = [1, '1 / x0']\nsteps = 5"),
                 "weights[1]: on the cell [0], this divides by zero"));
  // Too far for the first check, and for a table.
  CHECK(contains(error("size = [1e9]\nweights = [1, '0 / (x0 - 70000)']\nsteps = 1e5"),
                 "walk.toml:5: weights[1]: on the cell [70000]"));

  for (const char* harmless :
       {"size = [9]\nweights = ['3 - x0', 'x0']\nsteps = 20",
        "size = [9]\nweights = [1, '1 / (3 - x0)']\ntraps = [{ cells = [[3]] }]\nsteps = 20",
        "size = [9]\nkill = '1 / (3 - x0)^2'\nwalls = [{ where = 'x0 == 3' }]\nsteps = 20",
        "bounds = [[0, inf]]\nkill = 'x0 / 10.5'\nweights = ['9.5 - x0', 1]\nsteps = 10"}) {
    CAPTURE(harmless);
    const Walk walk = walk_from(line + harmless);
    require_simulators_agree(walk, solved(walk), 1000);
  }
  CHECK(
      exact_survival_by_start(walk_from(line + "size = [9]\nweights = ['3 - x0', 'x0']\nsteps = 2"))
          .values.size() == 4);
}

TEST_CASE("a formula that is a constant gives the walk with that number") {
  const std::string knight =
      "size = [8, 8]\nmoves = [[1, 2], [-2, 1]]\nstart = [4, 0]\nsteps = 3\n";
  const Walk numbers = walk_from(knight + "weights = [2, 1]\nkill = 0.25");
  const Walk formulas = walk_from(
      knight + "weights = ['if(n > 1, n, x0)', 1]\nkill = '1 / n^2'\n[parameters]\nn = 2");
  CHECK(model_of(formulas).homogeneous_lattice() != nullptr);
  CHECK(model_of(formulas).named_fingerprint() == model_of(numbers).named_fingerprint());
  const auto fingerprint = [&](const std::string& keys) {
    return model_of(walk_from(knight + keys)).fingerprint();
  };
  CHECK(fingerprint("kill = 'x0/n'\n[parameters]\nn = 10") ==
        fingerprint("kill = '(x0) / (2 * 5)'"));
  CHECK(fingerprint("kill = 'x0/10'") != fingerprint("kill = 'x0/11'"));
  CHECK(fingerprint("walls = [{ where = 'x0 == 1' }]") !=
        fingerprint("traps = [{ where = 'x0 == 1' }]"));
}

}  // namespace sojourn::test
