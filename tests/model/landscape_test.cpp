

#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "support/agreement.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

using Values = std::vector<double>;

/// A landscape in plain arrays, and its steps by the textbook's rule.
struct Textbook {
  explicit Textbook(std::uint64_t seed) : random(seed), eight(seed % 2 == 0) {
    resistance[0] = 1;
    start[0] = 1;
    for (std::size_t cell = 0; cell < start.size(); ++cell) {
      if (std::isnan(resistance[cell])) start[cell] = goal[cell] = 0;
      fidelity[cell] = std::min(fidelity[cell], 0.99 - hunted[cell]);
    }
  }

  Values draw(const Values& choices) {
    Values values(static_cast<std::size_t>(rows * columns));
    for (double& value : values) value = choices[random() % choices.size()];
    return values;
  }

  [[nodiscard]] Landscape landscape() const {
    const auto raster = [&](const Values& values) { return make_raster(rows, columns, values); };
    return Landscape({.resistance = raster(resistance),
                      .mortality = {{raster(hunted), "hunted"}, {Rational(1, 100), "age"}},
                      .fidelity = raster(fidelity),
                      .directions = eight ? Directions::eight : Directions::four,
                      .targets = {{"goal", raster(goal)}},
                      .start = WeightedStart{.map = raster(start)},
                      .steps = steps});
  }

  [[nodiscard]] std::map<std::size_t, double> conductances(std::size_t cell) const {
    std::map<std::size_t, double> found;
    const auto width = static_cast<std::size_t>(columns);
    for (std::size_t other = 0; other < start.size(); ++other) {
      const auto apart = [](std::size_t one, std::size_t two) {
        return static_cast<double>(one) - static_cast<double>(two);
      };
      const double distance =
          std::hypot(apart(cell / width, other / width), apart(cell % width, other % width));
      if (distance > 0 && distance < (eight ? 1.5 : 1.1) && !std::isnan(resistance[other]))
        found[other] = 2 / ((resistance[cell] + resistance[other]) * distance);
    }
    return found;
  }

  [[nodiscard]] Truth solve() const {
    Truth truth;
    Values now = start;
    const double unit = std::accumulate(now.begin(), now.end(), 0.0);
    for (std::uint64_t step = 0; step < steps; ++step) {
      Values next(now.size());
      for (std::size_t cell = 0; cell < now.size(); ++cell) {
        if (now[cell] == 0) continue;
        truth.exits["hunted"] += now[cell] * hunted[cell] / unit;
        truth.exits["age"] += now[cell] * 0.01 / unit;
        const double moving = std::max(0.0, 0.99 - hunted[cell] - fidelity[cell]);
        double total = 0;
        for (const auto& [other, weight] : conductances(cell)) total += weight;
        next[cell] += now[cell] * (fidelity[cell] + (total == 0 ? moving : 0));
        for (const auto& [other, weight] : conductances(cell))
          next[other] += now[cell] * moving * weight / total;
      }
      for (std::size_t cell = 0; cell < now.size(); ++cell) {
        if (goal[cell] != 0) truth.exits["goal"] += std::exchange(next[cell], 0) / unit;
      }
      now = next;
    }
    truth.survival = std::accumulate(now.begin(), now.end(), 0.0) / unit;
    return truth;
  }

  std::mt19937_64 random;
  bool eight;
  std::int64_t rows = static_cast<std::int64_t>(1 + random() % 6);
  std::int64_t columns = static_cast<std::int64_t>(1 + random() % 6);
  std::uint64_t steps = 1 + random() % 8;
  Values resistance = draw({1, 2.5, 40, 0.001, std::nan("")});
  Values hunted = draw({0, 0, 0.02, 0.25});
  Values fidelity = draw({0, 0.3, 0.7, 0.9899, 0.99});
  Values goal = draw({0, 0, 0, 0, 0, 0, 0, 0, 3});
  Values start = draw({0, 0, 1, 0.3});
};

}  // namespace

TEST_CASE("a landscape follows the textbook's rule in the solver and in every simulator") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Textbook textbook(seed);
    const Landscape landscape = textbook.landscape();
    Truth truth = textbook.solve();
    const Truth found = solved(landscape);
    REQUIRE(std::abs(found.survival - truth.survival) < 1e-14);
    for (const auto& [name, chance] : found.exits)
      REQUIRE(std::abs(chance - truth.exits[name]) < 1e-14);
    require_simulators_agree(landscape, found, 2000);
    if (textbook.eight) continue;
    const ExactResult exact = exact_survival(landscape);
    REQUIRE(
        relative_error(exact.survival, *exact_survival(landscape, {.rational = true}).fraction) <=
        exact.relative_error_bound);
  }
}

