#pragma once

#include <vector>

#include "model/formula/cell_rule.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::model {

struct WeightedMove {
  Point delta{};
  /// Positive; they sum to 1. Both are 0 if the walk's weights vary from cell to cell.
  Rational probability{};
  /// The same, rounded once.
  ExtFloat chance{};
  /// If the weights vary: those that were listed for this move, which add.
  std::vector<CellRule> weights{};
};

/// The distinct moves that may have a positive weight, in lexicographic order. Throws an error that
/// names the field at fault.
std::vector<WeightedMove> checked_moves(const WalkSpec& spec, std::size_t axes);

}  // namespace sojourn::model
