#include "simulate/lattice/guide_factor.hpp"

#include <algorithm>
#include <cmath>

namespace sojourn::simulate {

double ratio_bits(const std::vector<float>& ratios) {
  float least = 1;
  float most = 1;
  for (const float ratio : ratios) {
    least = std::min(least, ratio > 0 ? ratio : 1);
    most = std::max(most, ratio);
  }
  return std::max(-std::ilogb(least), std::ilogb(most) + 1);
}

}  // namespace sojourn::simulate
