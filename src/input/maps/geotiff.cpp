// GeoTIFF, with the tags in which GDAL keeps the mark for no data and a scale for the values.

#include <fmt/format.h>

#include <cmath>

#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/csv_reader.hpp"
#include "input/maps/number_grid.hpp"
#include "input/maps/tiff_file.hpp"

namespace sojourn::input {
namespace {

using model::Georeference;

constexpr double no_data = std::numeric_limits<double>::quiet_NaN();

/// Keeps libgeotiff from printing.
void quietly(GTIF* /*keys*/, int /*level*/, const char* /*format*/, ...) {}

std::optional<Georeference> read_place(const TiffFile& file, const model::Footprint& shape) {
  const GeoTiffLibrary& library = GeoTiffLibrary::get();

  const std::unique_ptr<GTIF, void (*)(GTIF*)> keys(
      library.GTIFNewEx(file.handle(), quietly, nullptr), library.GTIFFree);
  if (!keys) return std::nullopt;
  const auto key = [&](geokey_t name) {
    unsigned short value = 0;
    library.GTIFKeyGetSHORT(keys.get(), name, &value, 0, 1);
    return value;
  };
  // The tags may place a cell's middle instead of its corner.
  const double first = key(GTRasterTypeGeoKey) == RasterPixelIsPoint ? -0.5 : 0;
  const auto columns = static_cast<double>(shape.columns);
  const auto rows = static_cast<double>(shape.rows);
  std::array<std::array<double, 2>, 3> corners{
      {{first, first}, {first + columns, first}, {first, first + rows}}};
  for (auto& [x, y] : corners) {
    if (library.GTIFImageToPCS(keys.get(), &x, &y) == 0) return std::nullopt;
  }
  const auto [corner, right, below] = corners;
  Georeference place{corner,
                     {(right[0] - corner[0]) / columns, (right[1] - corner[1]) / columns},
                     {(below[0] - corner[0]) / rows, (below[1] - corner[1]) / rows}};
  place.keys = file.list<std::uint16_t>(TIFFTAG_GEOKEYDIRECTORY);
  place.key_numbers = file.list<double>(TIFFTAG_GEODOUBLEPARAMS);
  place.key_texts = file.text(TIFFTAG_GEOASCIIPARAMS);
  const unsigned kind = key(GTModelTypeGeoKey);
  if (kind != ModelTypeGeographic && kind != ModelTypeProjected) return place;
  const bool degrees = kind == ModelTypeGeographic;
  place.units = degrees ? Georeference::Units::degrees : Georeference::Units::lengths;
  const unsigned code = key(degrees ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey);
  place.epsg = code == KvUserDefined ? 0 : code;
  return place;
}

/// The mark as the samples hold it; NaN if there is none.
double read_mark(const TiffFile& file, const FileContext& context) {
  const std::string text = file.text(TIFFTAG_GDAL_NODATA);
  const std::optional<double> mark = parse_entry(trim(text));
  if (!mark) context.fail(0, fmt::format("its no-data value, {}, is not a number", quote(text)));
  const bool single = file.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP &&
                      file.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == 32;
  return single && std::abs(*mark) < 1e30 ? double{static_cast<float>(*mark)} : *mark;
}

/// Whole numbers often stand for scale * number + offset.
void unscale(const std::string& metadata, std::vector<double>& values, const FileContext& context) {
  const auto item = [&](std::string_view role, double usual) {
    const std::size_t at = metadata.find(fmt::format("role=\"{}\"", role));
    if (at == std::string::npos) return usual;
    const std::size_t first = metadata.find('>', at) + 1;
    const auto value =
        parse_entry(std::string_view(metadata).substr(first, metadata.find('<', first) - first));
    if (!value || !std::isfinite(*value))
      context.fail(0, fmt::format("its {} is not a number", role));
    return *value;
  };
  const double scale = item("scale", 1);
  const double offset = item("offset", 0);
  if (scale == 1 && offset == 0) return;
  context.note(0, fmt::format("as the file asks, its numbers are multiplied by {}, and {} is added",
                              scale, offset));
  // Dividing by 10 keeps 3 at the decimal 0.3, which multiplying by 0.1 does not.
  const double divisor = std::round(1 / scale);
  for (double& value : values)
    value = (1 / divisor == scale ? value / divisor : value * scale) + offset;
}

}  // namespace

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::string_view first = bytes.substr(0, 4);
  return first == "II*\0"sv || first == "MM\0*"sv || first == "II+\0"sv || first == "MM\0+"sv;
}

model::RasterData parse_geotiff(std::string_view bytes, const FileContext& context) {
  TiffFile file(bytes, context);
  const auto shape = [&] {
    return std::pair{file.number<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                     file.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH)};
  };
  const auto first_shape = shape();
  model::RasterData raster{{first_shape.first, first_shape.second}};
  context.check_size(0, first_shape.first, first_shape.second);
  const auto bands = file.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  if (bands > (file.last_band_is_alpha() ? 2 : 1))
    context.fail(
        0,
        fmt::format("it has {} bands, and a layer is one; take it out, as with gdal_translate -b 1",
                    bands));
  const auto cells = static_cast<std::size_t>(raster.rows * raster.columns);
  require_memory(static_cast<double>(cells * sizeof(double) + bytes.size()),
                 {.memory_limit = context.memory_limit}, context.at(0, "the raster"),
                 "use a coarser one");
  raster.georeference = read_place(file, raster);
  raster.values.resize(cells);

  const double mark = read_mark(file, context);
  file.read_band(0, file.text(TIFFTAG_GDAL_NODATA).empty() ? 0 : no_data,
                 [&](std::size_t cell, std::span<const double> run) {
                   for (const double value : run)
                     raster.values[cell++] = lacks_data(value, mark) ? no_data : value;
                 });
  unscale(file.text(TIFFTAG_GDAL_METADATA), raster.values, context);
  const auto apply_mask = [&](std::size_t cell, std::span<const double> run) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (run[i] == 0) raster.values[cell + i] = no_data;
    }
  };
  if (bands == 2) file.read_band(1, 0, apply_mask);
  while (file.next_image()) {
    const auto kind = file.number<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    if ((kind & FILETYPE_REDUCEDIMAGE) != 0) continue;
    if ((kind & FILETYPE_MASK) == 0 || shape() != first_shape)
      context.fail(0, "it holds several images, and a layer is one; save that one alone");
    file.read_band(0, 0, apply_mask);
  }
  return raster;
}

}  // namespace sojourn::input
