// Intervals for weighted walkers that hold at any number of them.

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "simulate/learned/axis_tables.hpp"
#include "simulate/weighted/particles.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/particles.hpp"

namespace sojourn::test {
namespace {

using simulate::LearnedGuide;
using simulate::Regions;

/// Whether so many misses are more than a risk explains. It errs once in 1e4.
bool are_too_many(BinomialCount misses, double risk) {
  return binomial_interval(misses, Confidence(1 - 2e-4)).lower > Probability(risk);
}

/// A table whose values are each multiplied by up to `factor`, and the bound on its weights.
struct SpoiledGuide {
  SpoiledGuide(const Walk& walk, Regions::Kind kind, double factor) : horizon(walk.steps()) {
    const model::Generator& model = generator_of(walk);
    const model::Question question(model, {});
    std::uint64_t cost = 0;
    auto guide = std::make_shared<LearnedGuide>(*LearnedGuide::learn(
        *Regions::of(model, question, kind, 1000, {}), question, 1'000'000, cost, {}));
    std::mt19937_64 random(7);
    for (LearnedGuide::Row& row : guide->rows) {
      for (simulate::Importance& value : row.values) {
        const ExtFloat spoiled =
            ExtFloat(double{value.mantissa}, value.exponent) *
            ExtFloat(std::pow(factor, static_cast<double>(random() % 101) / 100));
        value = {static_cast<float>(spoiled.mantissa()),
                 static_cast<std::int32_t>(spoiled.exponent())};
      }
    }
    particles = kind == Regions::Kind::states
                    ? simulate::table_particles(guide, horizon, {})
                    : simulate::cell_particles(model, question, {.learned = guide}, {});
    bound = particles.bound(question, 1'000'000, cost, {})->at(horizon);
  }

  [[nodiscard]] BinomialCount misses(Probability truth, std::uint64_t walkers) const {
    constexpr std::uint64_t runs = 60;
    std::uint64_t missed = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const Interval found = prove_by(particles, horizon, bound, walkers, seed).interval;
      missed += found.lower <= truth && truth <= found.upper ? 0U : 1U;
    }
    return {missed, runs};
  }

  std::uint64_t horizon;
  simulate::ParticleSampler particles;
  stats::ValueBound bound;
};

Walk strip() {
  return walk_from(
      "size = [7, 4]\nboundary = ['absorb', 'wrap']\nmoves = 'king'\nstart = 'uniform'\n"
      "traps = [{ where = 'x0 == 2', kill = 0.5 }]\nkill = 0.1\nsteps = 12");
}

}  // namespace

TEST_CASE("proven intervals cover at any number of walkers, however the guide is spoiled") {
  const Walk walk = strip();
  const Probability truth = exact_survival(walk).survival;
  const auto kind = GENERATE(Regions::Kind::states, Regions::Kind::features);
  double narrower = 0;
  for (const double factor : {1.0, 3.0, 100.0, 1e6}) {
    const SpoiledGuide guide(walk, kind, factor);
    for (const std::uint64_t walkers : {10U, 100U, 1000U}) {
      CAPTURE(kind, factor, walkers);
      CHECK_FALSE(are_too_many(guide.misses(truth, walkers), 0.2));
    }
    const Estimate found = prove_by(guide.particles, walk.steps(), guide.bound, 1000, 1);
    const double width = found.interval.upper.log10() - found.interval.lower.log10();
    CHECK(width > std::exchange(narrower, width));
    if (factor == 1) CHECK(width < 0.06);
    if (factor == 1e6) CHECK(found.evidence() == Evidence::none);
  }
}

TEST_CASE("proven intervals fail to cover when the bound on the weights is understated") {
  const Walk walk = strip();
  const Probability truth = exact_survival(walk).survival;
  SpoiledGuide guide(walk, Regions::Kind::states, 1e6);
  // This bound would be right for the guide as it was learned.
  guide.bound = SpoiledGuide(walk, Regions::Kind::states, 1).bound;
  for (const std::uint64_t walkers : {100U, 1000U})
    CHECK(are_too_many(guide.misses(truth, walkers), 0.2));
}

