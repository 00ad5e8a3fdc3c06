// Tables by place, laid out in the shape of the board.
#pragma once

#include <functional>
#include <span>

#include "model/generator.hpp"
#include "sojourn/output/array.hpp"

namespace sojourn::output {

/// The whole board if it has a map, at most `most_cells`, or not far more than the table. Otherwise
/// the box of the table's cells.
model::Box frame_of(const model::Generator& model, const CellTable& table, double most_cells);

/// Whether doubles can hold all its values.
bool fits_doubles(const CellTable::Column& column);

/// Passes the frame's values, as to_array() has them, a run along the last axis at a time.
void lay_out(const model::Generator& model, const model::Box& frame, const CellTable& table,
             const CellTable::Column& column, ValueScale scale,
             const std::function<void(std::span<double>)>& take);

}  // namespace sojourn::output
