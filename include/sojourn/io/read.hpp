#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <variant>

#include "sojourn/io/options.hpp"
#include "sojourn/model/chain.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn {

/// The walk in a config file's [walk], [chain] or [landscape] table; without `steps`, its horizon
/// is 0. Throws InputError with the file, line and cause.
Walk read_walk(const std::filesystem::path& config, const Notify& notify = {});

/// What a character of a text map stands for, other than a trap.
enum class Tile { free, wall, start };

struct TrapTile {
  Rational kill = 1;
  std::string name = "trap";
};

struct MapOptions {
  /// For text maps: additions to, and replacements in, the default of . free, # wall, S start and
  /// X trap. A key is one character in UTF-8.
  std::map<std::string, std::variant<Tile, TrapTile>> legend{};
  /// For images: a pixel darker than this share of white is a wall.
  double threshold = 0.5;
  /// For images: what a transparent pixel is, free or wall. It is needed if others are free.
  std::optional<Tile> transparent{};
};

/// Reads plain text, MovingAI, PGM, PNG, ROS, GeoTIFF, ESRI ASCII or CSV, telling the format from
/// the content. Any file here may be gzipped.
Map read_map(const std::filesystem::path& file, const MapOptions& options = {},
             const ReadOptions& reading = {});

/// Reads a GeoTIFF, or an ESRI ASCII or CSV grid.
Raster read_raster(const std::filesystem::path& file, const ReadOptions& reading = {});

/// Reads one of those as kill probabilities. Cells without data are walls.
Map read_kill_map(const std::filesystem::path& file, const ReadOptions& reading = {});

/// As read_map() takes a grid of numbers: 0 and no data are walls, and all else is free.
Map make_map(const Raster& raster, const Notify& notify = {});

/// As read_kill_map() takes one.
Map make_kill_map(const Raster& raster);

/// Reads lines of from, to and perhaps a weight, a Pajek network, or any file that read_matrix()
/// does other than CSV. Without an orientation, the edges are directed unless the file says not.
Edges read_edges(const std::filesystem::path& file, std::optional<Orientation> orientation = {},
                 const ReadOptions& reading = {});

/// The columns of a table of edges, counted from 0.
struct EdgeColumns {
  std::size_t from = 0;
  std::size_t to = 1;
  std::optional<std::size_t> weight{};
  /// Where each edge says whether it is directed.
  std::optional<std::size_t> direction{};
  /// What the heading of the weights says of them.
  EdgeValues values = EdgeValues::weights;
};

/// Those that read_edges() would take in a table whose header and first rows are this CSV. Throws
/// InputError where they are in doubt.
EdgeColumns find_edge_columns(std::string_view csv, const ChainLayout& layout = {});

/// Reads CSV, Matrix Market, or PRISM's or Storm's transitions, by the rules of
/// edges_from_matrix().
Edges read_matrix(const std::filesystem::path& file,
                  const std::optional<std::string>& remainder = {},
                  const ReadOptions& reading = {});

}  // namespace sojourn
