#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace sojourn {

namespace model {
struct RasterData;
}

/// A two-dimensional grid of numbers, from make_raster() or read_raster(). Each number stands for
/// the shortest decimal that reads back as it, so 0.1 is 1/10.
using Raster = std::shared_ptr<const model::RasterData>;

/// The values run row by row, with NaN or -9999 where there is no data. Throws InputError unless
/// they fill the rows and columns.
Raster make_raster(std::int64_t rows, std::int64_t columns, std::vector<double> values);

/// In that order.
const std::vector<double>& values_of(const Raster& raster);

}  // namespace sojourn
