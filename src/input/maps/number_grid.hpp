#pragma once

#include <cmath>
#include <span>

#include "input/maps/formats.hpp"

namespace sojourn::input {

/// Builds a map, a kill map or a raster from a grid of numbers, row by row.
class NumberGrid {
 public:
  NumberGrid(GridUse use, const FileContext& context)
      : use_(use), context_(context), footprint_{.name = context.name} {}

  [[nodiscard]] GridUse use() const { return use_; }
  [[nodiscard]] bool is_raster() const { return use_ != GridUse::walls && use_ != GridUse::kills; }
  /// Whether its numbers are at most 1.
  [[nodiscard]] bool holds_chances() const {
    return use_ == GridUse::kills || use_ == GridUse::chances;
  }

  /// Refuses a size that is past a limit.
  void reserve(std::uint64_t rows, std::uint64_t columns);
  void set_place(std::optional<model::Georeference> place) {
    footprint_.georeference = std::move(place);
  }
  /// NaN if it says that there is no data.
  [[nodiscard]] double value_of(std::string_view field, std::size_t line) const;
  void add_row(std::span<const double> values, std::size_t line);
  /// For a raster.
  void drop_last_column();

  /// For GridUse::walls and kills.
  Map map();
  /// For the others.
  Raster raster();

 private:
  model::CellType type_of(double value, std::size_t line);
  model::CellType type_for_kill(double kill);

  GridUse use_;
  const FileContext& context_;
  model::Footprint footprint_;
  std::size_t cells_ = 0;
  /// Of the values that a map takes as free.
  double least_ = HUGE_VAL;
  double most_ = 0;
  model::Grid grid_;
  std::vector<double> values_;
  std::vector<model::CellType> seen_;  // a hash table of the first kills met; 0 is an empty slot
};

}  // namespace sojourn::input
