#pragma once

#include "input/map_reader.hpp"
#include "input/settings.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::input {

/// The walk that the [walk] keys describe.
Walk read_walk(const Settings& settings, MapReader& maps, Horizon horizon = Horizon::needed);

// For landscapes too.
std::vector<Cell> read_cells(const Field& cells, std::string_view wanted);
std::variant<Cell, Center, Uniform, WeightedStart> read_start(const Field& start, MapReader& maps);

}  // namespace sojourn::input
