#pragma once

#include <optional>

#include "exact/lifetime/system.hpp"
#include "model/lattice/tilt.hpp"

namespace sojourn::exact {

struct Bracket {
  ExtFloat lower;
  ExtFloat upper;

  [[nodiscard]] double width() const {
    return upper.is_zero() ? 0 : 1 - (lower / upper).to_double();
  }
};

/// The decay rate of the whole system, and 1 less it.
struct Decay {
  Bracket rate;
  Bracket hazard;
};

/// One class of states, with an estimate of its right Perron vector.
///
/// For any positive x, its Perron root lies between the least and the greatest of (Q x)[i] / x[i]
/// (Collatz and Wielandt), so the bounds hold whatever the iteration does. Inverse iteration,
/// shifted to the upper bound (Noda 1971), tightens them; periodic classes are no obstacle to it.
/// Near 1, the same is done for I - Q, whose ratios follow from each solution without a
/// subtraction.
class CommunicatingClass {
 public:
  using Vector = Resolvent::Vector;

  /// What the classes of a system have in common.
  struct Shared {
    const System& system;
    const SolverContext& context;
    /// That of the whole system. It serves a class that is all of it.
    Resolvent& resolvent;
    Components components{system.graph};
    Scaling scaling{components.owner, Vector(system.graph.size()), Vector(system.graph.size())};
  };

  CommunicatingClass(Shared& shared, State number);

  [[nodiscard]] const Bracket& rate() const { return rate_; }
  /// 1 less the rate, but for the errors of the solutions, which are within hazard_bound().
  [[nodiscard]] const Bracket& hazard() const { return hazard_; }
  [[nodiscard]] double hazard_bound() const { return hazard_bound_; }

  /// Under a drift the vector is close to an exponential, which iteration would reach only slowly.
  void try_tilt(const model::Tilt& tilt);
  /// Tightens the brackets until they are narrow, lie below a rival's, or the effort is spent.
  void refine(ExtFloat rivals_rate, ExtFloat rivals_hazard);
  void release();

  // These solve from the left, at the decay rate of the whole system, with a relative bound that
  // allows for all that is unknown of it. The bound may be above 1.

  /// Its left Perron vector, if it is the slowest class.
  Resolvent::Solution own_law(const Decay& decay);
  /// The same, given that all its states are left with the same chance.
  Resolvent::Solution law_under_constant_hazard();
  /// What an inflow adds up to in a faster class.
  Resolvent::Solution visits(Vector inflow, const Decay& decay);

 private:
  /// By state: the decay rate less the ratio of the present vector, and how far off that may be.
  struct Leaks {
    Vector values;
    Vector doubts;
    ExtFloat shift{1};
  };
  [[nodiscard]] Leaks leaks_at(const Decay& decay, bool is_slowest) const;
  Resolvent::Solution solve_with(const Leaks& leaks, Vector b);
  /// The leaks are 0, and the walk is cut where it returns to this state.
  Resolvent::Solution solve_pinned(Leaks leaks, State pin);

  /// Readies shift I - Q for solve(). The shift must be above every ratio of the present vector.
  void shift_to(ExtFloat shift);
  /// The same for 1 less a hazard that is below every ratio of I - Q.
  void shift_below_one(ExtFloat hazard);
  [[nodiscard]] bool knows_hazards() const { return !hazards_.empty(); }
  /// Applies the inverse of that.
  Vector solve(Vector b, SystemSide side);
  void use(Subsystem system);
  [[nodiscard]] Bracket measure(const Vector& x) const;
  void iterate();

  Shared& shared_;
  Subsystem system_;
  Vector x_;
  Bracket rate_;
  /// The ratios of I - Q for x, if they are known without a subtraction.
  Vector hazards_;
  Bracket hazard_{ExtFloat(), ExtFloat(1)};
  double hazard_bound_ = 0;

  /// What is factored: the system, and the hazard that it is shifted by unless that is another kind
  /// of shift.
  Subsystem shifted_;
  std::optional<ExtFloat> shift_;
  std::unique_ptr<EliminationOrder> own_order_;
  std::unique_ptr<Resolvent> own_resolvent_;
  Resolvent* resolvent_ = nullptr;
  double last_bound_ = 0;
};

}  // namespace sojourn::exact
