// Grids of numbers, and where they lie on Earth.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/field_error.hpp"
#include "sojourn/core/rational.hpp"
#include "sojourn/model/raster.hpp"

namespace sojourn::model {

struct Georeference {
  enum class Units : std::uint8_t { unknown, lengths, degrees };

  /// The outer corner of the cell [0, 0], and what a step to the next column and to the next row
  /// adds to it. Each is x and y.
  std::array<double, 2> corner{};
  std::array<double, 2> per_column{};
  std::array<double, 2> per_row{};
  Units units = Units::unknown;
  /// The coordinate system's EPSG code, or 0 if it is not known.
  unsigned epsg = 0;
  /// The coordinate system as its file had it, to pass on: a GeoTIFF's three tags of keys, or the
  /// text of a .prj file.
  std::vector<std::uint16_t> keys{};
  std::vector<double> key_numbers{};
  std::string key_texts{};
  std::string well_known_text{};

  /// "cells of 30 x 30 from (500000, 4100000) in EPSG:32611"
  [[nodiscard]] std::string describe() const;
};

/// The shape and the place of a grid.
struct Footprint {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::optional<Georeference> georeference{};
};

struct RasterData : Footprint {
  /// Row by row, with NaN where there is no data.
  std::vector<double> values{};
  /// The file that it came from, for messages; otherwise empty.
  std::string name{};
  /// By cell: the few values that were typed as fractions, or with more digits than a double has.
  std::map<std::size_t, Rational> fractions{};

  /// The cell must have a finite value.
  [[nodiscard]] Rational exact(std::size_t cell) const {
    const auto typed = fractions.find(cell);
    return typed != fractions.end() ? typed->second : Rational(values[cell]);
  }

  /// "[3, 4]", or "[3, 4] of roads.tif".
  [[nodiscard]] std::string name_of(std::size_t index) const;
};

/// Checks that the grids of one model lie exactly over each other.
class Overlay {
 public:
  /// Throws an error that names this field and the earlier one that it differs from.
  void add(const Footprint& grid, const std::string& field);

  /// No rows if nothing was added.
  [[nodiscard]] const Footprint& footprint() const { return all_; }
  /// What a user should know if distances are counted in cells.
  [[nodiscard]] std::vector<FieldFault> notes_on_distances() const;

 private:
  Footprint all_;
  std::string shaped_by_;
  std::string placed_by_;
};

/// 1 - chance for the decimal that `chance` stands for, with at most 3 roundings. Subtracting the
/// double would magnify its rounding error: for 0.999999999999 by 1e12.
double decimal_complement(double chance);

}  // namespace sojourn::model
