#pragma once

#include <filesystem>

#include "sojourn/exact/law.hpp"
#include "sojourn/io/options.hpp"

namespace sojourn::output {

void write_raster(const std::filesystem::path& file, const model::RasterData& raster);

/// Throws InputError unless the model is a board with two axes.
void require_plane(const Walk& walk);

/// Writes each column as a GeoTIFF that is named after it and lies over the board's maps.
void write_rasters(const std::filesystem::path& folder, const Walk& walk, const CellTable& table,
                   const Notify& notify);

}  // namespace sojourn::output
