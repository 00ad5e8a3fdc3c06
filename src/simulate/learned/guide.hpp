#pragma once

#include <span>

#include "simulate/learned/regions.hpp"

namespace sojourn::simulate {

/// A non-negative number of any magnitude, to a float's precision, on the scale of its row.
struct Importance {
  float mantissa = 0;
  std::int32_t exponent = 0;
};

inline ExtFloat value_in(std::span<const Importance> row, State region) {
  return region < row.size() ? ExtFloat(double{row[region].mantissa}, row[region].exponent)
                             : ExtFloat();
}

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
  static std::optional<LearnedGuide> learn(Regions regions, const model::Question& question,
                                           std::uint64_t most_updates, std::uint64_t& updates,
                                           const Execution& execution);

  /// For survival. It values all regions alike, so its walkers only avoid the next death.
  static LearnedGuide flat(Regions regions);

  /// The share of a step's draws that ignore a learned guide. Over a whole walk these add up to a
  /// few per cent.
  static double defensive_share(std::uint64_t step, std::uint64_t horizon) {
    const auto time = static_cast<double>(step);
    return 0.02 / (time * time) + 0.02 / static_cast<double>(std::min(horizon, limits::steps));
  }

  /// The row that serves with so many steps left. It is 0 only where the row for that very number
  /// is.
  [[nodiscard]] std::size_t row_for(std::uint64_t steps_left) const;
  /// What the pass found for the start, with so many steps.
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
  bool is_flat = false;
};

}  // namespace sojourn::simulate
