#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/digest.hpp"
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

  // A sweep asks these of one grid for each point, so their answers are kept. It must not change
  // afterwards.
  [[nodiscard]] bool has_walls() const;
  void add_to(Digest& digest) const;

  struct Findings {
    std::mutex mutex;
    std::optional<bool> has_walls;
    /// The last digest that it was added to, before and after.
    std::optional<std::pair<Digest, Digest>> digests;
  };
  std::unique_ptr<Findings> findings = std::make_unique<Findings>();
};

}  // namespace sojourn::model
