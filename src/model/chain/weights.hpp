// Exact weights in 12 bytes, since a chain may have billions and a Rational takes over 100.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/digest.hpp"
#include "core/rational_math.hpp"

namespace sojourn::model {

/// A non-negative number: a decimal of up to 19 digits, a small fraction, or an index into the
/// WeightPool that made it. Equal numbers from one pool have the same form.
class Weight {
 public:
  /// Zero.
  Weight() = default;
  static Weight one() { return {1, 0}; }

  /// Reads "3", "0.25", "1.5e-9" or "1/3", if the number needs no pool.
  static std::optional<Weight> parse(std::string_view text);

  [[nodiscard]] bool is_zero() const { return digits() == 0 && form_ != pooled; }
  /// The number, if it is whole and below 2^64.
  [[nodiscard]] std::optional<std::uint64_t> whole() const;

  /// digits * 10^power, where the digits do not end in 0.
  struct Decimal {
    std::uint64_t digits;
    std::int32_t power;
  };
  [[nodiscard]] std::optional<Decimal> as_decimal() const {
    return is_decimal() ? std::optional(Decimal{digits(), form_}) : std::nullopt;
  }

 private:
  friend class WeightPool;

  /// A form up to this, either way, is a power of ten. Above it, it is this plus a denominator.
  static constexpr std::int32_t widest_power = 400;
  static constexpr std::int32_t pooled = -widest_power - 1;

  Weight(std::uint64_t digits, std::int32_t form)
      : digits_(std::bit_cast<decltype(digits_)>(digits)), form_(form) {}
  static std::optional<Weight> decimal(std::uint64_t digits, std::int64_t power);
  static std::optional<Weight> fraction(std::uint64_t numerator, std::uint64_t denominator);

  [[nodiscard]] std::uint64_t digits() const { return std::bit_cast<std::uint64_t>(digits_); }
  [[nodiscard]] bool is_decimal() const { return form_ != pooled && form_ <= widest_power; }

  std::array<std::uint32_t, 2> digits_{};  // so that an edge needs no padding
  std::int32_t form_ = 0;
};

/// Arithmetic on weights, and the home of the few that need more room.
class WeightPool {
 public:
  /// The value must not be negative.
  Weight make(const Rational& value);
  Weight sum(std::span<const Weight> weights);
  Weight hundredth(Weight weight);
  /// What the sum lacks of 1; zero if it lacks nothing.
  Weight shortfall(std::span<const Weight> weights);

  [[nodiscard]] Rational exact(Weight weight) const;
  /// With at most three roundings.
  [[nodiscard]] ExtFloat rounded(Weight weight) const;
  void add_to(Digest& digest, Weight weight) const;

  /// About what the pooled weights take.
  [[nodiscard]] double bytes() const { return bytes_; }

 private:
  std::vector<std::pair<Rational, ExtFloat>> pooled_;
  double bytes_ = 0;
};

}  // namespace sojourn::model
