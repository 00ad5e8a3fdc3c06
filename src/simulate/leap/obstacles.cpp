#include "simulate/leap/obstacles.hpp"

#include <algorithm>

#include "core/resources.hpp"

namespace sojourn::simulate {

Obstacles::Obstacles(const model::Board& board, const Execution& execution)
    : board_(board), axes_(board.axes()) {
  const model::Terrain& terrain = board.terrain();
  const double bytes = terrain.has_map()
                           ? 2 * board.bounds().cells()
                           : static_cast<double>(terrain.marks().size() * 3 * sizeof(Node));
  require_memory(bytes, execution, "finding the distances to walls and traps",
                 "use the method plain");
  if (terrain.has_map()) {
    measure_map();
    return;
  }
  for (std::size_t axis = 0; axis < axes_; ++axis)
    periods_[axis] = board.wraps(axis) ? board.bounds()[axis].size() : 2 * model::unbounded;
  std::vector<model::Point> cells;
  cells.reserve(terrain.marks().size());
  for (const auto& [cell, type] : terrain.marks()) cells.push_back(cell);
  tree_.reserve(2 * cells.size());
  if (!cells.empty()) add_node(cells);
}

void Obstacles::measure_map() {
  constexpr int farthest = 65'535;
  const std::int64_t rows = board_.bounds()[0].size();
  columns_ = board_.bounds()[1].size();
  on_map_.reserve(static_cast<std::size_t>(rows * columns_));
  for (std::int64_t i = 0; i < rows * columns_; ++i)
    on_map_.push_back(
        board_.terrain().at({i / columns_, i % columns_}) == model::free_cell ? farthest : 0);
  const auto at = [&](std::int64_t row, std::int64_t column) -> int {
    const bool is_inside = row >= 0 && column >= 0 && column < columns_;
    return is_inside ? on_map_[static_cast<std::size_t>(row * columns_ + column)] : farthest;
  };
  // The chessboard distance transform: a pass from each end, over the neighbours that are done.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < columns_; ++column) {
        const int beside = std::min({at(row, column - 1), at(row - 1, column - 1),
                                     at(row - 1, column), at(row - 1, column + 1)});
        on_map_[static_cast<std::size_t>(row * columns_ + column)] =
            static_cast<std::uint16_t>(std::min(at(row, column), beside + 1));
      }
    }
    std::ranges::reverse(on_map_);
  }
}

void Obstacles::add_node(std::span<model::Point> cells) {
  model::Box box = model::Box::of(cells.front());
  for (const model::Point& cell : cells) box = box.including(cell);
  const std::size_t node = tree_.size();
  tree_.push_back({box});
  if (cells.size() == 1) return;
  const auto widest = static_cast<std::size_t>(
      std::ranges::max_element(box, {}, &model::Range::size) - box.begin());
  const std::size_t half = cells.size() / 2;
  std::ranges::nth_element(cells, cells.begin() + std::ssize(cells) / 2, {},
                           [&](const model::Point& cell) { return cell[widest]; });
  add_node(cells.first(half));
  tree_[node].second_child = tree_.size();
  add_node(cells.subspan(half));
}

std::int64_t Obstacles::search(std::size_t node, const model::Point& cell,
                               std::int64_t best) const {
  if (tree_.empty()) return best;
  if (tree_[node].second_child == 0) return std::min(best, distance_to(tree_[node], cell));
  std::array children{
      std::pair{distance_to(tree_[node + 1], cell), node + 1},
      std::pair{distance_to(tree_[tree_[node].second_child], cell), tree_[node].second_child}};
  if (children[1] < children[0]) std::swap(children[0], children[1]);
  for (const auto& [nearest, child] : children) {
    if (nearest < best) best = search(child, cell, best);
  }
  return best;
}

}  // namespace sojourn::simulate
