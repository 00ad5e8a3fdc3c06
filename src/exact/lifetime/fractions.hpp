#pragma once

#include "exact/lifetime/system.hpp"

namespace sojourn::exact {

struct LifetimeFractions {
  /// Only if it is at most about `rough_mean`.
  Rational mean;
  /// By exit.
  std::vector<Rational> exits;
};

LifetimeFractions find_fractions(const System& system, ExtFloat rough_mean,
                                 const Execution& execution);

}  // namespace sojourn::exact
