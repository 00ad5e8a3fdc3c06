#include "input/maps/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/field_error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/files.hpp"
#include "input/maps/gis_raster.hpp"
#include "input/maps/ros.hpp"
#include "model/checks.hpp"

namespace sojourn::input {
namespace {

bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

bool is_netpbm(std::string_view bytes, std::string_view kinds) {
  return bytes.size() > 2 && bytes[0] == 'P' && kinds.find(bytes[1]) != std::string_view::npos &&
         (is_blank(bytes[2]) || bytes[2] == '#');
}

void refuse_other_formats(std::string_view bytes, const FileContext& context) {
  constexpr std::array<std::array<std::string_view, 2>, 10> known{{
      {"\xFF\xD8\xFF", "a JPEG image; save it as PNG"},
      {"GIF8", "a GIF image; save it as PNG"},

      {"PK\3\4", "a spreadsheet or a ZIP archive; save the grid as CSV"},
      {"\x1F\x8B", "compressed with gzip twice; unpack it first"},
      {"CDF\1", "netCDF, which is not read; gdal_translate makes a GeoTIFF of it"},
      {"CDF\2", "netCDF, which is not read; gdal_translate makes a GeoTIFF of it"},
      {"\x89HDF", "HDF or netCDF, which is not read; gdal_translate makes a GeoTIFF of it"},
      {"EHFA_HEADER_TAG",
       "an Erdas image, which is not read; gdal_translate makes a GeoTIFF of it"},
      {"SQLite format 3", "a GeoPackage, which is not read; gdal_translate makes a GeoTIFF of it"},
      {"\x93NUMPY", "a NumPy array; write it with numpy.savetxt"},
  }};
  for (const auto& [signature, advice] : known) {
    if (bytes.starts_with(signature)) context.fail(0, fmt::format("this file is {}", advice));
  }
  if (is_netpbm(bytes, "1346"))
    context.fail(0, "this is a PBM or PPM image; save it as PGM or PNG");
}

/// Whether text without a header or a legend is a grid of numbers, not of characters.
bool is_number_grid(std::string_view text) {
  const std::string_view first = trim(Lines(trim(text), 1).peek().text);
  const bool default_tiles = first.find_first_not_of(".#SX") == std::string_view::npos;
  return !default_tiles && std::any_of(text.begin(), text.end(),
                                       [](char c) { return is_digit(c) || c == ',' || c == ';'; });
}

/// From a GeoTIFF, an ESRI grid or CSV.
NumberGrid parse_numbers(std::string bytes, GridUse use, const FileContext& context) {
  NumberGrid grid(use, context);
  if (is_png(bytes) || is_netpbm(bytes, "25"))
    context.fail(
        0, fmt::format("this is an image, but {} is a GeoTIFF, ESRI ASCII or CSV grid of numbers",
                       use == GridUse::kills ? "a kill map" : "a raster"));
  refuse_other_formats(bytes, context);
  if (!is_tiff(bytes)) bytes = decode_text(std::move(bytes), context.name);
  (is_tiff(bytes) || is_esri(bytes) ? read_gis_raster : parse_csv_grid)(bytes, grid, context);
  return grid;
}

/// Null if it is no PNG or PGM.
Map parse_image(const std::string& bytes, PixelRule&& rule, const FileContext& context) {
  if (!is_png(bytes) && !is_netpbm(trim(bytes), "25")) return nullptr;
  model::Grid grid = (is_png(bytes) ? parse_png : parse_pgm)(bytes, rule, context);
  rule.refuse_doubts(context);
  grid.name = context.name;
  if (is_png(bytes)) grid.georeference = place_of_png(bytes, context);
  return std::make_shared<const model::Grid>(std::move(grid));
}

Map load_ros_image(std::string_view yaml, const MapKeys& options, FileContext context) {
  const RosMap ros = parse_ros_map(yaml, context);
  const auto image = context.companion ? context.companion(ros.image) : std::nullopt;
  if (!image) context.fail(0, fmt::format("its image {} is not beside it", quote(ros.image)));
  context.name = printable(image->string());
  context.companion = nullptr;
  if (Map map =
          parse_image(read_map_file(*image, context), PixelRule(options, ros.occupancy), context))
    return map;
  context.fail(0, "the image of a ROS map must be a PGM or a PNG");
}

}  // namespace

std::uint64_t parse_extent(std::string_view word, std::string_view what, std::size_t line,
                           const FileContext& context) {
  std::uint64_t extent = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), extent);
  if (error == std::errc::result_out_of_range) {
    throw LimitError(context.at(
        line, fmt::format("{} {} is past the limit of 2^28 cells for a map", what, abridge(word))));
  }
  const std::string_view rest = word.substr(static_cast<std::size_t>(end - word.data()));
  const bool whole =
      rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == rest.npos);
  if (extent == 0 || !whole) {
    context.fail(line,
                 fmt::format("{} must be a whole number from 1 up, not {}", what, quote(word)));
  }
  return extent;
}

