#pragma once

#include "model/goal.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Walkers that follow the true law and count if they leave by the goal's exits: what is left where
/// no guide can be had. Without a horizon, Russian roulette ends long walks. It refers to the
/// model.
std::shared_ptr<WeightedWalk> unsteered_walk(const model::Model& model, const model::Goal& goal,
                                             const Execution& execution);

}  // namespace sojourn::simulate
