#pragma once

#include <atomic>
#include <bit>

#include "core/table.hpp"
#include "model/formula/cell_rule.hpp"

namespace sojourn::simulate {

/// A CellRule's value as a double, from its program's result. NaN if that does not settle it.
template <model::CellRule::Role role>
[[gnu::always_inline]] inline double value_from(double numerator, double denominator) {
  using Role = model::CellRule::Role;
  constexpr double largest = 1e150;  // so that sums and quotients stay in range
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  if constexpr (role == Role::condition) return std::abs(numerator) < largest ? numerator : unknown;
  const double most = role == Role::chance ? denominator : largest;
  const double value = denominator < largest ? numerator / denominator : unknown;
  return numerator >= 0 ? (numerator <= most ? value : unknown) : unknown;
}

/// The values of a rule that walkers have needed so far, if the board is small enough to keep them.
/// Any thread may use it, and what it gives does not depend on whether it keeps them.
class RuleTable {
 public:
  /// It keeps values for the cells of the box, unless that is null.
  RuleTable(const model::CellRule& rule, const model::Box* box);

  [[nodiscard]] const model::CellRule& rule() const { return rule_; }
  [[nodiscard]] bool keeps_values() const { return !known_.empty(); }
  [[nodiscard]] const model::Box& box() const { return box_; }

  /// By the cell's number in the box. NaN if it is not known yet.
  [[nodiscard]] double known(std::size_t cell) const {
    return std::bit_cast<double>(std::atomic_ref(known_[cell]).load(std::memory_order_relaxed) ^
                                 blank);
  }

  /// Throws as the rule does. NaN for a weight that is too small or too large for a double.
  double find(const model::Point& cell) const;

 private:
  /// Values are stored with these bits flipped, so that untouched memory reads as NaN.
  static constexpr auto blank =
      std::bit_cast<std::uint64_t>(std::numeric_limits<double>::quiet_NaN());

  const model::CellRule& rule_;
  model::Box box_{};
  mutable Table<std::uint64_t> known_;
};

}  // namespace sojourn::simulate
