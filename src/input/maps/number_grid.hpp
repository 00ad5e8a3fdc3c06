#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "input/maps/formats.hpp"

namespace sojourn::input {

/// Whether a value is the mark for a cell without data.
bool lacks_data(double value, double mark);

/// Builds a map, a kill map or a raster from the entries of a grid of numbers, row by row.
class NumberGrid {
 public:
  /// The usual mark for a cell without data, and the one that an ESRI header implies.
  static constexpr double usual_no_data = -9999;

  NumberGrid(GridUse use, const FileContext& context) : use_(use), context_(context) {}

  /// Whether its numbers are at most 1.
  [[nodiscard]] bool holds_chances() const {
    return use_ == GridUse::kills || use_ == GridUse::chances;
  }
  [[nodiscard]] GridUse use() const { return use_; }
  /// How to write a cell that is left out, for advice.
  [[nodiscard]] std::string_view blank() const {
    return is_raster() ? "NA for no data" : "0 or NA for walls";
  }

  /// Before the first entry.
  void begin(const model::Footprint& footprint, double no_data = usual_no_data);
  void add(std::string_view entry, std::size_t line);
  /// In place of those two.
  void take(model::RasterData raster);
  /// The same for a map or a kill map, which needs no copy.
  void add_all(const model::RasterData& raster);

  [[nodiscard]] std::size_t size() const { return grid_.cells.size() + raster_.values.size(); }
  /// For GridUse::walls and kills.
  Map map();
  /// For the others.
  Raster raster();

 private:
  [[nodiscard]] bool is_raster() const { return use_ != GridUse::walls && use_ != GridUse::kills; }
  /// False if a kill map cannot hold it.
  bool add(double value);
  model::CellType type_for_kill(double kill);

  GridUse use_;
  const FileContext& context_;
  double no_data_ = usual_no_data;
  /// Of the values that a map takes as free.
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
  bool all_whole_ = true;
  model::Grid grid_;
  model::RasterData raster_;
  std::vector<model::CellType> seen_;  // a hash table of the first kills met; 0 is an empty slot
};

}  // namespace sojourn::input
