#pragma once

#include "model/generator.hpp"
#include "model/question.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::simulate {

/// Whether a search of at most so many states shows that no way leads from the start to the goal's
/// exits. It follows the transitions, and computes no chance.
bool is_out_of_reach(const model::Generator& model, const model::Question& question,
                     double most_states, const Execution& execution);

}  // namespace sojourn::simulate
