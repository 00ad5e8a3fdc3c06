#pragma once

#include <array>
#include <vector>

#include "core/digest.hpp"
#include "model/geometry.hpp"
#include "model/raster.hpp"
#include "sojourn/model/landscape.hpp"

namespace sojourn::model {

/// How near the centres of a landscape's neighbouring cells are: 1 over their distance, in a unit
/// that makes it at most 1.
class Spacing {
 public:
  /// Throws an error that names `distances` if the footprint leaves them in doubt.
  Spacing(const Footprint& footprint, std::optional<Distances> distances);

  /// Whether all cells are squares of one size.
  [[nodiscard]] bool is_square() const { return is_square_; }
  /// Whether it differs from row to row, as on cells in degrees.
  [[nodiscard]] bool varies() const { return rows_.size() > 1; }
  [[nodiscard]] double nearness(std::int64_t row, const Point& delta) const {
    return rows_[varies() ? static_cast<std::size_t>(row) : 0]
                [static_cast<std::size_t>(3 * delta[0] + delta[1] + 4)];
  }
  /// The same, with a square root cut to 200 bits.
  [[nodiscard]] Rational exact(std::int64_t row, const Point& delta) const;
  /// Whether exact() is exact for the moves along the axes.
  [[nodiscard]] bool has_fractions() const { return has_fractions_; }
  void add_to(Digest& digest) const;

 private:
  void measure_plane(const Georeference& place);
  void measure_ellipsoid(const Footprint& footprint);

  bool is_square_ = true;
  bool has_fractions_ = true;
  /// Each has the nine moves in reading order.
  std::vector<std::array<double, 9>> rows_{1};
  std::array<Rational, 9> exact_{};
};

}  // namespace sojourn::model
