// Bounds on the mean of independent values that are not negative. Each holds for any number of
// values and under any rule for stopping, and fails with a chance of at most `risk`.
//
// A mean is ruled out if a gambler who bets against it grows rich. Were it the true one, their
// wealth would be a supermartingale, which by Ville's inequality seldom grows much.
#pragma once

#include "stats/moments.hpp"

namespace sojourn::stats {

/// What is known of every value before any is drawn.
struct ValueBound {
  enum class Kind : std::uint8_t { largest, root_mean_square, mean };

  Kind kind = Kind::largest;
  ExtFloat size{};
};

ExtFloat lower_bound_of_mean(const Moments& values, double risk);

/// It is at most the bound's size.
ExtFloat upper_bound_of_mean(const Moments& values, const ValueBound& bound, double risk);

}  // namespace sojourn::stats
