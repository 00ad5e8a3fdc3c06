#pragma once

#include "core/curve_grid.hpp"
#include "core/meter.hpp"
#include "simulate/orders/sum.hpp"
#include "simulate/weighted/atlas.hpp"

namespace sojourn::simulate {

struct PopulationPlan {
  std::uint64_t size = 0;
  /// If so, the population is resampled as it goes, and its mean weight is one value. Otherwise
  /// each particle's weight is one.
  bool splits = false;
  CurveGrid grid;
};

/// Walks particles to the horizon on one stream, and tells the meter of its progress in values.
Sample walk_population(Atlas& atlas, const PopulationPlan& plan, Xoshiro random, Meter& meter);

}  // namespace sojourn::simulate