TEST_CASE("landscapes with known answers") {
  const Walk road = landscape_from(
      "resistance = [[1, 1, 100, 1, 1], [1, 1, 100, 1, 1], [1, 1, 100, 1, 1]]\ndirections = 4\n"
      "start = [1, 0]\ntargets = { goal = [[1, 4]] }\nsteps = 30");
  CHECK(relative_error(exact_survival(road).survival.to_double(), 0.9530617357001181) < 1e-13);
  CHECK(relative_error(exact_lifetime(road, {true}).moments->mean.to_double(), 490.4580239626064) <
        1e-12);

  const std::string layers =
      "resistance = [[2, 2, 5, 20, 1], [1, 20, nan, 2, 2], [20, 20, 20, 2, 2], [nan, 20, 1, 1, "
      "2]]\n"
      "mortality = { hunted = [[0.1, 0, 0.02, 0, 0.02], [0.02, 0.1, 0.1, 0.02, 0.1], "
      "[0.02, 0.02, 0.1, 0.1, 0.02], [0, 0.02, 0, 0, 0]], age = 0.01 }\n"
      "fidelity = [[0.3, 0, 0.3, 0.6, 0.3], [0.6, 0.3, 0.3, 0.6, 0.3], [0.6, 0.3, 0.6, 0.6, 0.3], "
      "[0.6, 0, 0.3, 0.6, 0]]\n"
      "start = [0, 0]\ntargets = { pond = [[3, 4], [2, 4]] }\n";
  const Walk walk = landscape_from(layers + "steps = 25");
  CHECK(relative_error(exact_survival(walk).survival.to_double(), 0.1966509782477584) < 1e-13);
  const Lifetime lifetime = exact_lifetime(walk);
  CHECK(relative_error(lifetime.moments->mean.to_double(), 15.60512821658439) < 1e-12);
  CHECK(lifetime.exits.back().name == "pond");
  CHECK(relative_error(lifetime.exits.back().chance.to_double(), 0.1547449731038563) < 1e-12);
  CHECK(contains(error_of([&] { exact_survival(walk, {.rational = true}); }),
                 "8 directions has no fractions"));
  CHECK(contains(error_of([&] { exact_lifetime(walk, {true}); }), "8 directions has no fractions"));
  const ExactResult squared = exact_survival(landscape_from(layers + "steps = 1e9"));
  CHECK(squared.method == ExactMethod::squaring);
  CHECK(relative_error(squared.survival.log10(), 1e9 * lifetime.decay_rate.value.log10()) < 1e-7);
}

TEST_CASE("a landscape's chance of moving keeps its digits, however small") {
  const auto survival = [](const std::string& keys, bool rational = false) {
    return exact_survival(landscape_from(keys + "\ndirections = 4\nstart = [0, 0]\nsteps = 1"),
                          {.rational = rational});
  };
  CHECK(relative_error(survival("mortality = [[0.999999999999, 0]]").survival, Rational(1e-12)) <
        1e-15);
  CHECK(relative_error(survival("mortality = { a = [[0.7, 0]], b = 0.299999999999 }").survival,
                       Rational(1e-12)) < 1e-15);
  CHECK(relative_error(survival("mortality = [['1 - 1e-30', 0]]").survival, Rational(1e-30)) <
        1e-15);
  CHECK(survival("mortality = { a = [[0.1, 0]], b = 0.2, c = 0.7 }").survival.is_zero());
  CHECK(survival("mortality = [['1/3', 0]]", true).fraction == Rational(2, 3));
  // As 32-bit floats round.
  CHECK(survival("mortality = [[0.5000001, 0]]\nfidelity = 0.5", true).fraction ==
        Rational(5'000'000, 10'000'001));
}

TEST_CASE("a landscape's errors name the layer and the cell") {
  const std::string ground = "resistance = [[1, 2, 3], [4, nan, 6]]\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"resistance = [[1, 2], [0, 4]]", "landscape.toml:2: resistance: the cell [1, 0] has 0"},
      {"resistance = [[1, 2], [4]]", "resistance[1]: the raster is ragged"},
      {"resistance = [[nan]]", "no cell has data"},
      {"resistance = [[nan, 1]]", "start: [0, 0] is a cell without data"},
      {"mortality = 0.1", "a raster is needed"},
      {ground + "mortality = [[0, 0], [0, 0]]",
       "mortality: this has 2 rows and 2 columns, but resistance has 2 and 3"},
      {ground + "mortality.cars = [[0, nan, 0], [0, nan, 0]]",
       "landscape.toml:3: mortality.cars: the cell [0, 1] has no data"},
      {ground + "fidelity = [[0, 0, 0], [0, 0, 1.5]]", "the cell [1, 2] has 1.5"},
      {ground + "fidelity = [[0, 0, 0], [0, 1, 0.95]]\nmortality = 0.1",
       "on the cell [1, 2], mortality of 0.1 and fidelity of 0.95"},
      {ground + "mortality = '2 * m'", "\"m\" is not a number or a parameter, at"},
      {ground + "mortality = 'x0 / 10'", "this number must be the same on every cell"},
      {ground + "mortality = 'gone.tif'", "gone.tif"},
      {ground + "mortality.never = 0.1", "no exit may be called"},
      {ground + "targets.a = [[0, 1], [1, 1]]", "targets.a[1]: [1, 1] has no data"},
      {ground + "targets.a = [[2, 0]]", "off the board"},
      {"resistance = [[1, 2], [3, 4]]\ntargets.a = [[0, 1], [1, 1]]", "may be cells or a raster"},
      {ground + "directions = 6", "expected 4 or 8"},
      {ground + "kill = 0.1", "this key belongs under [walk] or [chain]"}};
  for (const auto& [keys, message] : cases) {
    const std::string error =
        error_of([text = keys] { landscape_from(text + "\nstart = [0, 0]"); });
    CAPTURE(keys, error);
    CHECK(contains(error, message));
  }
  CHECK_THROWS_AS(make_raster(2, 2, {1, 2, 3}), InputError);
  CHECK_THROWS_AS(Landscape({.resistance = Raster()}), InputError);
}

}  // namespace sojourn::test
