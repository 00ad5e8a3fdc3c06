#include "model/raster.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace sojourn {
namespace model {
namespace {

using Units = Georeference::Units;

double length(const std::array<double, 2>& step) { return std::hypot(step[0], step[1]); }

/// Files round their corners, so a hundredth of a cell counts as no difference.
bool coincide(const Georeference& one, const Georeference& other, const Footprint& shape) {
  if (one.epsg != 0 && other.epsg != 0 && one.epsg != other.epsg) return false;
  if (one.units != Units::unknown && other.units != Units::unknown && one.units != other.units)
    return false;
  const double slack = 0.01 * std::min(length(one.per_column), length(one.per_row));
  for (const std::size_t i : {0U, 1U}) {
    const double apart =
        std::abs(one.corner.at(i) - other.corner.at(i)) +
        std::abs(one.per_column.at(i) - other.per_column.at(i)) *
            static_cast<double>(shape.columns) +
        std::abs(one.per_row.at(i) - other.per_row.at(i)) * static_cast<double>(shape.rows);
    if (apart > slack) return false;
  }
  return true;
}

}  // namespace

std::string Georeference::describe() const {
  return fmt::format("cells of {:.9g} x {:.9g}{} from ({:.12g}, {:.12g}){}", length(per_column),
                     length(per_row), units == Units::degrees ? " degrees" : "", corner[0],
                     corner[1], epsg != 0 ? fmt::format(" in EPSG:{}", epsg) : "");
}

std::string RasterData::name_of(std::size_t index) const {
  const auto width = static_cast<std::size_t>(columns);
  return fmt::format("[{}, {}]{}{}", index / width, index % width, name.empty() ? "" : " of ",
                     name);
}

void Overlay::add(const Footprint& grid, const std::string& field) {
  if (all_.rows == 0) {
    all_ = {grid.rows, grid.columns};
    shaped_by_ = field;
  }
  if (grid.rows != all_.rows || grid.columns != all_.columns) {
    throw FieldError(field, fmt::format("this has {} rows and {} columns, but {} has {} and {}; "
                                        "all layers must have one shape",
                                        grid.rows, grid.columns, printable(shaped_by_), all_.rows,
                                        all_.columns));
  }
  if (!grid.georeference) return;
  if (all_.georeference && !coincide(*all_.georeference, *grid.georeference, all_)) {
    const bool flipped = (grid.georeference->per_row[1] > 0) != (all_.georeference->per_row[1] > 0);
    throw FieldError(field,
                     fmt::format("this {} {}: it has {}, against "
                                 "{}; resample one to the other, as gdalwarp does",
                                 flipped ? "has its rows in the opposite order (north and south) to"
                                         : "lies elsewhere on Earth than",
                                 printable(placed_by_), grid.georeference->describe(),
                                 all_.georeference->describe()));
  }
  const auto detail = [](const Georeference& place) {
    return std::tuple{place.epsg != 0, place.units != Units::unknown,
                      !place.well_known_text.empty()};
  };
  if (all_.georeference && detail(*grid.georeference) <= detail(*all_.georeference)) return;
  all_.georeference = grid.georeference;
  placed_by_ = field;
}

std::vector<FieldFault> Overlay::notes_on_distances() const {
  std::vector<FieldFault> notes;
  if (!all_.georeference) return notes;
  const Georeference& place = *all_.georeference;
  const double width = length(place.per_column);
  const double height = length(place.per_row);
  if (std::abs(width - height) > 1e-3 * width) {
    notes.push_back({placed_by_, fmt::format("the cells are {:.6g} wide and {:.6g} high, but "
                                             "distances are counted as if they were square",
                                             width, height)});
  }
  // An ESRI grid does not name its units.
  const bool seems_so = place.units == Units::unknown && width < 1 &&
                        std::abs(place.corner[0]) <= 360 && std::abs(place.corner[1]) <= 90;
  if (place.units == Units::degrees || seems_so) {
    notes.push_back({placed_by_, fmt::format("the cells {} in degrees, and so narrower away from "
                                             "the equator, but distances are counted as if they "
                                             "were square; project the rasters to mend that",
                                             seems_so ? "seem to be" : "are")});
  }
  return notes;
}

double decimal_complement(double chance) {
  if (chance <= 0.5 || chance == 1) return 1 - chance;
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), chance, std::chars_format::fixed).ptr;
  std::int64_t digits = 0;
  std::int64_t scale = 1;
  for (const char* digit = text.data() + 2; digit < end; ++digit) {  // after "0."
    digits = digits * 10 + (*digit - '0');
    scale *= 10;
  }
  return static_cast<double>(scale - digits) / static_cast<double>(scale);
}

}  // namespace model

const std::vector<double>& values_of(const Raster& raster) { return raster->values; }

Raster make_raster(std::int64_t rows, std::int64_t columns, std::vector<double> values) {
  if (rows < 1 || columns < 1 || std::ssize(values) / rows != columns ||
      std::ssize(values) % rows != 0)
    throw InputError(fmt::format("{} cannot fill a raster of {} rows and {} columns",
                                 counted(values.size(), "value"), rows, columns));
  if (values.size() > limits::map_cells)
    throw LimitError(
        fmt::format("{} x {} cells are past the limit of 2^28 for a raster", rows, columns));
  return std::make_shared<const model::RasterData>(
      model::RasterData{{rows, columns}, std::move(values)});
}

}  // namespace sojourn
