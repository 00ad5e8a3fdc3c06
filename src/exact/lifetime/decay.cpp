// The decay rate is the largest Perron root among the classes.

#include "exact/lifetime/decay.hpp"

#include <algorithm>
#include <cmath>

#include "exact/cell_values.hpp"
#include "exact/lifetime/communicating_class.hpp"
#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

using Vector = Resolvent::Vector;
/// By their numbers; null for those that no walker from the start can reach.
using Classes = std::vector<std::unique_ptr<CommunicatingClass>>;

model::Tilt tilt_against_drift(const model::Model& model) {
  model::Tilt tilt;
  if (const model::Lattice* lattice = model.lattice()) {
    for (std::size_t axis = 0; axis < model.axes(); ++axis) {
      if (!lattice->board().wraps(axis)) tilt.terms.emplace_back().normal[axis] = 1;
    }
    tilt.cancel_drift(*lattice);
  }
  return tilt;
}

/// One round of inverse iteration, through the classes in the order that walkers pass them.
Vector iterate(Vector next, const Graph<ExtFloat>& graph, const Components& components,
               Classes& classes, bool exactly) {
  ExtFloat total;
  Vector local;
  for (State number = components.size(); number-- > 0;) {
    if (!classes[number]) continue;
    local.clear();
    for (const State state : components.members(number)) local.push_back(next[state]);
    local = classes[number]->solve(std::move(local), Hand::left, exactly);
    for (const State state : components.members(number)) {
      total += next[state] = local[components.position[state]];
      for (const auto& edge : graph[state]) {
        if (edge.target < graph.size() && components.owner[edge.target] != number)
          next[edge.target] += next[state] * edge.chance;
      }
    }
  }
  for (ExtFloat& value : next) value = value / total;
  return next;
}

/// From the start. With the shift just above the decay rate, a few rounds leave only the slowest
/// part.
Vector settle(const System& system, const Components& components, Classes& classes) {
  Vector now = system.start();
  const bool is_large = system.order.operations > 2e9;
  const int most_rounds = static_cast<int>(
      std::clamp(2e10 / static_cast<double>(system.order.stored + 1), 30.0, 300.0));
  double change = 1;
  for (int round = 0; round < most_rounds && change > 1e-14; ++round) {
    Vector next = iterate(now, system.graph, components, classes, !is_large);
    change = 0;
    for (std::size_t state = 0; state < now.size(); ++state)
      change = std::max(change, std::abs(next[state].to_double() - now[state].to_double()));
    now = std::move(next);
  }
  return is_large ? iterate(std::move(now), system.graph, components, classes, true) : now;
}

/// Only the slowest classes, and what they lead to, hold any of the limit.
CellValues collect_slowest(const System& system, const Components& components,
                           const Classes& classes, const Vector& settled,
                           const Lifetime& lifetime) {
  std::vector<bool> held(classes.size());
  CellCollector cells(system.states.model());
  for (State number = components.size(); number-- > 0;) {
    const CommunicatingClass* one = classes[number].get();
    const bool is_faster =
        one == nullptr ||
        one->rate().upper < ExtFloat(lifetime.decay_rate.lower) * ExtFloat(1 - 1e-12) ||
        ExtFloat(lifetime.hazard.upper) * ExtFloat(1.001) < one->hazard().lower;
    if (!held[number] && is_faster) continue;
    for (const State state : components.members(number)) {
      cells.add(system.states.point(state), settled[state]);
      for (const auto& edge : system.graph[state]) {
        if (edge.target < system.graph.size()) held[components.owner[edge.target]] = true;
      }
    }
  }
  return cells.finish();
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
  const model::Model& model = system.states.model();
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
  const double rounding = rounding_bound(model.most_moves(1) + model.roundings() + 4);
  lifetime.decay_rate = {capped((rate.lower + rate.upper) * ExtFloat(0.5)),
                         capped(rate.lower * ExtFloat(1 - rounding)),
                         capped(rate.upper * ExtFloat(1 + rounding))};
  lifetime.hazard = combine(hazard, hazard_bound, lifetime.decay_rate);
  if (rate.upper.is_zero()) return;

  const bool near_one = rate.lower.to_double() > 1 - 1e-10;
  const bool all_know =
      std::ranges::all_of(classes, [](const auto& one) { return !one || one->knows_hazards(); });
  for (const auto& one : classes) {
    if (!one || (classes.size() == 1 && one->is_factored())) continue;
    if (all_know && rate.upper.to_double() > 0.99) {
      one->shift_below_one(hazard.lower * ExtFloat(1 - 1e-10));
    } else {
      near_one ? one->shift_below_one(ExtFloat()) : one->shift_to(rate.upper * ExtFloat(1 + 1e-13));
    }
  }
  const Vector settled = settle(system, shared.components, classes);
  for (const auto& one : classes) {
    if (one) one->release();
  }
  resolvent.release();
  lifetime.quasi_stationary =
      collect_slowest(system, shared.components, classes, settled, lifetime);
}

}  // namespace sojourn::exact
