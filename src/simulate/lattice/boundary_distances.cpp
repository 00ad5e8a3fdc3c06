#include "simulate/lattice/boundary_distances.hpp"

#include <limits>

namespace sojourn::simulate {
namespace {

using model::Point;
using model::Range;

/// Adds the distance that keeps normal . cell within `allowed`. False if there can be none.
bool add_distance(const StepTables& tables, const Point& normal, Range allowed,
                  std::array<std::size_t, 2> edges, std::vector<BoundaryDistance>& distances) {
  const model::Lattice& rules = tables.rules();
  const Range stride = rules.stride_along(normal);
  const Range reached =
      rules.start().box().along(normal).grown(stride, static_cast<std::int64_t>(rules.steps()));
  if (allowed.contains(reached)) return true;
  if (stride.magnitude() > 127 || edges[1] > 127) return false;  // both are kept in signed bytes

  const Range range = allowed.within(reached);
  const std::int64_t batch_reach = stride.magnitude() * static_cast<std::int64_t>(batch_rows);
  // The first reading outside the range must not look like one inside, modulo 256.
  const bool fits_byte = range.size() + stride.magnitude() <= 256;
  const bool batch_fits_byte = 2 * batch_reach + 1 + stride.magnitude() <= 256;
  if (!fits_byte && (!batch_fits_byte || range.size() > std::numeric_limits<std::int32_t>::max())) {
    return false;
  }
  BoundaryDistance distance{
      .normal = normal,
      .zero = range.low,
      .top = static_cast<std::int32_t>(range.size() - 1),
      .batch_reach = static_cast<std::int32_t>(batch_reach),
      .fits_byte = fits_byte,
      .edges = {static_cast<std::uint8_t>(edges[0]), static_cast<std::uint8_t>(edges[1])}};
  for (std::size_t symbol = 0; symbol < tables.moves().columns(); ++symbol) {
    const Point& delta = rules.moves()[tables.moves().move_of(symbol)].delta;
    distance.deltas[symbol] = static_cast<std::uint8_t>(model::dot(normal, delta));
  }
  distances.push_back(distance);
  return true;
}

}  // namespace

std::optional<std::vector<BoundaryDistance>> make_distances(const StepTables& tables) {
  const model::Lattice& rules = tables.rules();
  const model::Board& board = rules.board();
  if (board.may_block() || !board.terrain().empty()) return {};
  std::vector<BoundaryDistance> distances;
  for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
    if (board.wraps(axis)) continue;
    Point normal{};
    normal[axis] = 1;
    if (!add_distance(tables, normal, board.bounds()[axis], {2 * axis, 2 * axis + 1}, distances))
      return {};
  }
  std::size_t edge = 2 * rules.axes();
  for (const model::Plane& plane : board.planes()) {
    for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
      if (board.wraps(axis) && plane.normal[axis] != 0) return {};
    }
    // Steeper changes cannot fit a byte, and their sum over the horizon might overflow.
    if (rules.stride_along(plane.normal).magnitude() > 255) return {};
    if (!add_distance(tables, plane.normal, {plane.min, model::unbounded}, {edge, edge}, distances))
      return {};
    ++edge;
  }
  return distances;
}

}  // namespace sojourn::simulate
