#pragma once

#include <functional>
#include <map>

#include "core/ext_float.hpp"

namespace sojourn::simulate {

/// A guess at the logarithm of survival, for some steps from a reading.
using Profile = std::function<double(double steps, std::int64_t reading)>;

/// Next to an edge, Brownian motion is a poor likeness of a walk that can leap over it. This gives
/// better values for the readings there: a few true steps, and the profile for the rest, joined to
/// the profile farther in. The walk has these chances by change of its reading, which lives from 0
/// to `last`. A `last` of model::unbounded is no edge.
std::map<std::int64_t, double> boundary_layers(const std::map<std::int64_t, ExtFloat>& changes,
                                               std::int64_t last, double steps,
                                               const Profile& profile);

}  // namespace sojourn::simulate
