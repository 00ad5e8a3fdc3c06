// What weighted values show of a chance, and on what evidence.
#pragma once

#include "simulate/outcome.hpp"

namespace sojourn::simulate {

struct Assessment {
  Interval proven{};
  /// The same as `proven`, unless the evidence is diagnostics.
  Interval interval{};
  /// Why there is no estimate; empty if there is one.
  std::string doubt{};
};

/// Of the goal.
Assessment assess(const stats::Moments& values, const Plan& plan);

/// The most that ways which no walker took can hold, at the plan's confidence. It is 0 where there
/// is a proof, or a second look to go by.
ExtFloat unexplored_share(const stats::Moments& values, const Plan& plan);

/// Sets an estimate's curve, from the values at its points.
void add_curve(Estimate& estimate, std::span<const stats::Moments> values, const Plan& plan);

/// `comparisons` of them hold together.
Interval student_interval(const stats::Moments& values, std::uint64_t walkers, const Plan& plan,
                          std::uint64_t comparisons = 1);

}  // namespace sojourn::simulate
