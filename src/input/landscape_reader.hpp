#pragma once

#include "input/map_reader.hpp"
#include "input/settings.hpp"

namespace sojourn::input {

/// The landscape that the [landscape] keys describe.
Walk read_landscape(const Settings& settings, MapReader& maps, Horizon horizon);

}  // namespace sojourn::input
