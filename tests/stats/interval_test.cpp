#include <cmath>
#include <random>

#include "stats/band.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

/// The chance that the interval from `trials` walkers holds `truth`, summed over every count.
double coverage(IntervalMethod method, std::uint64_t trials, double truth) {
  double covered = 0;
  for (std::uint64_t seen = 0; seen <= trials; ++seen) {
    const Interval interval = binomial_interval({seen, trials}, {}, method);
    if (interval.lower.to_double() > truth || interval.upper.to_double() < truth) continue;
    covered += stats::binomial_at_most({seen, trials}, truth) +
               stats::binomial_at_least({seen, trials}, truth) - 1;
  }
  return covered;
}

}  // namespace

TEST_CASE("Clopper-Pearson ends match beta quantiles") {
  // From SciPy; for 1e12 trials, where it is off by 1e-10, from quadrature at 50 digits.
  struct Case {
    BinomialCount count;
    double level, lower, upper;
  };
  const std::vector<Case> cases{
      {{0, 10}, 0.95, 0, 0.3084971078187607},
      {{10, 10}, 0.95, 0.6915028921812392, 1},
      {{5, 10}, 0.95, 0.18708602844739855, 0.8129139715526015},
      {{5, 9}, 0.5, 0.3919638424681736, 0.709014117103987},
      {{3, 1'000'000}, 0.99, 3.3786366951563994e-07, 1.0977433709098371e-05},
      {{39, 1'000}, 0.999999999, 0.012137621219786078, 0.08905955684970004},
      {{47'000'000'000, 1'000'000'000'000}, 0.95, 0.046999585196300493, 0.047000414806321752},
      {{47'000'000'000, 1'000'000'000'000},
       0.999999999,
       0.046998707022413056,
       0.047001293000433193},
      {{0, 1'000'000'000'000'000}, 0.95, 0, 3.688879454113928e-15},
      {{1, 1'000'000'000'000'000}, 0.999999999, 4.999999859840343e-25, 2.4661401002166518e-14},
  };
  for (const Case& known : cases) {
    CAPTURE(known.count.successes, known.count.trials, known.level);
    const Interval interval = binomial_interval(known.count, Confidence(known.level));
    CHECK(relative_error(interval.lower.to_double(), known.lower) < 1e-11);
    CHECK(relative_error(interval.upper.to_double(), known.upper) < 1e-11);
    CHECK(interval.guarantee == Guarantee::finite_sample);
  }
}

TEST_CASE("Clopper-Pearson covers at every truth, and Wald does not") {
  for (const double truth : {0.001, 0.03, 0.2, 0.5, 0.77, 0.999}) {
    CHECK(coverage(IntervalMethod::clopper_pearson, 60, truth) >= 0.95);
  }
  CHECK(coverage(IntervalMethod::wald, 60, 0.001) < 0.06);
}

TEST_CASE("Wilson and Wald follow their formulas and say that they are asymptotic") {
  const Interval wilson = binomial_interval({81, 263}, {}, IntervalMethod::wilson);
  CHECK(std::abs(wilson.lower.to_double() - 0.2553) < 5e-5);
  CHECK(std::abs(wilson.upper.to_double() - 0.3662) < 5e-5);
  CHECK(wilson.guarantee == Guarantee::asymptotic);
  const Interval wald = binomial_interval({50, 100}, {}, IntervalMethod::wald);
  CHECK(relative_error(wald.upper.to_double(), 0.5 + 1.959963984540054 * 0.05) < 1e-14);
  CHECK(wald.guarantee == Guarantee::asymptotic);
  CHECK(binomial_interval({0, 20}, {}, IntervalMethod::wilson).lower.is_zero());
  CHECK(binomial_interval({20, 20}, {}, IntervalMethod::wilson).upper == Probability(1));
}

TEST_CASE("Student's interval covers where few walkers are lost, and a lucky sample looks steady") {
  constexpr int replicates = 32;
  constexpr int population = 64;
  const double loss = GENERATE(0.002, 0.0075, 0.02);
  std::mt19937_64 random(1);
  std::binomial_distribution<int> lost(population, loss);
  int misses = 0;
  for (int trial = 0; trial < 10'000; ++trial) {
    stats::Moments values;
    for (int i = 0; i < replicates; ++i)
      values.add(ExtFloat(1e-7 * (population - lost(random)) / population));
    const Interval found =
        stats::mean_interval(values, std::uint64_t{replicates} * population, Confidence(0.999));
    const double truth = 1e-7 * (1 - loss);
    misses += found.lower.to_double() > truth || found.upper.to_double() < truth ? 1 : 0;
  }
  CAPTURE(loss);
  CHECK(misses <= 10);
}

TEST_CASE("impossible counts and levels are refused") {
  CHECK_THROWS_AS(binomial_interval({0, 0}), InputError);
  CHECK_THROWS_AS(binomial_interval({3, 2}), InputError);
  for (const double level : {0.0, 1.0, 95.0, std::nan("")}) {
    CHECK_THROWS_AS(Confidence(level), InputError);
  }
}

TEST_CASE("the band holds whole curves, where pointwise intervals do not") {
  // At 80% a right band misses at most 40 of 200 curves on average, and 70 less than once in 1e6.
  constexpr std::uint64_t walkers = 300;
  constexpr std::uint64_t steps = 40;
  const Confidence confidence(0.8);
  std::mt19937_64 random(1);
  int band_misses = 0;
  int pointwise_misses = 0;
  for (int curve = 0; curve < 200; ++curve) {
    bool band_holds = true;
    bool points_hold = true;
    BinomialCount alive{walkers, walkers};
    double truth = 1;
    for (std::uint64_t step = 1; step <= steps; ++step) {
      truth *= 0.9;
      for (auto left = alive.successes; left > 0; --left)
        alive.successes -= random() % 10 == 0 ? 1U : 0U;
      const stats::Bounds band = stats::band_bounds(alive, steps, confidence);
      band_holds = band_holds && band.lower <= truth && truth <= band.upper;
      points_hold = points_hold && stats::binomial_at_most(alive, truth) > 0.1 &&
                    stats::binomial_at_least(alive, truth) > 0.1;
    }
    band_misses += band_holds ? 0 : 1;
    pointwise_misses += points_hold ? 0 : 1;
  }
  CHECK(band_misses < 70);
  CHECK(pointwise_misses > 70);
}

}  // namespace sojourn::test