TEST_CASE("the bound on the weights is their mean square, or a little more") {
  const Walk walk = strip();
  const auto kind = GENERATE(Regions::Kind::states, Regions::Kind::features);
  const SpoiledGuide guide(walk, kind, 3);
  constexpr std::uint64_t walkers = 200'000;
  const Estimate found = estimate_by(guide.particles, walk.steps(), 1, walkers);
  const double square =
      std::pow(found.survival.to_double(), 2) * walkers / found.effective_sample_size;
  CHECK(guide.bound.kind == stats::ValueBound::Kind::root_mean_square);
  const double ratio = std::pow(guide.bound.size.to_double(), 2) / square;
  CHECK(ratio > 0.97);
  CHECK(ratio < (kind == Regions::Kind::states ? 1.03 : 1.15));
}

TEST_CASE("tables by axis are unbiased, and bound every weight and the whole curve") {
  const std::string start = GENERATE(as<std::string>(), "'uniform'", "[1, 2, 0]",
                                     "{ cells = [[0, 0, 0], [3, 2, 1]], weights = [1, 0.01] }");
  const std::string sides = GENERATE(as<std::string>(), "'absorb'", "['absorb', 'clamp', 'absorb']",
                                     "['wrap', 'absorb', ['block', 'absorb']]");
  CAPTURE(start, sides);
  const Walk walk = walk_from(fmt::format(
      "size = [7, 6, 5]\nboundary = {}\nstart = {}\nkill = 0.1\nsteps = 25\n"
      "moves = [[2, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1], [0, 0, 0]]\n"
      "weights = [1, 2, 2, 3, 1, 1, 4]",
      sides, start));
  std::uint64_t cost = 0;
  const auto tables =
      simulate::AxisTables::learn(generator_of(walk), {model_of(walk), {}}, 1'000'000, cost, {});
  REQUIRE(tables);
  const ExactResult truth = exact_survival(walk, {.curve = CurveDetail::every_step});
  for (const ExactPoint& point : truth.curve) {
    CHECK_FALSE(tables->bounds.at(point.step) < ExtFloat(point.survival));
    CHECK(tables->bounds.at(point.step) < ExtFloat(point.survival) * ExtFloat(3));
  }
  const simulate::ParticleSampler particles = simulate::axis_particles(*tables);
  const Estimate found = estimate_by(particles, walk.steps(), 1, 20'000);
  CHECK(relative_error(found.survival.to_double(), truth.survival.to_double()) <
        5 * *found.relative_standard_error + 1e-7);
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    CHECK(ExtFloat(estimate_by(particles, walk.steps(), 1, 1, {.threads = 1}, seed).survival) <
          tables->bounds.back());
}

TEST_CASE("bounds from betting hold whenever the values stop") {
  // Most of the mean may lie in a value that is seldom seen.
  const double chance = GENERATE(0.002, 0.05, 0.5);
  const double usual = GENERATE(0.0, 0.001, 0.3);
  const ExtFloat scale = ExtFloat::exp(-2000);
  const ExtFloat mean = scale * ExtFloat(chance + (1 - chance) * usual);
  const std::array<stats::ValueBound, 2> bounds{
      {{stats::ValueBound::Kind::largest, scale},
       {stats::ValueBound::Kind::root_mean_square,
        scale * ExtFloat(std::sqrt(chance + (1 - chance) * usual * usual))}}};
  constexpr std::uint64_t runs = 100;
  constexpr double risk = 0.05;
  std::mt19937_64 random(3);
  std::array<std::uint64_t, 3> misses{};
  for (std::uint64_t run = 0; run < runs; ++run) {
    stats::Moments values;
    std::array<bool, 3> missed{};
    for (std::uint64_t count = 1, look = 1; count <= 2000; ++count) {
      values.add(static_cast<double>(random()) * 0x1p-64 < chance ? scale
                                                                  : scale * ExtFloat(usual));
      if (count < look) continue;
      look += 1 + look / 3;
      missed = {missed[0] || mean < stats::lower_bound_of_mean(values, risk),
                missed[1] || stats::upper_bound_of_mean(values, bounds[0], risk) < mean,
                missed[2] || stats::upper_bound_of_mean(values, bounds[1], risk) < mean};
    }
    for (std::size_t i = 0; i < misses.size(); ++i) misses.at(i) += missed.at(i) ? 1U : 0U;
    if (chance < 0.5) continue;
    CHECK(mean * ExtFloat(0.8) < stats::lower_bound_of_mean(values, risk));
    CHECK(stats::upper_bound_of_mean(values, bounds[1], risk) < mean * ExtFloat(1.2));
  }
  for (const std::uint64_t count : misses) CHECK_FALSE(are_too_many({count, runs}, risk));
}

}  // namespace sojourn::test
