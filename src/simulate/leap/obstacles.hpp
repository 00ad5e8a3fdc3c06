#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/lattice/board.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::simulate {

/// How far a cell is from the nearest wall or trap, along the axis on which they differ most.
class Obstacles {
 public:
  Obstacles(const model::Board& board, const Execution& execution);

  /// It is never too great. On a map it does not look across a side that wraps.
  [[nodiscard]] std::int64_t distance(const model::Point& cell) const {
    if (!on_map_.empty()) return on_map_[static_cast<std::size_t>(cell[0] * columns_ + cell[1])];
    return tree_.size() == 1 ? distance_to(tree_.front(), cell) : search(0, cell, model::unbounded);
  }

 private:
  /// Of a k-d tree. Its first child follows it, and a leaf is one cell.
  struct Node {
    model::Box box;
    std::size_t second_child = 0;
  };

  void measure_map();
  void add_node(std::span<model::Point> cells);
  [[nodiscard]] std::int64_t search(std::size_t node, const model::Point& cell,
                                    std::int64_t best) const;

  [[nodiscard]] std::int64_t distance_to(const Node& node, const model::Point& cell) const {
    std::int64_t greatest = 0;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const model::Range range = node.box[axis];
      const std::int64_t direct = std::max(range.low - cell[axis], cell[axis] - range.high);
      greatest = std::max(greatest, std::min(direct, periods_[axis] - (range.size() - 1) - direct));
    }
    return greatest;
  }

  const model::Board& board_;
  std::size_t axes_;
  /// Vast for an axis that does not wrap.
  model::Point periods_{};
  std::vector<Node> tree_;
  std::int64_t columns_ = 0;
  std::vector<std::uint16_t> on_map_;
};

}  // namespace sojourn::simulate
