// Rasters as GDAL reads them, with the files beside them.
#pragma once

#include "input/maps/number_grid.hpp"

namespace sojourn::input {

bool is_tiff(std::string_view bytes);
bool is_esri(std::string_view text);

/// A GeoTIFF's bytes, or the text of an ESRI ASCII grid.
void read_gis_raster(std::string_view bytes, NumberGrid& grid, const FileContext& context);

/// Where a world file puts a PNG image, if there is one.
std::optional<model::Georeference> place_of_png(std::string_view bytes, const FileContext& context);

}  // namespace sojourn::input
