// Checks that the solvers and the simulators agree on a board whose rules vary.
#pragma once

#include <map>
#include <string>

#include "sojourn/sojourn.hpp"

namespace sojourn::test {

struct Truth {
  double survival = 0;
  /// Within the horizon.
  std::map<std::string, double> exits{};
};

Truth solved(const Walk& walk);

/// The plain, the reference and the tableless simulator must be plausible, and each must give the
/// same counts on every kernel. It makes some ten comparisons that fail by chance once in 1e6.
void require_simulators_agree(const Walk& walk, const Truth& truth, std::uint64_t walkers);

}  // namespace sojourn::test
