#pragma once

#include "model/lattice/lattice.hpp"
#include "simulate/lattice/step_tables.hpp"

namespace sojourn::simulate {

/// A byte for each cell that a map or a list may make a wall or a trap. It is the trap's risk, at
/// most `always`, or one of the two codes above that.
struct TerrainTable {
  /// Above every variate: the terrain is asked at each step.
  static constexpr std::uint8_t always = variate_mask + 1;
  static constexpr std::uint8_t wall = 254;
  /// The table cannot tell.
  static constexpr std::uint8_t unknown = 255;

  TerrainTable(const model::Lattice& rules, const Execution& execution);

  [[nodiscard]] std::uint8_t code_of(model::CellType type) const { return by_type[type]; }

  std::vector<std::uint8_t> by_type;
  /// The code of a cell in `box` is codes[(multipliers . (cell - corner) mod 2^32) >> shift], and
  /// the last, which is 0, elsewhere. That is a plain table of the box if it is small or a map, and
  /// otherwise a hash filter. Empty if there is nothing to meet.
  std::vector<std::uint8_t> codes;
  model::Box box{};
  model::Point multipliers{};
  unsigned shift = 0;
};

}  // namespace sojourn::simulate
