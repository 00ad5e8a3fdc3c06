// The transition matrix of a model on a board, stored by diagonals. With the cells of a box
// numbered in order, each move lies on one diagonal, so an entry needs no index.
#pragma once

#include "core/huge_pages.hpp"
#include "exact/row_kernels.hpp"
#include "exact/stepper.hpp"
#include "model/lattice/board_model.hpp"

namespace sojourn::exact {

/// The numbering of the cells, and the diagonals. A row gathers from the row plus an offset.
struct BandLayout {
  BandLayout(const model::BoardModel& rules, Direction direction);

  /// What a table and two vectors take for each cell.
  static double values_per_cell(const model::BoardModel& rules) {
    return static_cast<double>(rules.deltas().size()) + 3;
  }

  [[nodiscard]] std::ptrdiff_t index(const model::Point& cell) const {
    std::ptrdiff_t sum = 0;
    for (std::size_t axis = 0; axis < axes; ++axis)
      sum += (cell[axis] - box[axis].low) * strides[axis];
    return sum;
  }

  const model::BoardModel& model;
  std::size_t axes;
  bool backward;
  model::Box box;
  model::Point strides;
  /// The cells, rounded up to whole slices.
  std::ptrdiff_t rows;
  /// In ascending order.
  std::vector<std::ptrdiff_t> offsets;
};

/// Rounds up to a multiple of band_lanes.
inline std::ptrdiff_t in_whole_slices(std::ptrdiff_t rows) {
  return (rows + band_lanes - 1) / band_lanes * band_lanes;
}

/// For double and ExtFloat.
template <typename Number>
struct BandMatrix {
  /// An entry on no diagonal: from a move that wraps or is clamped.
  struct Entry {
    std::ptrdiff_t row;
    std::ptrdiff_t column;
    Number chance;
  };
  enum Visit : std::uint8_t { never, reached, left };

  /// It asks only for the transitions of cells that walkers can leave within the horizon, each
  /// once.
  BandMatrix(const BandLayout& layout, const ThreadPool& pool, const Execution& execution);

  /// Laid out as in BandStep.
  HugeTable<Number> diagonals;
  /// In the order of their rows.
  std::vector<Entry> others;
  /// A Visit for each cell.
  Table<std::uint8_t> visits;
  /// No entry is farther from the main diagonal. It is in whole slices.
  std::ptrdiff_t bandwidth = 0;
  std::size_t longest_row = 0;
  ExtFloat least_chance{1};
};

}  // namespace sojourn::exact
