#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/id_array.hpp"
#include "model/geometry.hpp"
#include "model/raster.hpp"
#include "sojourn/core/rational.hpp"

namespace sojourn::model {

/// What a cell is made of: free, a wall, or one of the kinds of trap numbered from first_trap.
using CellType = std::uint32_t;
inline constexpr CellType free_cell = 0;
inline constexpr CellType wall_cell = 1;
inline constexpr CellType first_trap = 2;

struct TrapKind {
  std::string name;
  Rational kill;
};

/// The content of a map or a kill map.
struct Grid : Footprint {
  /// Row by row. A trap's number less first_trap indexes `traps` in a map, `kills` in a kill map.
  IdArray cells{};
  std::vector<TrapKind> traps{};
  /// Each is positive, and stands for the shortest decimal that reads back as it.
  std::vector<double> kills{};
  /// The first two cells marked as the start: enough to tell one from many.
  std::vector<Point> starts{};
  /// For messages.
  std::string_view wall_name = "a wall";

  [[nodiscard]] CellType at(const Point& cell) const {
    return cells[static_cast<std::size_t>(cell[0] * columns + cell[1])];
  }
};

}  // namespace sojourn::model
