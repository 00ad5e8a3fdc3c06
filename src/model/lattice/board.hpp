#pragma once

#include <string>
#include <vector>

#include "model/lattice/terrain.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::model {

struct Plane {
  Point normal{};
  std::int64_t min = 0;
  std::string name;
};

/// What becomes of a move's target.
struct Landing {
  enum Kind : std::uint8_t { lands, blocked, fatal };
  Kind kind = lands;
  /// Where it lands.
  CellType type = free_cell;
  /// If fatal, the edge crossed: 2a is the low side of axis a, 2a + 1 its high side, and the
  /// half-spaces follow.
  std::uint32_t edge = 0;
};

/// The lattice with its sides, half-spaces, walls and traps.
class Board {
 public:
  explicit Board(const WalkSpec& spec);

  /// Wraps and clamps the target in place, and says what a move to it does.
  Landing land(Point& target) const {
    const Landing landing = land_without_formulas(target);
    if (landing.kind != Landing::lands || !terrain_.has_regions()) return landing;
    const CellType type = terrain_.with_regions(target, landing.type);
    return {type == wall_cell ? Landing::blocked : Landing::lands, type};
  }

  /// The same as if no formula picked walls or traps.
  Landing land_without_formulas(Point& target) const {
    bool blocked = false;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const Range range = bounds_[axis];
      if (range.contains(target[axis])) continue;
      const std::size_t edge = 2 * axis + (target[axis] > range.high ? 1 : 0);
      switch (sides_[edge]) {
        case Side::wrap: target[axis] = range.wrap(target[axis]); break;
        case Side::clamp: target[axis] = std::clamp(target[axis], range.low, range.high); break;
        case Side::block: blocked = true; break;
        case Side::absorb: return fatal(edge);
      }
    }
    for (std::size_t i = 0; i < planes_.size(); ++i) {
      if (dot(planes_[i].normal, target) < planes_[i].min) return fatal(2 * axes_ + i);
    }
    const CellType type = blocked ? wall_cell : terrain_.without_regions(target);
    return {type == wall_cell ? Landing::blocked : Landing::lands, type};
  }

  [[nodiscard]] std::size_t axes() const { return axes_; }
  [[nodiscard]] const Box& bounds() const { return bounds_; }
  /// The bounds, tightened by the half-spaces. Every living walker is in this box.
  [[nodiscard]] const Box& hull() const { return hull_; }
  [[nodiscard]] Side low_side(std::size_t axis) const { return sides_[2 * axis]; }
  [[nodiscard]] Side high_side(std::size_t axis) const { return sides_[2 * axis + 1]; }
  [[nodiscard]] bool wraps(std::size_t axis) const { return low_side(axis) == Side::wrap; }
  [[nodiscard]] bool clamps(std::size_t axis) const {
    return low_side(axis) == Side::clamp || high_side(axis) == Side::clamp;
  }
  [[nodiscard]] const std::vector<Plane>& planes() const { return planes_; }
  /// That of its maps, if one has it.
  [[nodiscard]] const std::optional<Georeference>& georeference() const { return georeference_; }
  [[nodiscard]] const Terrain& terrain() const { return terrain_; }
  /// False only if no move is ever blocked.
  [[nodiscard]] bool may_block() const;
  /// The same, but false too for a map without walls, which it takes the time to read.
  [[nodiscard]] bool has_obstacles() const;

  void add_to(Digest& digest) const;

 private:
  static Landing fatal(std::size_t edge) {
    return {Landing::fatal, free_cell, static_cast<std::uint32_t>(edge)};
  }

  void set_axes(const WalkSpec& spec);
  void set_planes(const WalkSpec& spec);

  std::size_t axes_ = 0;
  Box bounds_{};
  Box hull_{};
  std::array<Side, 2 * limits::axes> sides_{};  // an unbounded side counts as absorbing
  std::vector<Plane> planes_;
  std::optional<Georeference> georeference_;
  Terrain terrain_;
};

}  // namespace sojourn::model
