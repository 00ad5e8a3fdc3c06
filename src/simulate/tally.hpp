#pragma once

#include <cstdint>

#include "core/curve_grid.hpp"
#include "simulate/batches/sum.hpp"
#include "sojourn/model/population.hpp"

namespace sojourn::simulate {

/// Counts, with what is needed to add to them and to read them.
struct Tally : Counts {
  Tally(std::uint64_t horizon, const Series& series)
      : grid(series.curve, horizon), by_exit(series.law) {}

  CurveGrid grid;
  /// Whether the deaths are counted by exit too.
  bool by_exit;

  [[nodiscard]] bool keeps_curve() const { return !grid.empty(); }

  /// Notes deaths for the curve, if one is kept. It leaves walker_steps alone.
  void note_deaths(std::uint64_t step, std::uint64_t count) {
    if (keeps_curve() && count > 0) add_at(deaths, grid.index_from(step), count);
  }
  void note_exits(std::size_t exit, std::uint64_t count) { add_at(exit_counts, exit, count); }

  /// Notes all that became of one walker after so many steps.
  void note(model::Fate fate, std::uint64_t steps_before) {
    walker_steps += fate.steps;
    if (fate.exit == model::no_exit) return;
    note_deaths(steps_before + fate.steps, 1);
    if (by_exit) note_exits(fate.exit, 1);
  }
};

}  // namespace sojourn::simulate
