#pragma once

#include <chrono>
#include <optional>

namespace sojourn::cli {

/// Tells from the first seconds of some work whether it will be long.
class Forecast {
 public:
  /// The seconds that are left, when they first exceed a few minutes or come to far more than was
  /// said.
  std::optional<double> update(double share);

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point begun_;
  /// The beginning of the stretch over which the pace is measured.
  Clock::time_point since_;
  std::optional<double> share_then_;
  double worth_saying_ = 180;
};

}  // namespace sojourn::cli
