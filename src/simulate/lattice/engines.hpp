// The lattice's fast paths. Each refers to what it was made from.
#pragma once

#include "simulate/engine.hpp"
#include "simulate/lattice/step_tables.hpp"
#include "simulate/scalar_stepper.hpp"

namespace sojourn::simulate {

std::unique_ptr<ScalarStepper> lattice_stepper(const model::Lattice& rules,
                                               const Execution& execution);

/// One walker at a time, by Lattice::attempt(). It defines the results that the others must match.
Engine scalar_engine(const StepTables& tables);

/// For walks with memory, on every kernel: one walker after another, each with the cells that it
/// has visited. It does not go by batches.
Engine memory_engine(const model::Lattice& rules, const Execution& execution);

/// One byte for each walker and edge, where nothing blocks, only edges kill and moves are short.
/// Empty if the walk is not of that kind. The kernel must not be the scalar one.
Engine byte_engine(const StepTables& tables, Kernel kernel);

/// 32 or 64 bits for each walker and axis: any walk. The kernel must not be the scalar one.
Engine word_engine(const StepTables& tables, const Execution& execution);

/// One table lookup for each step or pair of steps, on boards of moderate size. The table is made
/// once the other engine has taken enough steps to pay for it, and never for a walk that it does
/// not suit. The kernel must not be the scalar one.
Engine cell_engine(const StepTables& tables, Engine until_it_pays, const Execution& execution);

}  // namespace sojourn::simulate
