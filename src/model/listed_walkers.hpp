// Walkers on a finite model, from a list of its states.
#pragma once

#include "model/alias_table.hpp"
#include "model/state_space.hpp"

namespace sojourn::model {

/// Throws LimitError unless they fit in memory with their alias tables.
StateSpace list_for_walkers(const Generator& model, Search search, const Execution& execution);

/// The chances of the states below StateSpace::starts().
std::vector<double> chances_of_starts(const StateSpace& states);

/// For Model::populations().
PopulationMaker listed_populations(const Generator& model, const Execution& execution);

}  // namespace sojourn::model
