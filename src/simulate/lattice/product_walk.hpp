#pragma once

#include <memory>

#include "model/lattice/lattice.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Guided walkers that step on vectors, on a board of any size where only edges, `kill` and the
/// walker's own path can kill. The guide is the one from geometry, times a PathGuide for a
/// self-avoiding walk. Null if the walk is of another kind, or its chances span too much for single
/// precision; that depends on the model alone.
std::shared_ptr<WeightedWalk> product_walk(const model::Lattice& rules, const Execution& execution);

}  // namespace sojourn::simulate
