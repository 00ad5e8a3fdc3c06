// Walkers on any finite model, from alias tables of the states that they can reach. Each result
// refers to the model.
#pragma once

#include "model/state_space.hpp"
#include "simulate/engine.hpp"
#include "simulate/scalar_stepper.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Throws LimitError unless their tables fit.
model::StateSpace states_for_tables(const model::Model& model, const Execution& execution,
                                    bool within_horizon = true);

Engine sparse_engine(model::StateSpace states, const Execution& execution);
std::unique_ptr<ScalarStepper> sparse_stepper(model::StateSpace states, const Execution& execution);
/// It has no guide: walkers only avoid the next death.
std::shared_ptr<WeightedWalk> sparse_weighted_walk(const model::StateSpace& states,
                                                   const Execution& execution);

}  // namespace sojourn::simulate
