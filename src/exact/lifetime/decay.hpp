#pragma once

#include "exact/lifetime/system.hpp"
#include "sojourn/exact/lifetime.hpp"

namespace sojourn::exact {

/// Sets the decay rate, the hazard and the quasi-stationary distribution of a walk in which every
/// walker dies. `resolvent` is that of the whole system.
void find_decay(const System& system, Resolvent& resolvent, const SolverContext& context,
                Lifetime& lifetime);

}  // namespace sojourn::exact
