#pragma once

#include <cstdint>

#include "exact/chain.hpp"

namespace sojourn::exact {

/// The dynamic program on doubles with one scale factor: fast, and checked for safety as it goes.
///
/// Every few steps the table is scaled up by a power of two, and cells so faint that they might
/// underflow before the next such pass are set to zero. So no operation ever underflows, and the
/// mass dropped is known. It could add no more than itself to any later survival.
class ScaledChain {
 public:
  /// False if a single step can shrink or swell a value too much for this scheme.
  static bool suits(const Coefficients<Wide>& coefficients);

  ScaledChain(const Setting& setting, const Coefficients<Wide>& coefficients, Kernel kernel);

  void advance(std::uint64_t steps, Meter& meter);
  [[nodiscard]] Wide survival() const;
  [[nodiscard]] Wide chance_at(std::size_t offset) const { return Wide(chain_.at(offset)) * unit_; }

  /// False if the mass dropped so far is more than 2^-60 of a result.
  [[nodiscard]] bool can_trust(Wide result) const { return !(result < dropped_ * Wide(1, 60)); }

 private:
  void rescale();

  Chain<double> chain_;
  std::uint64_t steps_between_passes_;
  std::uint64_t steps_since_pass_ = 0;
  Wide unit_;  // the probability that a 1 in the table stands for
  Wide dropped_;
};

/// The dynamic program with an exponent for every cell: slower, and right at any magnitude.
class WideChain {
 public:
  WideChain(const Setting& setting, const Coefficients<Wide>& coefficients)
      : chain_(setting, coefficients), start_cells_(static_cast<double>(chain_.start(Wide(1)))) {}

  void advance(std::uint64_t steps, Meter& meter) { chain_.advance(steps, meter); }
  [[nodiscard]] Wide survival() const { return chain_.total() / start_cells_; }
  [[nodiscard]] Wide chance_at(std::size_t offset) const {
    return chain_.at(offset) / start_cells_;
  }

  [[nodiscard]] static bool can_trust(Wide /*result*/) { return true; }

 private:
  Chain<Wide> chain_;
  Wide start_cells_;
};

}  // namespace sojourn::exact
