#pragma once

#include <cstdint>
#include <vector>

#include "sojourn/exact/law.hpp"
#include "sojourn/io/options.hpp"

namespace sojourn {

/// A number for each cell of a box, with the last axis running fastest.
struct BoardArray {
  /// The cell of the first value.
  Cell origin{};
  std::vector<std::int64_t> shape{};
  std::vector<double> values{};
};

enum class ValueScale { linear, log10 };

/// One column of a table, in the shape of the board, or over all the states of a chain. A board of
/// more than 2^26 cells, without a map, is cut to the box of the table's cells.
///
/// NaN stands where there is no cell, and in a table by start where no walker can start. On the
/// linear scale, a value beyond a double's range is the least or the greatest double, with a note.
BoardArray to_array(const Walk& walk, const CellTable& table, std::size_t column,
                    ValueScale scale = ValueScale::linear, const Notify& notify = {});

}  // namespace sojourn
