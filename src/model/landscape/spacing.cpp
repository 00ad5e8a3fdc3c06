#include "model/landscape/spacing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/geometry/formulas/vincenty_inverse.hpp>
#include <boost/geometry/srs/spheroid.hpp>
#include <charconv>
#include <cmath>
#include <numbers>

#include "core/gmp.hpp"
#include "core/rational_math.hpp"

namespace sojourn::model {
namespace {

/// Beyond that, files differ in the size of a cell, and libraries in a sine.
double to_nine_digits(double value) {
  const std::string text = fmt::format("{:.8e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Rational inverse_root(const Rational& square) {
  const mpq_class& value = RationalAccess::get(square);
  return lowest_terms(sqrt(mpz_class(value.get_num() * value.get_den()) << 400U), value.get_num()
                                                                                      << 200U);
}

/// Whether a raster that does not name its coordinate system has the coordinates of one in degrees.
bool may_be_degrees(const Footprint& footprint) {
  const Georeference& place = *footprint.georeference;
  const double bottom = place.corner[1] + place.per_row[1] * static_cast<double>(footprint.rows);
  const bool is_at_origin = place.corner[0] == 0 && std::abs(place.corner[1] * bottom) < 1e-9;
  return std::abs(place.per_column[0]) < 1 && std::abs(place.corner[0]) <= 360 &&
         std::max(std::abs(place.corner[1]), std::abs(bottom)) <= 90.001 && !is_at_origin;
}

}  // namespace

Spacing::Spacing(const Footprint& footprint, std::optional<Distances> distances) {
  const std::optional<Georeference>& place = footprint.georeference;
  if (!place && distances.value_or(Distances::cells) != Distances::cells)
    throw FieldError("distances", "no raster says where its cells lie");
  if (place && !distances) {
    if (!place->system && may_be_degrees(footprint))
      throw FieldError(
          "distances",
          fmt::format("is needed: the rasters have {} and no coordinate system, so they "
                      R"(may be in degrees; say distances = "degrees" or "plane")",
                      place->describe()));
    distances = place->system && place->system->ellipsoid ? Distances::degrees : Distances::plane;
  }
  if (distances == Distances::degrees) {
    measure_ellipsoid(footprint);
  } else {
    measure_plane(distances == Distances::plane ? *place : Georeference{{}, {1, 0}, {0, 1}});
  }
}

void Spacing::measure_plane(const Georeference& place) {
  const double width = std::hypot(place.per_column[0], place.per_column[1]);
  const double height = std::hypot(place.per_row[0], place.per_row[1]);
  const double skew = (place.per_column[0] / width * place.per_row[0] +
                       place.per_column[1] / width * place.per_row[1]) /
                      height;
  const bool is_skewed = std::abs(skew) > 1e-9;
  is_square_ = !is_skewed && std::abs(width / height - 1) < 1e-9;
  const Rational shorter = is_square_ ? 1 : to_nine_digits(std::min(width, height));
  const Rational across = is_square_ ? 1 : Rational(to_nine_digits(width)) / shorter;
  const Rational down = is_square_ ? 1 : Rational(to_nine_digits(height)) / shorter;
  const Rational cross = across * down * Rational(is_skewed ? 2 * to_nine_digits(skew) : 0);
  for (std::size_t move = 0; move < exact_.size(); ++move) {
    const Rational rows = static_cast<int>(move / 3) - 1;
    const Rational columns = static_cast<int>(move % 3) - 1;
    const Rational square =
        rows * rows * down * down + columns * columns * across * across + rows * columns * cross;
    if (move != 4 && square <= Rational()) throw FieldError("distances", "the cells have no area");
    if (move != 4)
      rows_[0].at(move) = to_ext_float(exact_.at(move) = inverse_root(square)).to_double();
  }
}

void Spacing::measure_ellipsoid(const Footprint& footprint) {
  const Georeference& place = *footprint.georeference;
  const Ellipsoid earth =
      place.system ? place.system->ellipsoid.value_or(Ellipsoid()) : Ellipsoid();
  const auto latitude = [&](std::int64_t row) {
    return (place.corner[1] + place.per_row[1] * (static_cast<double>(row) + 0.5)) *
           earth.radians_per_unit;
  };
  const double width = std::abs(place.per_column[0]) * earth.radians_per_unit;
  if (place.per_column[1] != 0 || place.per_row[0] != 0 || width > 2 ||
      std::max(std::abs(latitude(0)), std::abs(latitude(footprint.rows - 1))) >
          std::numbers::pi / 2 - 1e-9)
    throw FieldError(
        "distances",
        "in degrees, the rows must run from west to east, between the poles; project the "
        "rasters, as gdalwarp does");
  const boost::geometry::srs::spheroid<double> spheroid(earth.equatorial_radius,
                                                        earth.polar_radius);
  is_square_ = has_fractions_ = false;
  rows_.resize(static_cast<std::size_t>(footprint.rows));
  for (std::int64_t row = 0; row < footprint.rows; ++row) {
    for (std::size_t move = 0; move < 9; ++move) {
      const std::int64_t other = row + static_cast<std::int64_t>(move / 3) - 1;
      if (move == 4 || other < 0 || other == footprint.rows) continue;
      const double distance =
          boost::geometry::formula::vincenty_inverse<double, true, false>::apply(
              0.0, latitude(row), move % 3 == 1 ? 0.0 : width, latitude(other), spheroid)
              .distance;
      if (!(distance > 1e-3))
        throw FieldError("distances", "the cells are less than a millimetre apart");
      rows_[static_cast<std::size_t>(row)].at(move) = to_nine_digits(1e-3 / distance);
    }
  }
}

Rational Spacing::exact(std::int64_t row, const Point& delta) const {
  return has_fractions_ ? exact_.at(static_cast<std::size_t>(3 * delta[0] + delta[1] + 4))
                        : Rational(nearness(row, delta));
}

void Spacing::add_to(Digest& digest) const {
  for (std::size_t row = 0; !is_square_ && row < rows_.size(); ++row) {
    for (const double nearness : rows_[row]) digest.add_any(nearness);
  }
}

}  // namespace sojourn::model
