#include "stats/betting.hpp"

#include <cmath>

namespace sojourn::stats {
namespace {

/// The best stake depends on the number of values and their spread, so the risk is shared among so
/// many.
constexpr int stakes = 30;

}  // namespace

// The wealth against the mean m is the product of 1 + stake * (value / m - 1). It falls as m rises,
// so any m at which a lower bound on it passes the threshold rules out all below.
ExtFloat lower_bound_of_mean(const Moments& values, double risk) {
  if (values.count() == 0 || values.mean().is_zero()) return {};
  const auto count = static_cast<double>(values.count());
  const double variance = values.relative_variance() * (count - 1) / count;
  const double largest = values.largest_share() * count;
  const double growth = std::log(stakes / (0.9 * risk)) / count;
  // All is in units of the values' mean. The running mean is a reverse martingale, so Markov's
  // inequality holds under stopping too.
  double best = 0.1 * risk;
  for (int number = 0; number < stakes; ++number) {
    const double stake = number < 3 ? 1 - std::ldexp(1, 2 * number - 6) : std::ldexp(1, 2 - number);
    const double loss = std::log1p(-stake);
    // The logarithm lies above its chord from 0 to the largest value.
    best = std::max(best, stake * largest / (std::expm1(largest * (growth - loss) + loss) + stake));
    // It also lies above a parabola (Fan, Grama and Liu 2015), which gives an equation for 1/m - 1.
    const double bend = -loss - stake + 1e-15 * stake;
    const double slope = stake - 2 * bend * variance;
    const double offset = bend * variance + growth;
    const double discriminant = slope * slope - 4 * bend * (1 + variance) * offset;
    if (slope > 0 && discriminant >= 0)
      best = std::max(best, 1 / (1 + 2 * offset / (slope + std::sqrt(discriminant))));
  }
  return values.mean() * ExtFloat(best);
}

// Given its mean m, exp(-value) has the greatest expectation if the value is either 0 or b, where b
// is the largest value (Hoeffding 1963) or the mean square over m (Bennett 1962). The wealth is the
// product of exp(-stake * value / b) over that expectation.
ExtFloat upper_bound_of_mean(const Moments& values, const ValueBound& bound, double risk) {
  if (values.count() == 0 || bound.size.is_zero() || bound.kind == ValueBound::Kind::mean)
    return bound.size;
  const double growth = std::log(stakes / risk) / static_cast<double>(values.count());
  const double mean = std::min(1.0, (values.mean() / bound.size).to_double());
  double upper = 1;  // in units of the bound's size
  for (int number = 0; number < stakes; ++number) {
    const double stake = std::ldexp(1, 3 - number);
    const double gain = -std::expm1(-stake);
    if (bound.kind == ValueBound::Kind::largest) {
      upper = std::min(upper, -std::expm1(-growth - stake * mean) / gain);
      continue;
    }
    // The wealth's logarithm is convex in m, so Newton's steps from above stay above the root.
    for (double step = upper; step > 1e-6 * std::abs(upper - mean) + 1e-14 * upper;) {
      const double excess = -std::log1p(-gain * upper * upper) - stake * mean * upper - growth;
      step =
          excess > 0 ? excess / (2 * gain * upper / (1 - gain * upper * upper) - stake * mean) : 0;
      upper -= step;
    }
  }
  return bound.size * ExtFloat(upper);
}

}  // namespace sojourn::stats
