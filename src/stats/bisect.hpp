#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sojourn::stats {

/// Finds where `is_excluded` changes between two non-negative doubles, at the first of which it
/// holds. Returns a point at which it holds, within `slack` doubles of the change. Halving the bit
/// patterns takes at most 64 rounds at any magnitude.
template <typename Predicate>
double bisect(double excluded, double included, Predicate&& is_excluded, std::int64_t slack = 1) {
  auto out = std::bit_cast<std::int64_t>(excluded);
  auto in = std::bit_cast<std::int64_t>(included);
  while (in - out > slack || out - in > slack) {
    const std::int64_t middle = out + (in - out) / 2;
    (is_excluded(std::bit_cast<double>(middle)) ? out : in) = middle;
  }
  return std::bit_cast<double>(out);
}

/// bisect() for where a slow, monotonic tail probability is at most `level`. A few secant steps on
/// its logarithm first close in on the change, and outside that bracket the tail is not evaluated.
template <typename Tail>
double solve_tail(double excluded, double included, Tail&& tail_at, double level,
                  std::int64_t slack) {
  double out = excluded;
  double in = included;
  const auto is_open = [&](double x) { return std::min(out, in) < x && x < std::max(out, in); };
  const auto excess = [&](double x) {
    const double tail = tail_at(x);
    (tail <= level ? out : in) = x;
    return std::log(tail / level);
  };
  double before = excluded;
  double x = std::lerp(excluded, included, 0.25);
  if (is_open(x)) {
    double excess_before = excess(before);
    for (int round = 0; round < 12 && is_open(x); ++round) {
      const double now = excess(x);
      const double step = now * (x - before) / (excess_before - now);
      before = x;
      excess_before = now;
      x += step;
      if (std::abs(step) < 1e-11 * x) break;
    }
    for (const double side : {x * (1 - 4e-15), x * (1 + 4e-15)}) {
      if (is_open(side)) excess(side);
    }
  }
  const auto is_excluded = [&](double at) {
    return is_open(at) ? tail_at(at) <= level : (at <= out) == (excluded < included) || at == out;
  };
  return bisect(excluded, included, is_excluded, slack);
}

}  // namespace sojourn::stats
