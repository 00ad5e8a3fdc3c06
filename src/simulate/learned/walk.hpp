#pragma once

#include "simulate/learned/guide.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Walkers that take the model's own transitions, drawn in proportion to their chance times the
/// guide's value at their targets. It refers to the model.
std::shared_ptr<WeightedWalk> learned_walk(const model::Model& model, const model::Goal& goal,
                                           std::shared_ptr<const LearnedGuide> guide);

}  // namespace sojourn::simulate
