// Seeded random formulas, and walks that have them.
#pragma once

#include <random>
#include <string>

#include "support/random_walks.hpp"

namespace sojourn::test {

/// It parses, but may have no value on some cells. With `huge`, numbers pass what doubles hold.
std::string random_formula(std::mt19937_64& random, std::size_t axes, int depth, bool huge);

/// random_walk() with some of formulas, clamping sides and a weighted start. It has no fault on any
/// cell.
WalkSpec random_varying_walk(std::uint64_t seed, const Variety& variety);

}  // namespace sojourn::test
