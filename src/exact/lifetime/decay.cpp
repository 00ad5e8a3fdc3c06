// The decay rate is the largest Perron root among the classes.

#include "exact/lifetime/decay.hpp"

#include <algorithm>
#include <cmath>

#include "exact/lifetime/quasi_stationary.hpp"
#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

model::Tilt tilt_against_drift(const model::Generator& model) {
  model::Tilt tilt;
  if (const model::Lattice* lattice = model.homogeneous_lattice()) {
    for (std::size_t axis = 0; axis < model.axes(); ++axis) {
      if (!lattice->board().wraps(axis)) tilt.terms.emplace_back().normal[axis] = 1;
    }
    tilt.cancel_drift(*lattice);
  }
  return tilt;
}

Probability capped(ExtFloat value) { return std::min(value, ExtFloat(1)).probability(); }

/// Takes the better of each bound: that from I - Q, or 1 less that of the rate.
DecayRate combine(const Bracket& hazard, double bound, const DecayRate& rate) {
  const auto complement = [](Probability value, double rounding) {
    return gap(ExtFloat(1), ExtFloat(value)) * ExtFloat(1 + rounding);
  };
  const ExtFloat lower =
      std::max(hazard.lower * ExtFloat(std::max(0.0, 1 - bound)), complement(rate.upper, -0x1p-52));
  const ExtFloat upper =
      std::min(hazard.upper * ExtFloat(1 + 2 * bound), complement(rate.lower, 0x1p-52));
  const bool is_narrower =
      gap(hazard.upper, hazard.lower) < gap(ExtFloat(rate.upper), ExtFloat(rate.lower));
  const ExtFloat value =
      is_narrower ? (hazard.lower + hazard.upper) * ExtFloat(0.5) : complement(rate.value, 0);
  return {capped(std::min(std::max(value, lower), upper)), capped(lower), capped(upper)};
}

}  // namespace

void find_decay(const System& system, Resolvent& resolvent, const SolverContext& context,
                Lifetime& lifetime) {
  const model::Generator& model = system.states.model();
  const model::Tilt tilt = tilt_against_drift(model);
  CommunicatingClass::Shared shared{system, context, resolvent};
  Classes classes(shared.components.size());
  Bracket rate;
  Bracket hazard{ExtFloat(1), ExtFloat(1)};
  double hazard_bound = 0;
  for (State number = 0; number < classes.size(); ++number) {
    if (shared.components.members(number).front() >= system.reachable) continue;
    CommunicatingClass& one =
        *(classes[number] = std::make_unique<CommunicatingClass>(shared, number));
    if (!tilt.terms.empty()) one.try_tilt(tilt);
    one.refine(rate.lower, hazard.upper);
    if (classes.size() > 1) one.release();
    rate = {std::max(rate.lower, one.rate().lower), std::max(rate.upper, one.rate().upper)};
    hazard = {std::min(hazard.lower, one.hazard().lower),
              std::min(hazard.upper, one.hazard().upper)};
    hazard_bound = std::max(hazard_bound, one.hazard_bound());
  }
  const double rounding = rounding_bound(model.most_moves_met(1) + model.roundings() + 4);
  lifetime.decay_rate = {capped((rate.lower + rate.upper) * ExtFloat(0.5)),
                         capped(rate.lower * ExtFloat(1 - rounding)),
                         capped(rate.upper * ExtFloat(1 + rounding))};
  lifetime.hazard = combine(hazard, hazard_bound, lifetime.decay_rate);
  if (!rate.upper.is_zero()) find_quasi_stationary(system, shared.components, classes, lifetime);
  resolvent.release();
}

}  // namespace sojourn::exact
