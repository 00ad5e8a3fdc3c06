#pragma once

#include "model/generator.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::exact {

/// Throws InputError if the board is unbounded and walkers can get very far on it. No rule tells
/// whether formulas confine a walker, so this looks for a way out, always from the farthest cell
/// that it knows. That is quick even where listing all cells would fill the memory.
void require_confined(const model::Generator& model, const Execution& execution);

}  // namespace sojourn::exact
