#pragma once

#include "exact/stepper.hpp"
#include "model/lattice/board_model.hpp"

namespace sojourn::exact {

/// For a board whose chances differ from cell to cell, and most of whose box walkers can reach. The
/// box must have fewer than 2^32 cells.
std::unique_ptr<Stepper> band_stepper(const model::BoardModel& model, Direction direction,
                                      const Execution& execution, double other_bytes);

}  // namespace sojourn::exact
