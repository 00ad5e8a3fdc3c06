#pragma once

#include <deque>

#include "simulate/columns/rule_table.hpp"
#include "simulate/columns/terrain_table.hpp"

namespace sojourn::simulate {

/// What all threads of a lattice's column engine share. Rules are indices into `tables`.
struct LatticeTables {
  /// A trap whose cells a formula picks.
  struct Trap {
    std::uint32_t exit;
    std::size_t where;
    /// Its chance, unless a rule gives it.
    double kill;
    std::optional<std::size_t> kill_rule{};
  };

  LatticeTables(const model::Lattice& lattice, const Execution& execution);

  const model::Lattice& rules;
  std::deque<RuleTable> tables;
  TerrainTable terrain;

  /// Unless the weights vary, this draws the symbols of the moves.
  std::optional<MoveTable> moves;
  /// Otherwise, a symbol is an index into this, or its size for staying. A move that was listed
  /// with several formulas counts once for each.
  std::vector<std::size_t> weights;
  /// By axis: the low and the high bytes of each symbol's displacement.
  std::vector<std::array<ByteTable, 2>> deltas;
  std::size_t symbols = 0;
  std::vector<std::size_t> walls;
  std::vector<Trap> traps;
  std::optional<std::size_t> kill_rule;
  double kill;
};

}  // namespace sojourn::simulate
