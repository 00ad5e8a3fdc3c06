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
  /// Walkers stay in the box. A table leaves out the axes that the formula does not depend on, and
  /// takes its bytes from `room`.
  RuleTable(const model::CellRule& rule, const model::Box& box, double& room);

  [[nodiscard]] const model::CellRule& rule() const { return rule_; }
  [[nodiscard]] bool keeps_values() const { return !known_.empty(); }
  /// It has the single coordinate 0 on an axis that is left out.
  [[nodiscard]] const model::Box& box() const { return box_; }

  /// By the cells' numbers in the box. NaN for those that are not known yet.
  void look_up(std::span<const std::int32_t> cells, double* values) const {
    std::uint64_t* const known = known_.data();
    for (const std::int32_t cell : cells)
      *values++ = std::bit_cast<double>(
          std::atomic_ref(known[cell]).load(std::memory_order_relaxed) ^ blank);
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
