#pragma once

#include <cstdint>
#include <vector>

#include "core/id_array.hpp"
#include "core/meter.hpp"
#include "core/team.hpp"
#include "exact/window.hpp"

namespace sojourn::exact {

/// Cells that a step treats alike.
struct CellClass {
  /// A cell outside a half-space counts as a wall here: no walker stands on either.
  model::Ground ground = model::free_ground;
  /// The moves blocked from here, as an index into CellClasses::patterns.
  std::uint32_t pattern = 0;
};

/// The class of every place of a window. Class 0 is free ground from which no move is blocked.
struct CellClasses {
  /// Laid out like a table; empty if every class is 0.
  IdArray ids;
  std::vector<CellClass> classes{CellClass{}};
  std::vector<model::MoveSet> patterns{model::MoveSet{}};

  [[nodiscard]] bool all_plain() const { return classes.size() == 1; }
  /// The memory that these take.
  [[nodiscard]] double bytes() const;
};

/// False if classify() would find nothing but class 0.
bool needs_classes(const model::Rules& rules);

CellClasses classify(const Window& window, const Team& team, Meter& meter);

}  // namespace sojourn::exact
