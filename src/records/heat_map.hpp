#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ext_float.hpp"
#include "model/geometry.hpp"
#include "sojourn/exact/law.hpp"

namespace sojourn::records {

/// By patch; nothing where there is no cell.
using Patches = std::vector<std::vector<std::optional<Probability>>>;

/// Patches as shades on a scale, a character each, so that a million of them can be stored.
struct Shading {
  static constexpr char no_cell = ' ';
  static constexpr char zero = '!';
  static constexpr char lightest = '#';
  static constexpr char darkest = '[';

  /// The most patches on a side in a report.
  static constexpr std::int64_t full_size = 1024;

  /// No rows if no patch is above 0.
  static Shading of(const Patches& patches, std::int64_t scale);

  /// The cells on a side of a patch.
  std::int64_t scale = 1;
  bool logarithmic = false;
  /// The values of the lightest and the darkest shade, or their logarithms to base 10.
  double low = 0;
  double high = 0;
  std::vector<std::string> rows{};
};

/// Values by cell, pooled into few enough patches to list. One axis makes a single row.
struct HeatMap {
  Cell first;
  Cell last;
  std::int64_t scale = 1;
  Patches rows;
  /// Finer patches than `rows`, for drawing, if there are any.
  std::optional<Shading> shading{};
};

/// The most patches on a side of a map's rows, and of its shading.
struct MapSize {
  std::int64_t listed = 0;
  std::int64_t shaded = 0;
};

/// Pools values over patches of the first two axes, and over all other axes.
class HeatMapBuilder {
 public:
  enum class Pool : bool { sum, mean };

  /// The box holds every cell that will be added.
  HeatMapBuilder(const model::Box& box, std::size_t axes, MapSize size);

  void add(const model::Point& cell, ExtFloat value);
  [[nodiscard]] HeatMap finish(Pool pool) const;

 private:
  struct Grid {
    [[nodiscard]] Patches pooled(Pool pool) const;

    std::int64_t scale;
    /// The sum and the count of each patch.
    std::vector<std::vector<std::pair<ExtFloat, double>>> patches;
  };

  bool is_line_;
  model::Range rows_;
  model::Range columns_;
  /// The one that is listed, then any finer one.
  std::vector<Grid> grids_;
};

/// For a report: the finite values of cells that have `axes` coordinates each.
HeatMap map_of(std::size_t axes, std::span<const std::int64_t> coordinates,
               const CellTable::Column& column, HeatMapBuilder::Pool pool);

}  // namespace sojourn::records
