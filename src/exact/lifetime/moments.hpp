#pragma once

#include "exact/lifetime/system.hpp"
#include "sojourn/exact/lifetime.hpp"

namespace sojourn::exact {

/// The mean from each state, with the better of two bounds.
Resolvent::Solution find_means(const System& system, Resolvent& resolvent);

/// From the start, where every walker dies. The variance is left at 0 unless it is wanted.
LifetimeMoments find_moments(const System& system, Resolvent& resolvent,
                             const Resolvent::Solution& means, bool with_variance);

}  // namespace sojourn::exact
