#pragma once

#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// A population for SmcRun that no guide steers. Its proposal has a type Walker, and
/// step(walker, weight, defensive share, random).
template <typename Proposal>
struct Particles {
  [[nodiscard]] ExtFloat weight(std::size_t i) const { return weights[i]; }
  static bool prepare(std::size_t /*before*/, std::size_t /*after*/) { return true; }

  std::uint64_t step(std::size_t stage, Xoshiro& random) {
    const double defensive = defensive_share(stage);
    std::uint64_t alive = 0;
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      if (weights[i].is_zero()) continue;
      proposal.step(walkers[i], weights[i], defensive, random);
      ++alive;
    }
    return alive;
  }

  void find_shares(std::size_t /*stage*/, std::span<double> shares) const {
    find_shares_of(weights, shares);
  }
  void reweigh(std::size_t i, double factor) { weights[i] = weights[i] * ExtFloat(factor); }
  void copy(std::size_t from, std::size_t to) {
    walkers[to] = walkers[from];
    weights[to] = weights[from];
  }

  Proposal& proposal;
  std::vector<typename Proposal::Walker> walkers;
  std::vector<ExtFloat> weights = std::vector(walkers.size(), ExtFloat(1));
};

}  // namespace sojourn::simulate
