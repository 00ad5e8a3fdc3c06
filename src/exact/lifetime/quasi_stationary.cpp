// The limit lies on the slowest classes and on those that they lead to. Within a class it solves a
// linear system whose diagonal holds the decay rate, and what is unknown of that rate, times the
// time that the class takes to mix, bounds its error. docs/exact-methods.md has the argument.
#include "exact/lifetime/quasi_stationary.hpp"

#include <algorithm>

#include "core/rational_math.hpp"
#include "exact/cell_values.hpp"
#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

using Vector = Resolvent::Vector;
using Solution = Resolvent::Solution;

constexpr double loosest_bound = 1e-3;

ExtFloat sum_of(const Vector& values) {
  ExtFloat sum;
  for (const ExtFloat value : values) sum += value;
  return sum;
}

class YaglomLimit {
 public:
  YaglomLimit(const System& system, const Components& components, Classes& classes,
              const Lifetime& lifetime)
      : system_(system),
        components_(components),
        classes_(classes),
        decay_{{ExtFloat(lifetime.decay_rate.lower), ExtFloat(lifetime.decay_rate.upper)},
               {ExtFloat(lifetime.hazard.lower), ExtFloat(lifetime.hazard.upper)}},
        is_slowest_(classes.size()) {
    for (State number = 0; number < classes.size(); ++number) {
      const CommunicatingClass* one = classes[number].get();
      is_slowest_[number] = one != nullptr &&
                            !(one->rate().upper < decay_.rate.lower * ExtFloat(1 - 1e-12)) &&
                            !(decay_.hazard.upper * ExtFloat(1.001) < one->hazard().lower);
    }
  }

  /// The bound is not below 1 if there is no law.
  std::pair<CellValues, double> find() {
    const bool has_ties = std::ranges::count(is_slowest_, true) > 1;
    if (has_ties && !prove_constant_hazard()) return {{}, 1};
    // Each slowest class on a way multiplies the chance of being alive by the time, so only the
    // ways with most of them count in the limit. Without a tie, nothing before that class matters.
    values_ = has_ties ? system_.start() : Vector(system_.graph.size());
    powers_.assign(values_.size(), 0);
    bounds_.assign(classes_.size(), 0);
    for (State number = components_.size(); number-- > 0;) {
      if (classes_[number]) pass_through(number, has_ties);
      if (!(bounds_[number] < loosest_bound)) return {{}, 1};
    }
    const State top = std::ranges::max(powers_);
    ExtFloat total;
    double bound = 0;
    const auto counts = [&](State state) {
      return powers_[state] == top && !values_[state].is_zero();
    };
    for (State state = 0; state < values_.size(); ++state) {
      if (!counts(state)) continue;
      total += values_[state];
      bound = std::max(bound, bounds_[components_.owner[state]]);
    }
    CellCollector cells(system_.states.model());
    for (State state = 0; state < values_.size(); ++state) {
      if (counts(state)) cells.add(system_.states.point(state), values_[state] / total);
    }
    return {cells.finish(), 2.01 * bound + rounding_bound(static_cast<double>(values_.size()) + 1)};
  }

 private:
  /// Whether all the states of the slowest classes are left with exactly one chance. Rounded
  /// numbers can never show that two rates are equal.
  bool prove_constant_hazard() {
    std::optional<Rational> common;
    model::Transitions<Rational> row;
    for (State state = 0; state < system_.reachable; ++state) {
      if (!is_slowest_[components_.owner[state]]) continue;
      system_.states.model().transitions(system_.states.point(state), row);
      if (row.size() != system_.graph[state].size()) return false;
      Rational hazard;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const State target = system_.graph[state][i].target;
        if (target >= system_.graph.size() || components_.owner[target] != components_.owner[state])
          hazard = hazard + row[i].chance;
      }
      if (hazard != common.value_or(hazard)) return false;
      common = hazard;
    }
    const ExtFloat hazard = to_ext_float(*common);
    const ExtFloat rate = to_ext_float(Rational(1) - *common);
    decay_ = {{rate, rate}, {hazard, hazard}};
    return has_constant_hazard_ = true;
  }

  Solution law_within(CommunicatingClass& one) {
    if (!has_constant_hazard_) {
      Solution law = one.own_law(decay_);
      if (law.bound < 1e-6 || !prove_constant_hazard()) return law;
    }
    return one.law_under_constant_hazard();
  }

  void pass_through(State number, bool has_ties) {
    const std::span<const State> members = components_.members(number);
    State power = 0;
    for (const State state : members) power = std::max(power, powers_[state]);
    Vector inflow;
    for (const State state : members)
      inflow.push_back(powers_[state] == power ? values_[state] : ExtFloat());
    const ExtFloat total = sum_of(inflow);
    if (total.is_zero() && !is_slowest_[number]) return;

    CommunicatingClass& one = *classes_[number];
    Solution found = is_slowest_[number] ? law_within(one) : one.visits(std::move(inflow), decay_);
    one.release();
    ExtFloat scale(1);
    if (is_slowest_[number]) {
      ++power;
      if (has_ties) {
        scale = total / sum_of(found.values);
        found.bound =
            2.01 * found.bound + rounding_bound(2.0 * static_cast<double>(members.size()));
      }
    }
    const double bound = bounds_[number] += 1.01 * found.bound;
    for (const State state : members) {
      powers_[state] = power;
      values_[state] = found.values[components_.position[state]] * scale;
      for (const auto& [target, chance] : system_.graph[state]) {
        if (target >= values_.size() || components_.owner[target] == number ||
            powers_[target] > power)
          continue;
        if (std::exchange(powers_[target], power) < power) values_[target] = {};
        values_[target] += values_[state] * chance;
        double& next = bounds_[components_.owner[target]];
        next = std::max(next, bound + rounding_bound(system_.states.model().roundings() + 1)) +
               rounding_bound(1);
      }
    }
  }

  const System& system_;
  const Components& components_;
  Classes& classes_;
  Decay decay_;
  std::vector<bool> is_slowest_;
  bool has_constant_hazard_ = false;
  /// By state: the leading term of the chance of being there, and the power of the time in it.
  Vector values_;
  std::vector<State> powers_;
  /// By class.
  std::vector<double> bounds_;
};

}  // namespace

void find_quasi_stationary(const System& system, const Components& components, Classes& classes,
                           Lifetime& lifetime) {
  auto [law, bound] = YaglomLimit(system, components, classes, lifetime).find();
  if (bound < loosest_bound) {
    lifetime.quasi_stationary = std::move(law);
    lifetime.quasi_stationary_error_bound = bound;
  } else {
    lifetime.notes.emplace_back(
        "The quasi-stationary law is withheld: walkers last so nearly as long in two regions that "
        "rounding could tip the balance between them.");
  }
}

}  // namespace sojourn::exact
