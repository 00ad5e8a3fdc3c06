// The lattice's fast path for the dynamic program: dense tables and a stencil.
#pragma once

#include "exact/lattice/window.hpp"

namespace sojourn::exact {

std::unique_ptr<IntegerStepper> stencil_stepper(const Window& window, const Execution& execution,
                                                double other_bytes);

/// About how many cells all the steps update.
double cell_updates(const Window& window);

/// Throws LimitError unless the least that a window needs fits.
void require_room(const Window& window, const Execution& execution);

}  // namespace sojourn::exact
