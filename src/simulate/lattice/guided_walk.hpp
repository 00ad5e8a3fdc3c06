#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/lattice/visited_set.hpp"
#include "simulate/lattice/guide.hpp"
#include "simulate/random.hpp"

namespace sojourn::simulate {

/// A walker that stands for `weight` walkers of the true walk. A weight of 0 is a dead one.
struct Particle {
  model::Position position;
  ExtFloat weight;
  /// On axis 0.
  model::Range span;
  model::VisitedSet visited;
};

/// The law by which a particle's next move is drawn. Only as many entries as there are moves are
/// set.
struct Proposal {
  /// In proportion to each move's chance of being drawn, and their running sums.
  std::array<double, limits::moves> terms;
  std::array<double, limits::moves> sums;
  /// 0 if there is nothing to draw: every move is fatal, or every move is blocked.
  double total = 0;
  /// Whether it is the walk's own law, so that the weight stays exactly as it is.
  bool is_true_law = false;
  /// The chance of the moves that are not redrawn, if any is.
  std::optional<ExtFloat> open;
};

/// Where a move leads, and what it multiplies the weight by.
struct Arrival {
  model::Position position;
  ExtFloat factor;
};

/// Steps particles by a law that favours survival, and corrects their weights for it.
///
/// A move is drawn in proportion to its chance, the chance of living through it, and the guide's
/// guess at its target. The weight gains the first two over the chance of that draw, so the mean
/// weight after k steps is S(k), whatever the guide.
class GuidedWalk {
 public:
  GuidedWalk(const model::Lattice& rules, bool guided, const Execution& execution);

  [[nodiscard]] const model::Lattice& rules() const { return rules_; }
  [[nodiscard]] const Guide& guide() const { return guide_; }
  /// The most that one particle takes.
  [[nodiscard]] double bytes_per_particle() const;

  void begin(Particle& particle, Xoshiro& random) const;
  /// The particle must be alive. `stage` is that of the steps left after this one.
  void step(Particle& particle, std::size_t stage, Xoshiro& random) const;

  /// The parts of step(). The move is the number of sums that a uniform share of the total reaches;
  /// with a total of 0, no random number is taken and any move will do.
  void propose(const Particle& particle, std::size_t stage, Proposal& proposal) const;
  [[nodiscard]] Arrival follow(const Particle& particle, const Proposal& proposal,
                               std::size_t move) const;

 private:
  /// The chance of living through a step that ends here, apart from `kill`.
  [[nodiscard]] ExtFloat spare(const Particle& particle, const model::Position& end) const;
  [[nodiscard]] double span_ratio(const Particle& particle, std::int64_t end,
                                  std::size_t stage) const;
  [[nodiscard]] double caution(std::size_t stage) const;
  void propose_anywhere(const Particle& particle, std::size_t stage, Proposal& proposal) const;

  const model::Lattice& rules_;
  Guide guide_;
  model::VisitedSet::Packing packing_;
  /// The moves' chances, raised where they are too small to draw with doubles.
  std::vector<double> odds_;
  ExtFloat spare_of_kill_;
  ExtFloat spare_of_new_cell_;
  bool can_die_;
  /// Whether the guide alone tells which moves land, so that the board need not be asked.
  bool trusts_guide_;
};

}  // namespace sojourn::simulate
