#pragma once

#include "model/lattice/lattice.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Particles that follow a ProductGuide, and step on vectors on a board of any size. Nothing if
/// there is no such guide, or if a self-avoiding walker is short of room.
std::optional<ParticleSampler> product_particles(const model::Lattice& rules,
                                                 const Execution& execution);

}  // namespace sojourn::simulate
