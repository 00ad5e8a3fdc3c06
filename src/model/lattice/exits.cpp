#include "model/lattice/exits.hpp"

#include <fmt/format.h>

#include <map>

namespace sojourn::model {

Exits::Exits(const WalkSpec& spec, const Board& board) {
  std::map<std::string, std::uint32_t, std::less<>> numbers;
  const auto number = [&](std::string_view name) {
    if (const auto known = numbers.find(name); known != numbers.end()) return known->second;
    names_.emplace_back(name);
    return numbers[names_.back()] = size() - 1;
  };

  for (std::size_t axis = 0; axis < board.axes(); ++axis) {
    const Range bounds = board.bounds()[axis];
    const bool low = board.low_side(axis) == Side::absorb && bounds.low != -unbounded;
    const bool high = board.high_side(axis) == Side::absorb && bounds.high != unbounded;
    edges_.push_back(low ? number(fmt::format("axis{}-low", axis)) : 0);
    edges_.push_back(high ? number(fmt::format("axis{}-high", axis)) : 0);
  }
  for (const Plane& plane : board.planes()) edges_.push_back(number(plane.name));
  for (CellType type = first_trap;
       type < std::min(board.terrain().types(), board.terrain().named_types() + 1); ++type) {
    traps_.push_back(number(board.terrain().trap_name(type)));
  }
  if (spec.trap_density != Rational()) random_trap_ = number("trap");
  if (spec.self_avoiding) revisit_ = number("revisit");
  if (spec.kill != Rational() || spec.kill_formula) number("kill");
  number("never");
}

}  // namespace sojourn::model
