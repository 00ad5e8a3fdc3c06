#include "exact/float_vectors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sojourn::exact {
namespace {

// After a pass the total is below 2^781 and no positive cell is below 2^-800. Until the next, a
// cell shrinks by at most 2^200, and exceeds its own mass by at most that factor (its 1 / share).
constexpr int top_exponent = 780;
constexpr double smallest = 0x1p-800;
constexpr std::int64_t headroom_bits = 200;

std::int64_t bits_lost_per_step(ExtFloat least_factor) {
  return std::max<std::int64_t>(1, 1 - least_factor.exponent());
}

}  // namespace

bool ScaledVector::suits(ExtFloat least_factor) {
  return bits_lost_per_step(least_factor) <= headroom_bits;
}

ScaledVector::ScaledVector(std::unique_ptr<StateVector<double>> vector, ExtFloat least_factor)
    : vector_(std::move(vector)),
      steps_between_passes_(
          static_cast<std::uint64_t>(headroom_bits / bits_lost_per_step(least_factor))),
      unit_(ExtFloat(1) / ExtFloat(vector_->unit())) {}

void ScaledVector::advance(std::uint64_t steps, Progress& progress) {
  while (steps > 0) {
    if (steps_since_pass_ == steps_between_passes_) rescale();
    const std::uint64_t now = std::min(steps, steps_between_passes_ - steps_since_pass_);
    vector_->advance(now, progress);
    steps_since_pass_ += now;
    steps -= now;
  }
}

ExtFloat ScaledVector::survival() const { return ExtFloat(vector_->total()) * unit_; }

void ScaledVector::rescale() {
  steps_since_pass_ = 0;
  const double total = vector_->total();
  if (total == 0) return;
  const int shift = std::clamp(top_exponent - std::ilogb(total), 0, 1000);
  const double factor = std::ldexp(1.0, shift);
  const std::uint64_t cells_dropped = vector_->rewrite([factor](std::span<double> values) {
    std::uint64_t count = 0;
    for (double& value : values) {
      value *= factor;
      // One comparison, for above 0 and below the smallest.
      if (std::bit_cast<std::uint64_t>(value) - 1 < std::bit_cast<std::uint64_t>(smallest) - 1)
          [[unlikely]] {
        value = 0;
        ++count;
      }
    }
    return count;
  });
  unit_ = unit_ * ExtFloat(1, -shift);
  dropped_ += ExtFloat(smallest * static_cast<double>(cells_dropped)) * unit_;
}

}  // namespace sojourn::exact
