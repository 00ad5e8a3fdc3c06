#pragma once

#include <cstdint>
#include <vector>

#include "model/state_space.hpp"

namespace sojourn::exact {

using model::Graph;
using model::State;
using model::StateSpace;

/// The transition matrix, exits included as states that keep what they get, raised to the powers
/// 1, 2, 4, ... by squaring.
///
/// A rounding in an early square is repeated up to 1e9 times, so doubles would leave seven digits.
/// Entries have 64-bit mantissas and exponents of their own, and each sum is rounded only once.
class Powers {
 public:
  /// mantissa * 2^exponent, with the mantissa's top bit set unless it is 0.
  struct Number {
    std::uint64_t mantissa = 0;
    std::int64_t exponent = 0;

    [[nodiscard]] ExtFloat rounded() const {
      return ExtFloat(static_cast<double>(mantissa), exponent);
    }
  };
  /// A number for each state, then for each exit.
  using Vector = std::vector<Number>;

  /// The number of states up to which squaring is considered.
  static constexpr double most_states = 2048;
  /// About what reaching the horizon costs, in the units of operations().
  static double cost(const StateSpace& states, std::uint64_t stops);

  Powers(const StateSpace& states, const Execution& execution);

  [[nodiscard]] const StateSpace& states() const { return states_; }
  /// The chances at step 0.
  [[nodiscard]] Vector start() const;
  [[nodiscard]] Vector advanced(Vector chances, std::uint64_t steps) const;
  /// The sum of the chances at the steps before this one.
  [[nodiscard]] Vector summed(std::uint64_t steps) const;
  [[nodiscard]] ExtFloat alive(const Vector& chances) const;
  /// Survival to the horizon from each state.
  [[nodiscard]] Vector survival_by_state() const;
  [[nodiscard]] double error_bound() const;

 private:
  using Matrix = std::vector<Vector>;

  static std::size_t levels(const StateSpace& states);
  /// Calls apply(matrix) for factors whose product is the given power.
  template <typename Apply>
  void factorise(std::uint64_t power, Apply apply) const;

  const StateSpace& states_;
  const Execution& execution_;
  std::vector<Matrix> powers_;
};

}  // namespace sojourn::exact
