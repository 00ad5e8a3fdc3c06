#pragma once

#include <cstdint>

#include <memory>

#include "core/ext_float.hpp"
#include "exact/state_vector.hpp"

namespace sojourn::exact {

/// The dynamic program on doubles with one scale factor: fast, and checked for safety as it goes.
///
/// Every few steps the table is scaled up by a power of two, and cells so tiny that they might
/// underflow before the next such pass are set to zero. So no operation ever underflows, and the
/// mass dropped is known. It could add no more than itself to any later survival.
class ScaledVector {
 public:
  /// No step multiplies a positive value by less than `least_factor`. False if that is too small.
  static bool suits(ExtFloat least_factor);

  ScaledVector(std::unique_ptr<StateVector<double>> vector, ExtFloat least_factor);

  void advance(std::uint64_t steps, Progress& progress);
  [[nodiscard]] ExtFloat survival() const;
  [[nodiscard]] ExtFloat chance_at(std::size_t offset) const {
    return ExtFloat(vector_->at(offset)) * unit_;
  }

  /// False if the mass dropped so far is more than 2^-60 of a result.
  [[nodiscard]] bool can_trust(ExtFloat result) const {
    return !(result < dropped_ * ExtFloat(1, 60));
  }

 private:
  void rescale();

  std::unique_ptr<StateVector<double>> vector_;
  std::uint64_t steps_between_passes_;
  std::uint64_t steps_since_pass_ = 0;
  ExtFloat unit_;  // the probability that a 1 in the table stands for
  ExtFloat dropped_;
};

/// The dynamic program with an exponent for every cell: slower, and right at any magnitude.
class ExtFloatVector {
 public:
  explicit ExtFloatVector(std::unique_ptr<StateVector<ExtFloat>> vector)
      : vector_(std::move(vector)) {}

  void advance(std::uint64_t steps, Progress& progress) { vector_->advance(steps, progress); }
  [[nodiscard]] ExtFloat survival() const { return vector_->total() / vector_->unit(); }
  [[nodiscard]] ExtFloat chance_at(std::size_t offset) const {
    return vector_->at(offset) / vector_->unit();
  }

  [[nodiscard]] static bool can_trust(ExtFloat /*result*/) { return true; }

 private:
  std::unique_ptr<StateVector<ExtFloat>> vector_;
};

}  // namespace sojourn::exact
