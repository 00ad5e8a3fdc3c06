#pragma once

#include <deque>

#include "model/lattice/lattice.hpp"
#include "simulate/columns/rule_table.hpp"

namespace sojourn::simulate {

/// A lattice's rules in doubles, which all threads of its column engine share.
struct LatticeTables {
  /// A trap that has a formula. The rules are indices into `tables`.
  struct Trap {
    model::CellType type;
    std::optional<std::size_t> where{};
    std::optional<std::size_t> kill_rule{};
  };

  LatticeTables(const model::Lattice& lattice, const Execution& execution);

  const model::Lattice& rules;
  std::deque<RuleTable> tables;

  /// By move: its rule if the weights vary, and otherwise its chance. A move that was listed with
  /// several formulas counts once for each.
  std::vector<std::size_t> weights;
  std::vector<double> chances;
  /// By group of four axes and by move: 16 bits for each axis, which hold its displacement plus
  /// delta_bias. After the last move comes staying.
  std::vector<std::vector<std::uint64_t>> deltas;
  static constexpr std::int64_t delta_bias = 1 << 15;
  std::vector<std::size_t> walls;
  std::vector<Trap> traps;
  std::optional<std::size_t> kill_rule;
  double kill;
};

}  // namespace sojourn::simulate
