#include "stats/moments.hpp"

#include <cmath>

#include "stats/distributions.hpp"

namespace sojourn::stats {

Moments Moments::of(std::span<const ExtFloat> values) {
  Moments all;
  all.count_ = values.size();
  for (const ExtFloat value : values) {
    all.largest_ = std::max(all.largest_, value);
    all.zeros_ += value.is_zero() ? 1U : 0U;
  }
  // On the scale of the largest, doubles lose only what could not show in a sum.
  const std::int64_t scale = all.largest_.exponent();
  const auto scaled = [&](ExtFloat value) {
    const std::int64_t below = std::clamp<std::int64_t>(scale - value.exponent(), 0, 500);
    return value.mantissa() *
           std::bit_cast<double>(static_cast<std::uint64_t>(1023 - below) << 52U);
  };
  double sum = 0;
  for (const ExtFloat value : values) sum += scaled(value);
  const double mean = sum / all.size();
  double squares = 0;
  for (const ExtFloat value : values) squares += (scaled(value) - mean) * (scaled(value) - mean);
  all.sum_ = ExtFloat(sum, scale);
  all.squares_ = ExtFloat(squares, 2 * scale);
  return all;
}

Interval mean_interval(const Moments& moments, std::uint64_t walkers, Confidence confidence,
                       std::uint64_t comparisons, UnseenShare rule) {
  Interval interval{Probability(), Probability(1), confidence, Guarantee::asymptotic,
                    IntervalMethod::student};
  if (moments.count() < 2 || moments.mean().is_zero()) return interval;
  const double tail = (1 - confidence.level()) / 2 / static_cast<double>(comparisons);
  const auto count = static_cast<double>(moments.count());
  const double spread =
      student_upper_quantile(count - 1, tail) * std::sqrt(moments.relative_variance() / count);
  const double unseen = -std::log(tail) / static_cast<double>(walkers);
  const double margin = rule == UnseenShare::added ? spread + unseen : std::max(spread, unseen);
  const ExtFloat factor = ExtFloat::exp(std::min(margin, 1e9));
  const ExtFloat mean = moments.mean();
  interval.lower = (std::min(mean, ExtFloat(1)) / factor).probability();
  // An unbiased estimate of a survival near 1 can exceed 1, and the interval still holds it.
  interval.upper = std::max(mean, std::min(mean * factor, ExtFloat(1))).probability();
  return interval;
}

}  // namespace sojourn::stats
