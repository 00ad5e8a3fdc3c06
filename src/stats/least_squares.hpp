#pragma once

#include <functional>
#include <vector>

namespace sojourn::stats {

struct LeastSquares {
  std::vector<double> parameters;
  /// Of the squared residuals.
  double sum = 0;
};

/// A local minimum near `start`, for a few parameters of the order of 1 (Levenberg and Marquardt).
LeastSquares least_squares(
    const std::function<std::vector<double>(const std::vector<double>&)>& residuals,
    const std::vector<double>& start);

}  // namespace sojourn::stats
