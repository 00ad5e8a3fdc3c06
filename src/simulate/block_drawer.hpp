#pragma once

#include "model/rules.hpp"
#include "simulate/orders/drawing.hpp"

namespace sojourn::simulate {

/// Walks blocks of plain walkers on the fastest engine that suits the walk. It refers to the rules.
Drawer block_drawer(const model::Rules& rules, std::uint64_t seed, const Series& series,
                    const Execution& execution);

/// A guess at the time for a plain walker that lives to the horizon.
double nanoseconds_per_walker(const model::Rules& rules);

}  // namespace sojourn::simulate
