#include "cli/forecast.hpp"

#include <algorithm>

namespace sojourn::cli {

std::optional<double> Forecast::update(double share) {
  const Clock::time_point now = Clock::now();
  const double seconds = std::chrono::duration<double>(now - since_).count();
  // Work that goes in stages may start its count again.
  const bool measurable = share_then_ && share >= *share_then_;
  // The longer the work has run, the longer a slow spell must last to count as its pace.
  const double least = std::max(1.0, std::chrono::duration<double>(since_ - begun_).count());
  if (measurable && (seconds < least || share == *share_then_)) return std::nullopt;
  const double left = measurable ? (1 - share) * seconds / (share - *share_then_) : 0;
  since_ = now;
  if (!measurable) begun_ = now;
  share_then_ = share;
  if (left < worth_saying_) return std::nullopt;
  worth_saying_ = 10 * left;
  return left;
}

}  // namespace sojourn::cli
