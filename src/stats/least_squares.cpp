#include "stats/least_squares.hpp"

#include <algorithm>
#include <numeric>

namespace sojourn::stats {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& left, const Vector& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// The step that solves the damped normal equations, which need no pivots.
Vector step_for(const std::vector<Vector>& slopes, const Vector& residuals, double damping) {
  const std::size_t size = slopes.size();
  std::vector<Vector> rows(size);
  for (std::size_t i = 0; i < size; ++i) {
    for (const Vector& other : slopes) rows[i].push_back(dot(slopes[i], other));
    rows[i][i] += damping;
    rows[i].push_back(-dot(slopes[i], residuals));
  }
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (std::size_t j = pivot; j <= size; ++j) rows[i][j] -= factor * rows[pivot][j];
    }
  }
  Vector step(size);
  for (std::size_t i = 0; i < size; ++i)
    step[i] = std::clamp(rows[i][size] / rows[i][i], -1.0, 1.0);
  return step;
}

}  // namespace

LeastSquares least_squares(const std::function<Vector(const Vector&)>& residuals,
                           const Vector& start) {
  constexpr double nudge = 1e-6;
  Vector now = residuals(start);
  LeastSquares best{start, dot(now, now)};
  double damping = best.sum + 1;
  for (int round = 0; round < 30; ++round) {
    std::vector<Vector> slopes;
    for (std::size_t i = 0; i < start.size(); ++i) {
      Vector nudged = best.parameters;
      nudged[i] += nudge;
      Vector& slope = slopes.emplace_back(residuals(nudged));
      for (std::size_t j = 0; j < now.size(); ++j) slope[j] = (slope[j] - now[j]) / nudge;
    }
    const double before = best.sum;
    for (int trial = 0; trial < 10 && best.sum == before; ++trial) {
      Vector next = step_for(slopes, now, damping);
      for (std::size_t i = 0; i < next.size(); ++i) next[i] += best.parameters[i];
      const Vector there = residuals(next);
      const bool is_better = dot(there, there) < best.sum;
      damping *= is_better ? 0.3 : 4;
      if (is_better) best = {next, dot(now = there, there)};
    }
    if (before - best.sum < 1e-3) break;
  }
  return best;
}

}  // namespace sojourn::stats
