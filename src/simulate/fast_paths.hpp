// The one place that picks the lattice's fast paths over the general ones of sparse.hpp. Each
// result refers to the model.
#pragma once

#include "simulate/engine.hpp"
#include "simulate/scalar_stepper.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

Engine make_engine(const model::Model& model, const Execution& execution);
/// What that gives for a board whose rules vary, if it is too large for a table.
Engine tableless_engine(const model::BoardModel& model, const Execution& execution);

std::unique_ptr<ScalarStepper> make_scalar_stepper(const model::Model& model,
                                                   const Execution& execution,
                                                   bool within_horizon = true);

/// What steers a lattice's weighted walkers, if no guide is learned.
enum class Guidance : std::uint8_t {
  none,
  /// The guide from geometry, worked out for each walker's cell.
  by_cell,
  /// product_walk() where it suits, and otherwise the same.
  product_form,
};

/// With `guided` false, or where the model has no guide, walkers only avoid the next death.
std::shared_ptr<WeightedWalk> make_weighted_walk(const model::Model& model, Guidance guidance,
                                                 const Execution& execution);

}  // namespace sojourn::simulate
