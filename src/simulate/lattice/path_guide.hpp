// The guide of a self-avoiding walk.
#pragma once

#include "model/lattice/lattice.hpp"
#include "simulate/lattice/guide_factor.hpp"

namespace sojourn::simulate {

/// A walk that avoids only its latest cells is a finite Markov chain, whose state is its latest
/// moves (Fisher and Sykes 1959; Pönitz and Tittmann 2000). Its chance of surviving is a guess at
/// that of the self-avoiding walk, and a bound on it: it steers clear of short loops and dead ends.
/// The memory is the longest whose chain has a size in proportion to the horizon.
class PathGuide {
 public:
  /// The state before the first move.
  static constexpr std::uint32_t start = 0;

  explicit PathGuide(const model::Lattice& rules);

  /// The move must have a positive ratio.
  [[nodiscard]] std::uint32_t next(std::uint32_t state, std::size_t move) const {
    return next_[state * pitch_ + move];
  }
  /// Its readings are the states. It refers to the guide.
  [[nodiscard]] GuideFactor factor() const;

 private:
  /// Adds a table, from each state's chance of surviving.
  void tabulate(std::vector<double> values);

  std::size_t pitch_;
  std::size_t periods_;
  std::vector<std::uint16_t> next_;
  /// For 0, 1, 2, 4, 8 and 16 steps left, and then by state.
  std::vector<float> ratios_;
  std::vector<double> log2_values_;
};

}  // namespace sojourn::simulate
