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

  /// By move, if the weights vary. Otherwise the running sums of the chances, but for the last.
  std::vector<std::vector<std::size_t>> weights;
  std::vector<double> sums;
  /// By axis and move. After the last move comes staying.
  std::vector<std::vector<double>> deltas;
  std::vector<std::size_t> walls;
  std::vector<Trap> traps;
  std::optional<std::size_t> kill_rule;
  double kill;
};

}  // namespace sojourn::simulate
