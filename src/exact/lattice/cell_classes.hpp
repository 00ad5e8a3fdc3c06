#pragma once

#include <cstdint>
#include <vector>

#include "core/id_array.hpp"
#include "core/progress.hpp"
#include "core/thread_pool.hpp"
#include "exact/lattice/window.hpp"

namespace sojourn::exact {

/// Cells that a step treats alike.
struct CellClass {
  /// A cell outside a half-space counts as a wall here: no walker stands on either.
  model::CellType type = model::free_cell;
  /// The moves blocked from here, as an index into CellClasses::patterns.
  std::uint32_t pattern = 0;
};

/// The class of every place of a window. Class 0 is a free cell from which no move is blocked.
struct CellClasses {
  /// Laid out like a table; empty if every class is 0.
  IdArray ids;
  std::vector<CellClass> classes{CellClass{}};
  std::vector<model::MoveSet> patterns{model::MoveSet{}};

  [[nodiscard]] bool all_plain() const { return classes.size() == 1; }
  /// The memory that these take.
  [[nodiscard]] double bytes() const;
};

/// Whether a kill map has so many values that a class for each would cost more than a number for
/// each place. Its cells then count as free in the classes.
bool kills_by_place(const model::Lattice& rules);

/// False if classify() would find nothing but class 0.
bool needs_classes(const model::Lattice& rules);

CellClasses classify(const Window& window, const ThreadPool& pool, Progress& progress);

}  // namespace sojourn::exact
