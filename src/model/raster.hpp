// Grids of numbers, and where they lie on Earth.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "core/field_error.hpp"
#include "sojourn/core/rational.hpp"
#include "sojourn/model/raster.hpp"

namespace sojourn::model {

/// WGS 84 in degrees, unless a coordinate system says otherwise.
struct Ellipsoid {
  double equatorial_radius = 6'378'137;
  double polar_radius = 6'356'752.314245179;
  double radians_per_unit = std::numbers::pi / 180;
};

struct CoordinateSystem {
  std::string well_known_text;
  /// Such as "EPSG:32611".
  std::string name;
  /// Gives a point of one system in another, each as well-known text; nothing if it cannot.
  std::optional<std::array<double, 2>> (*convert)(const std::string& from, const std::string& to,
                                                  std::array<double, 2> point) = nullptr;
  /// Only if its coordinates are longitude and latitude.
  std::optional<Ellipsoid> ellipsoid{};
};

struct Georeference {
  /// The outer corner of the cell [0, 0], and what a step to the next column and to the next row
  /// adds to it. Each is x and y.
  std::array<double, 2> corner{};
  std::array<double, 2> per_column{};
  std::array<double, 2> per_row{};
  std::optional<CoordinateSystem> system{};

  /// "cells of 30 x 30 from (500000, 4100000) in EPSG:32611"
  [[nodiscard]] std::string describe() const;
};

/// The shape and the place of a grid.
struct Footprint {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::optional<Georeference> georeference{};
  /// The file that it came from, for messages; otherwise empty.
  std::string name{};
};

struct RasterData : Footprint {
  /// Row by row, with NaN where there is no data.
  std::vector<double> values{};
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

/// NaN for the usual marks of no data, which no layer can mean as numbers: -9999, and the ends of
/// the range of a float.
inline double without_mark(double value) {
  const bool is_mark = value == -9999 || (value < -1e30 && value > -HUGE_VAL) ||
                       (value > 3.4028e38 && value < 3.4029e38);
  return is_mark ? std::numeric_limits<double>::quiet_NaN() : value;
}

/// Checks that the grids of one model lie exactly over each other.
class Overlay {
 public:
  /// Throws an error that names this field and the earlier one that it differs from.
  void add(const Footprint& grid, const std::string& field);

  /// No rows if nothing was added.
  [[nodiscard]] const Footprint& footprint() const { return all_; }

 private:
  Footprint all_;
  std::string shaped_by_;
  std::string placed_by_;
};

/// 1 - chance for the decimal that `chance` stands for, with at most 3 roundings. Subtracting the
/// double would magnify its rounding error: for 0.999999999999 by 1e12.
double decimal_complement(double chance);

}  // namespace sojourn::model