void check_options(const MapOptions& options) {
  if (!(options.threshold >= 0 && options.threshold <= 1)) {
    throw FieldError("threshold", fmt::format("{} is not from 0 to 1", options.threshold));
  }
  if (options.transparent == Tile::start) throw FieldError("transparent", "it is free or wall");
  for (const auto& [character, meaning] : options.legend) {
    if (character.empty() || utf8_length(character) != character.size()) {
      throw FieldError("legend", fmt::format("the key {} is not one character", quote(character)));
    }
    if (const auto* trap = std::get_if<TrapTile>(&meaning)) {
      const std::string field = "legend." + (character == "[" ? "" : printable(character));
      model::check_probability(trap->kill, field + ".kill");
      model::check_exit_name(trap->name, field + ".name");
    }
  }
}

Map parse_map(std::string bytes, const MapKeys& options, const FileContext& context) {
  const auto refuse_legend = [&](std::string_view format) {
    if (options.legend.empty()) return;
    context.fail(0, fmt::format("this is {}, but legend is for maps of characters", format));
  };
  const bool tiff = is_tiff(bytes);
  if (!tiff && !is_png(bytes) && !is_netpbm(bytes, "5")) {
    refuse_other_formats(bytes, context);
    bytes = decode_text(std::move(bytes), context.name);
  }
  if (Map map = parse_image(bytes, PixelRule(options), context)) {
    refuse_legend("an image");
    return map;
  }
  const bool ros = !tiff && is_ros_map(bytes);
  if (options.threshold != MapOptions{}.threshold)
    context.fail(0, ros ? "threshold is not for a ROS map, which has its own"
                        : "threshold is for PGM and PNG images, and this is neither");
  if (ros) {
    refuse_legend("a ROS map");
    return load_ros_image(bytes, options, context);
  }
  if (options.transparent) context.fail(0, "transparent is for PNG images, and this is none");
  if (!tiff && is_moving_ai(bytes)) return parse_moving_ai(bytes, options, context);
  if (tiff || is_esri(bytes)) {
    refuse_legend(tiff ? "a TIFF" : "an ESRI grid");
  } else if (!options.legend.empty() || !is_number_grid(bytes)) {
    return parse_text_map(bytes, options, context);
  }
  return parse_numbers(std::move(bytes), GridUse::walls, context).map();
}

Map map_from_raster(const Raster& raster, GridUse use, FileContext context) {
  if (!raster) throw InputError("the raster is null");
  context.name = raster->name.empty() ? "the array" : raster->name;
  NumberGrid grid(use, context);
  grid.reserve(static_cast<std::uint64_t>(raster->rows),
               static_cast<std::uint64_t>(raster->columns));
  grid.set_place(raster->georeference);
  for (auto row = raster->values.begin(); row != raster->values.end(); row += raster->columns)
    grid.add_row({row, row + raster->columns}, 0);
  return grid.map();
}

Map parse_kill_map(std::string bytes, const FileContext& context) {
  return parse_numbers(std::move(bytes), GridUse::kills, context).map();
}

Raster parse_raster(std::string bytes, GridUse use, const FileContext& context) {
  return parse_numbers(std::move(bytes), use, context).raster();
}

std::string read_map_file(const std::filesystem::path& file, const FileContext& context) {
  // The text of the largest map allowed, at a generous 32 bytes a cell.
  const std::uint64_t most = std::min(context.memory_limit / 2, 32 * limits::map_cells);
  return read_file(file, most, "the most that a map may take of the memory (--memory-limit)");
}

}  // namespace sojourn::input

namespace sojourn {

Map read_map(const std::filesystem::path& file, const MapOptions& options,
             const ReadOptions& reading) {
  input::check_options(options);
  const auto context = input::FileContext::from(reading, file);
  return input::parse_map(input::read_map_file(file, context), {options}, context);
}

Map make_map(const Raster& raster, const Notify& notify) {
  return input::map_from_raster(raster, input::GridUse::walls,
                                input::FileContext::from({.notify = notify}));
}

Map make_kill_map(const Raster& raster) {
  return input::map_from_raster(raster, input::GridUse::kills, input::FileContext::from({}));
}

Raster read_raster(const std::filesystem::path& file, const ReadOptions& reading) {
  const auto context = input::FileContext::from(reading, file);
  return input::parse_raster(input::read_map_file(file, context), input::GridUse::weights, context);
}

Map read_kill_map(const std::filesystem::path& file, const ReadOptions& reading) {
  const auto context = input::FileContext::from(reading, file);
  return input::parse_kill_map(input::read_map_file(file, context), context);
}

}  // namespace sojourn
