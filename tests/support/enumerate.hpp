#pragma once

#include <map>
#include <string>
#include <vector>

#include "sojourn/model/walk.hpp"

namespace sojourn::test {

struct Enumeration {
  /// S(0) to S(steps).
  std::vector<Rational> survival;
  /// The chance of each way of dying within the horizon.
  std::map<std::string, Rational> exits;
  /// The chance of being alive on each cell at the horizon.
  std::map<Cell, Rational> places;
};

/// Follows every path of a walk without a map, in fractions. It reads the rules from the spec
/// itself, and shares no code with the model but Formula::at().
Enumeration enumerate_paths(const WalkSpec& spec);

}  // namespace sojourn::test
