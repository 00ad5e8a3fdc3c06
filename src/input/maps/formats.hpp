// The map formats. Each parser throws InputError with the file and, for text, the line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "input/file_context.hpp"
#include "model/lattice/grid.hpp"
#include "sojourn/io/read.hpp"

namespace sojourn::input {

/// A header's number of rows or columns.
std::uint64_t parse_extent(std::string_view word, std::string_view what, std::size_t line,
                           const FileContext& context);

/// What the numbers of a grid mean. The first two make a map, and the others a raster.
enum class GridUse : std::uint8_t { walls, kills, resistances, chances, weights };

struct MapKeys : MapOptions {
  /// If not, an image with greys is refused.
  bool has_threshold = true;
};

class NumberGrid;
class PixelRule;

/// Throws an error that names the field at fault.
void check_options(const MapOptions& options);

Map parse_text_rows(std::span<const Line> rows, const MapOptions& options,
                    const FileContext& context);
Map parse_text_map(std::string_view text, const MapOptions& options, const FileContext& context);
Map parse_moving_ai(std::string_view text, const MapOptions& options, const FileContext& context);
model::Grid parse_pgm(std::string_view bytes, PixelRule& rule, const FileContext& context);
model::Grid parse_png(std::string_view bytes, PixelRule& rule, const FileContext& context);
void parse_csv_grid(std::string_view text, NumberGrid& grid, const FileContext& context);

bool is_moving_ai(std::string_view text);

/// `use` is GridUse::walls or kills.
Map map_from_raster(const Raster& raster, GridUse use, FileContext context);

/// These tell the format from the content.
Map parse_map(std::string bytes, const MapKeys& options, const FileContext& context);
Map parse_kill_map(std::string bytes, const FileContext& context);
Raster parse_raster(std::string bytes, GridUse use, const FileContext& context);
/// A file's bytes, unless they are more than any map could take.
std::string read_map_file(const std::filesystem::path& file, const FileContext& context);

}  // namespace sojourn::input
