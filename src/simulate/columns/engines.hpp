// Plain walkers on boards whose rules differ from cell to cell. Each result refers to the model,
// which must have no memory.
#pragma once

#include "model/landscape/landscape_chain.hpp"
#include "model/lattice/lattice.hpp"
#include "simulate/columns/state_table.hpp"
#include "simulate/engine.hpp"

namespace sojourn::simulate {

Engine table_engine(StateTable table, Kernel kernel);

// These need no list of the states.
Engine column_engine(const model::Lattice& rules, const Execution& execution);
Engine column_engine(const model::LandscapeChain& rules, const Execution& execution);

}  // namespace sojourn::simulate
