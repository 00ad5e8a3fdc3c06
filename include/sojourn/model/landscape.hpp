#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "sojourn/model/walk.hpp"

namespace sojourn {

/// One number for every cell, or a number for each.
using Layer = std::variant<Rational, Raster>;

/// A chance of dying in a step, on the cell where the step begins.
struct Mortality {
  Layer chance{};
  std::string name = "mortality";
};

/// A step that ends on one of these cells ends the walk.
struct Target {
  std::string name{};
  /// Or a raster that is not 0 on them.
  std::variant<std::vector<Cell>, Raster> cells{};
};

/// The neighbours of a cell: those beside it, or those on its diagonals too.
enum class Directions { four = 4, eight = 8 };

/// How far apart the centres of cells lie.
enum class Distances {
  /// 1, or the square root of 2 on a diagonal.
  cells,
  /// As the rasters' coordinates have them, in a plane.
  plane,
  /// Along the Earth's surface, for coordinates of longitude and latitude.
  degrees,
};

/// Movement over rasters. The fields follow the config's [landscape] table. At least one must hold
/// a raster, and all rasters must have one shape and one place on Earth.
struct LandscapeSpec {
  /// Positive. A cell without data is not part of the landscape.
  Layer resistance = Rational(1);
  std::vector<Mortality> mortality{};
  /// The chance of staying in a step.
  Layer fidelity{};
  Directions directions = Directions::eight;
  std::vector<Target> targets{};
  /// A cell is [row, column].
  std::variant<Cell, Center, Uniform, WeightedStart> start{};
  std::uint64_t steps = 0;
  /// By default, as the rasters' coordinate system says.
  std::optional<Distances> distances{};
};

/// A validated, immutable landscape. Whatever takes a Walk takes it.
class Landscape : public Walk {
 public:
  /// Throws InputError, naming the field and the cell at fault.
  explicit Landscape(const LandscapeSpec& spec);
};

}  // namespace sojourn
