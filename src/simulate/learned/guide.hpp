#pragma once

#include <span>

#include "simulate/learned/regions.hpp"

namespace sojourn::simulate {

/// A non-negative number of any magnitude, to a float's precision, on the scale of its row.
struct Importance {
  float mantissa = 0;
  std::int32_t exponent = 0;
};

/// Each region's chance of meeting the goal in the steps that are left, as far as a backward pass
/// over the regions finds it: the adjoint solution of radiation transport. It is a pure function of
/// the regions and the goal. Walkers are unbiased whatever it holds.
struct LearnedGuide {
  struct Row {
    std::uint64_t steps_left = 0;
    /// Regions past the end have 0.
    std::vector<Importance> values{};
  };

  /// Nothing if it would update more than `most_updates` regions.
  static std::optional<LearnedGuide> learn(Regions regions, const model::Goal& goal,
                                           std::uint64_t most_updates, std::uint64_t& updates,
                                           const Execution& execution);

  /// The row that serves with so many steps left. It is 0 only where the row for that very number
  /// is.
  [[nodiscard]] std::span<const Importance> row(std::uint64_t steps_left) const;
  /// What the pass found for the start, with so many steps. With features it is for the best start.
  [[nodiscard]] ExtFloat from_start(std::uint64_t steps) const;
  /// Its two lowest bits are the kind of its regions.
  [[nodiscard]] std::uint64_t hash() const;

  Regions regions;
  bool for_survival = true;
  /// In order. Rows are left out where they would take too much memory, and after they have
  /// settled.
  std::vector<Row> rows{};
  /// By steps. After the last, each pair of steps multiplies them as the last pair did.
  std::vector<ExtFloat> start_values{};
};

}  // namespace sojourn::simulate
