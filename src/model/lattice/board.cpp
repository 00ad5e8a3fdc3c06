#include "model/lattice/board.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/field_error.hpp"
#include "core/text.hpp"
#include "model/checks.hpp"

namespace sojourn::model {
namespace {

/// No walker gets farther from the origin than this.
constexpr std::int64_t farthest =
    limits::coordinate + (static_cast<std::int64_t>(limits::steps) + 1) * limits::move_component;

Range checked_range(const Axis& axis, const std::string& field) {
  for (const auto& end : {axis.low, axis.high}) {
    if (end && (*end < -limits::coordinate || *end > limits::coordinate)) {
      throw FieldLimitError(field, fmt::format("the coordinate {} is past the limit of 1e9 either "
                                               "way; an axis without end is written with inf",
                                               *end));
    }
  }
  const Range range{axis.low.value_or(-unbounded), axis.high.value_or(unbounded)};
  if (range.size() <= 0) {
    throw FieldError(field,
                     fmt::format("{} holds no cell; the low end comes first", format_range(range)));
  }
  return range;
}

void check_wrapping(const Axis& axis, std::size_t number) {
  const std::string field = element("boundary", number);
  if ((axis.low_side == Side::wrap) != (axis.high_side == Side::wrap)) {
    throw FieldError(field, fmt::format("axis {} must wrap at both sides or at neither", number));
  }
  if (axis.low_side == Side::wrap && (!axis.low || !axis.high)) {
    throw FieldError(field, fmt::format("axis {} has no end, so it cannot wrap", number));
  }
}

/// Narrows one axis of `box` to the values that the half-space leaves possible.
void narrow(Box& box, const Plane& plane, std::size_t axis) {
  if (plane.normal[axis] == 0) return;
  std::int64_t needed = plane.min;
  for (std::size_t other = 0; other < box.size(); ++other) {
    if (other == axis || plane.normal[other] == 0) continue;
    const std::int64_t best = plane.normal[other] > 0 ? box[other].high : box[other].low;
    if (std::abs(best) == unbounded) return;
    needed -= plane.normal[other] * best;
  }
  const std::int64_t factor = std::abs(plane.normal[axis]);
  const std::int64_t least = std::min(farthest, needed / factor + (needed % factor > 0 ? 1 : 0));
  if (least < -farthest) return;
  box[axis] = box[axis].within(plane.normal[axis] > 0 ? Range{least, unbounded}
                                                      : Range{-unbounded, -least});
}

}  // namespace

Board::Board(const WalkSpec& spec) {
  set_axes(spec);
  set_planes(spec);
  terrain_ = Terrain(spec, axes_, bounds_);
}

void Board::set_axes(const WalkSpec& spec) {
  const Map& any_map = spec.map ? spec.map : spec.kill_map;
  const std::vector<Axis> given =
      spec.axes.empty() && any_map ? box({any_map->rows, any_map->columns}) : spec.axes;
  check_axis_count(given.size(), "bounds");
  axes_ = given.size();
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    bounds_[axis] = checked_range(given[axis], element("bounds", axis));
    check_wrapping(given[axis], axis);
    sides_[2 * axis] = given[axis].low ? given[axis].low_side : Side::absorb;
    sides_[2 * axis + 1] = given[axis].high ? given[axis].high_side : Side::absorb;
  }

  for (const auto& [grid, field] : {std::pair{spec.map, "map"}, {spec.kill_map, "kill_map"}}) {
    if (grid && (axes_ != 2 || bounds_[0] != Range{0, grid->rows - 1} ||
                 bounds_[1] != Range{0, grid->columns - 1})) {
      throw FieldError(field, fmt::format("its {} rows and {} columns are not the board that size, "
                                          "bounds or the other map gives; a map needs no size",
                                          grid->rows, grid->columns));
    }
  }
  Overlay overlay;
  if (spec.map) overlay.add(*spec.map, "map");
  if (spec.kill_map) overlay.add(*spec.kill_map, "kill_map");
  if (spec.weighted_start && spec.weighted_start->map)
    overlay.add(*spec.weighted_start->map, "start.map");
  georeference_ = overlay.footprint().georeference;
}

void Board::set_planes(const WalkSpec& spec) {
  if (spec.halfspaces.size() > limits::halfspaces) {
    throw FieldLimitError("halfspaces", fmt::format("{} half-spaces are past the limit of {}",
                                                    spec.halfspaces.size(), limits::halfspaces));
  }
  for (const HalfSpace& half : spec.halfspaces) {
    const std::string field = element("halfspaces", planes_.size());
    const Point normal =
        checked_point(half.normal, axes_, limits::normal_component, field + ".normal");
    if (normal == Point{}) throw FieldError(field + ".normal", "the normal must not be all zero");
    if (half.min < -limits::halfspace_min || half.min > limits::halfspace_min) {
      throw FieldLimitError(field + ".min",
                            fmt::format("{} is past the limit of 1e17 either way", half.min));
    }
    check_exit_name(half.name, field + ".name");
    planes_.push_back({normal, half.min, half.name});
  }
  hull_ = bounds_;
  // One round can pass a bound along a chain of half-spaces by one axis.
  for (std::size_t round = 0; round <= axes_; ++round) {
    for (const Plane& plane : planes_) {
      for (std::size_t axis = 0; axis < axes_; ++axis) narrow(hull_, plane, axis);
    }
  }
}

bool Board::may_block() const {
  return terrain_.may_have_walls() || std::ranges::count(sides_, Side::block) > 0;
}

bool Board::has_obstacles() const {
  return std::ranges::count(sides_, Side::block) > 0 || terrain_.has_walls();
}

void Board::add_to(Digest& digest) const {
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    digest.add(bounds_[axis].low);
    digest.add(bounds_[axis].high);
    digest.add(static_cast<std::uint64_t>(low_side(axis)));
    digest.add(static_cast<std::uint64_t>(high_side(axis)));
  }
  for (const Plane& plane : planes_) {
    for (const std::int64_t component : plane.normal) digest.add(component);
    digest.add(plane.min);
  }
  terrain_.add_to(digest);
}

}  // namespace sojourn::model
