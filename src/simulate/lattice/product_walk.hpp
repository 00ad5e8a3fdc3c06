#pragma once

#include <memory>

#include "model/lattice/lattice.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Walkers that follow a ProductGuide, and step on vectors on a board of any size. Null where
/// another kind does better or there is no such guide; that depends on the model alone.
std::shared_ptr<WeightedWalk> product_walk(const model::Lattice& rules, const Execution& execution);

}  // namespace sojourn::simulate
