// Walkers that ask the model for the transitions of each cell as they come to it. That is slow, but
// needs no table, and serves any board, with memory too. Each result refers to the model.
#pragma once

#include "model/lattice/board_model.hpp"
#include "simulate/engine.hpp"
#include "simulate/scalar_stepper.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// One of the transitions, by their chances.
const model::Transition<ExtFloat>& draw_transition(const model::Transitions<ExtFloat>& row,
                                                   std::uint64_t word);

Engine direct_engine(const model::BoardModel& model, const Execution& execution);
std::unique_ptr<ScalarStepper> direct_stepper(const model::BoardModel& model,
                                              const Execution& execution);
/// It has no guide: walkers only avoid the next death.
std::shared_ptr<WeightedWalk> direct_weighted_walk(const model::BoardModel& model);

}  // namespace sojourn::simulate
