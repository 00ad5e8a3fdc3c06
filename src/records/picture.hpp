#pragma once

#include <array>
#include <string>

#include "model/lattice/board.hpp"
#include "records/summary.hpp"

namespace sojourn::records {

/// The words of AxisSummary::sides.
std::array<std::string, 2> side_words(const model::Board& board, std::size_t axis);

/// Draws a two-dimensional board: all of it if it is a map or small, otherwise around `focus`.
Picture take_picture(const model::Board& board, const model::Box& focus, std::int64_t size);

/// Makes a landscape's targets show even where they are outnumbered.
void mark_targets(const model::Board& board, Picture& picture);

}  // namespace sojourn::records
