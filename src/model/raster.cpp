#include "model/raster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace sojourn {
namespace model {
namespace {

double length(const std::array<double, 2>& step) { return std::hypot(step[0], step[1]); }

/// Files round their corners, so a hundredth of a cell counts as no difference.
bool coincide(const Georeference& one, const Georeference& other, const Footprint& shape) {
  const double slack = 0.01 * std::min(length(one.per_column), length(one.per_row));
  const bool converts =
      one.system && other.system && one.system->well_known_text != other.system->well_known_text;
  const auto rows = static_cast<double>(shape.rows);
  const auto columns = static_cast<double>(shape.columns);
  for (const auto& [down, across] : {std::pair{0.0, 0.0}, {0.0, columns}, {rows, 0.0}}) {
    const auto corner = [down = down, across = across](const Georeference& place) {
      return std::array{place.corner[0] + across * place.per_column[0] + down * place.per_row[0],
                        place.corner[1] + across * place.per_column[1] + down * place.per_row[1]};
    };
    const auto there = converts ? other.system->convert(other.system->well_known_text,
                                                        one.system->well_known_text, corner(other))
                                : corner(other);
    if (!there || !(length({(*there)[0] - corner(one)[0], (*there)[1] - corner(one)[1]}) <= slack))
      return false;
  }
  return true;
}

}  // namespace

std::string Georeference::describe() const {
  return fmt::format("cells of {:.9g} x {:.9g}{} from ({:.12g}, {:.12g}){}", length(per_column),
                     length(per_row), system && system->ellipsoid ? " degrees" : "", corner[0],
                     corner[1], system ? " in " + abridge(system->name) : "");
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
                     fmt::format("{} {} {}: it has {}, against "
                                 "{}; resample one to the other, as gdalwarp does",
                                 grid.name.empty() ? "this" : grid.name,
                                 flipped ? "has its rows in the opposite order (north and south) to"
                                         : "lies elsewhere on Earth than",
                                 printable(placed_by_), grid.georeference->describe(),
                                 all_.georeference->describe()));
  }
  if (all_.georeference && (all_.georeference->system || !grid.georeference->system)) return;
  all_.georeference = grid.georeference;
  placed_by_ = field;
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
  std::ranges::transform(values, values.begin(), model::without_mark);
  return std::make_shared<const model::RasterData>(
      model::RasterData{{rows, columns}, std::move(values)});
}

}  // namespace sojourn
