#pragma once

#include "core/id_array.hpp"
#include "core/meter.hpp"
#include "core/team.hpp"
#include "exact/window.hpp"

namespace sojourn::exact {

/// The ground of every place, laid out like a table. A place outside a half-space counts as a wall.
IdArray read_grounds(const Window& window, const Team& team, Meter& meter);

}  // namespace sojourn::exact
