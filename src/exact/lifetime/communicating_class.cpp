#include "exact/lifetime/communicating_class.hpp"

#include <algorithm>

#include "exact/rounding.hpp"

namespace sojourn::exact {

CommunicatingClass::CommunicatingClass(Shared& shared, State number)
    : shared_(shared), system_(shared.system.whole) {
  if (shared.components.size() > 1)
    system_ = {system_.graph, shared.components.members(number), shared.components.position};
  x_.assign(system_.size(), ExtFloat(1));
  rate_ = measure(x_);
  hazards_.resize(x_.size());
  for (State state = 0; state < system_.size(); ++state) {
    system_.for_each_edge(state, [&](std::size_t edge, State target) {
      if (target == Subsystem::outside) hazards_[state] += system_.chance(state, edge);
    });
  }
  const auto [least, most] = std::minmax_element(hazards_.begin(), hazards_.end());
  hazard_ = {*least, *most};
  const model::Generator& model = shared.system.states.model();
  hazard_bound_ = rounding_bound(3 * model.most_moves_met(1) + model.roundings());
}

Bracket CommunicatingClass::measure(const Vector& x) const {
  Bracket found;
  for (State state = 0; state < system_.size(); ++state) {
    ExtFloat sum;
    system_.for_each_edge(state, [&](std::size_t edge, State target) {
      if (target != Subsystem::outside) sum += system_.chance(state, edge) * x[target];
    });
    const ExtFloat ratio = sum / x[state];
    found = {state == 0 ? ratio : std::min(found.lower, ratio), std::max(found.upper, ratio)};
  }
  return found;
}

void CommunicatingClass::try_tilt(const model::Tilt& tilt) {
  Vector x;
  x.reserve(x_.size());
  for (State state = 0; state < system_.size(); ++state)
    x.push_back(ExtFloat::exp(tilt.exponent(shared_.system.states.point(system_.whole(state)))));
  const Bracket found = measure(x);
  if (!(found.upper < std::min(rate_.upper, ExtFloat(0.9999)))) return;
  rate_ = {std::max(rate_.lower, found.lower), found.upper};
  x_ = std::move(x);
  hazards_ = {};
}

void CommunicatingClass::refine(ExtFloat rivals_rate, ExtFloat rivals_hazard) {
  double effort = 0;
  int since_shift = 0;
  bool slow = true;
  const auto width = [&] {
    return std::max(rate_.width(), knows_hazards() ? hazard_.width() / 10 : 0);
  };
  for (int round = 0; round < 5000 && effort < 1e12; ++round, ++since_shift) {
    const double before = width();
    if (before < 1e-13 || rate_.upper < rivals_rate ||
        rivals_hazard * ExtFloat(1.001) < hazard_.lower)
      break;
    if (slow) {
      // Far from 1 the rate itself has the more digits.
      if (rate_.upper < ExtFloat(0.99)) hazards_ = {};
      knows_hazards() ? shift_below_one(round == 0 && hazard_.width() > 0.9
                                            ? ExtFloat()
                                            : hazard_.lower * ExtFloat(1 - 1e-13))
                      : shift_to(rate_.upper * ExtFloat(1 + 1e-14));
      since_shift = 0;
    }
    iterate();
    const EliminationOrder& order = own_order_ ? *own_order_ : shared_.system.order;
    effort += (since_shift == 0 ? order.effort : 0) + 30 * static_cast<double>(order.stored);
    slow = since_shift >= 2 && width() > before / 2;
    if (slow && before < 1e-11 && width() > 0.9 * before) break;  // only rounding is left
  }
}

void CommunicatingClass::iterate() {
  // Entries that have fallen far behind their scale are raised, so that none comes out tiny.
  const auto scale = [&](State state) {
    return shifted_.scaling != nullptr ? shared_.scaling.scales[system_.whole(state)] : ExtFloat(1);
  };
  ExtFloat top;
  for (State state = 0; state < x_.size(); ++state) top = std::max(top, x_[state] / scale(state));
  for (State state = 0; state < x_.size(); ++state)
    x_[state] = std::max(x_[state], top * ExtFloat(1e-150) * scale(state));

  Vector next = solve(x_, SystemSide::right);
  const Bracket found = measure(next);
  rate_ = {std::max(rate_.lower, found.lower), found.upper};
  if (knows_hazards()) {
    for (State state = 0; state < x_.size(); ++state)
      hazards_[state] = *shift_ + x_[state] / next[state];
    const auto [least, most] = std::minmax_element(hazards_.begin(), hazards_.end());
    hazard_ = {*least, std::min(hazard_.upper, *most)};
    hazard_bound_ += last_bound_;
  }
  x_ = std::move(next);
}

void CommunicatingClass::shift_to(ExtFloat shift) {
  // Scaling by the present vector makes the rows' sums known and positive, as elimination needs.
  Scaling& scaling = shared_.scaling;
  const Subsystem shifted{system_.graph, system_.members, system_.positions, &scaling, shift};
  for (State state = 0; state < system_.size(); ++state)
    scaling.scales[system_.whole(state)] = x_[state];
  for (State state = 0; state < system_.size(); ++state) {
    ExtFloat sum;
    shifted.for_each_edge(state,
                          [&](std::size_t edge, State) { sum += shifted.chance(state, edge); });
    scaling.leaks[system_.whole(state)] = ExtFloat(std::max(1e-15, 1 - sum.to_double()));
  }
  shift_.reset();
  use(shifted);
}

void CommunicatingClass::shift_below_one(ExtFloat hazard) {
  if (resolvent_ != nullptr && shift_ == hazard) return;
  shift_ = hazard;
  if (hazard.is_zero()) return use(system_);
  for (State state = 0; state < system_.size(); ++state) {
    shared_.scaling.scales[system_.whole(state)] = x_[state];
    shared_.scaling.leaks[system_.whole(state)] =
        std::max(gap(hazards_[state], hazard), hazard * ExtFloat(1e-15));
  }
  use({system_.graph, system_.members, system_.positions, &shared_.scaling});
}

void CommunicatingClass::use(Subsystem system) {
  shifted_ = system;
  release();
  if (system.members.empty() && system.scaling == nullptr) {
    resolvent_ = &shared_.resolvent;
    return;
  }
  shared_.resolvent.release();
  if (system.size() == 1) return;  // there can be millions of these
  const SolverContext& context = shared_.context;
  if (!system.members.empty() && !own_order_)
    own_order_ = std::make_unique<EliminationOrder>(
        choose_order(system_, context.states, context.pool, context.execution));
  own_resolvent_ =
      std::make_unique<Resolvent>(system, own_order_ ? *own_order_ : shared_.system.order, context);
  resolvent_ = own_resolvent_.get();
}

void CommunicatingClass::release() {
  own_resolvent_.reset();
  resolvent_ = nullptr;
}

CommunicatingClass::Vector CommunicatingClass::solve(Vector b, SystemSide side) {
  const auto rescale = [&](bool multiply, ExtFloat divisor) {
    for (State state = 0; shifted_.scaling != nullptr && state < b.size(); ++state) {
      const ExtFloat scale = shared_.scaling.scales[system_.whole(state)];
      b[state] = (multiply ? b[state] * scale : b[state] / scale) / divisor;
    }
  };
  if (resolvent_ == nullptr) {
    ExtFloat leaving = shifted_.leak(0);
    shifted_.for_each_edge(0, [&](std::size_t edge, State target) {
      leaving += target == 0 ? ExtFloat() : shifted_.chance(0, edge);
    });
    last_bound_ = rounding_bound(4);
    return {b[0] / (leaving * shifted_.shift)};
  }
  rescale(side == SystemSide::left, ExtFloat(1));
  Resolvent::Solution x = resolvent_->solve(b, side);
  if (side == SystemSide::left && x.bound > 1e-5) resolvent_->tighten(x, b, side);
  last_bound_ = x.bound;
  b = std::move(x.values);
  rescale(side == SystemSide::right, shifted_.shift);
  return b;
}

CommunicatingClass::Leaks CommunicatingClass::leaks_at(const Decay& decay, bool is_slowest) const {
  // Near 1 the hazard has the more digits, and its ratios need only the differences of the vector.
  const bool by_hazard = ExtFloat(0.5) < decay.rate.lower;
  Vector gains(x_.size());
  Vector losses(x_.size());
  const model::Generator& model = shared_.system.states.model();
  const ExtFloat rounding(rounding_bound(model.most_moves_met(1) + model.roundings() + 6));
  Bracket own{ExtFloat(1), ExtFloat()};
  for (State state = 0; state < system_.size(); ++state) {
    ExtFloat& gain = gains[state];
    ExtFloat& loss = losses[state];
    system_.for_each_edge(state, [&](std::size_t edge, State target) {
      const ExtFloat there = target == Subsystem::outside ? ExtFloat() : x_[target];
      const ExtFloat chance = system_.chance(state, edge) / x_[state];
      (by_hazard && there < x_[state] ? gain : loss) +=
          chance * (by_hazard ? gap(there, x_[state]) : there);
    });
    const ExtFloat ratio = by_hazard && gain < loss ? ExtFloat() : gap(gain, loss);
    const ExtFloat error = (gain + loss) * rounding;
    own = {std::min(own.lower, ratio < error ? ExtFloat() : gap(ratio, error)),
           std::max(own.upper, ratio + error)};
  }
  Bracket known = by_hazard ? decay.hazard : decay.rate;
  if (is_slowest) known = {std::max(known.lower, own.lower), std::min(known.upper, own.upper)};
  const ExtFloat middle = (known.lower + known.upper) * ExtFloat(0.5);
  Leaks leaks{Vector(x_.size()), Vector(x_.size()), by_hazard ? ExtFloat(1) : middle};
  for (State state = 0; state < system_.size(); ++state) {
    (by_hazard ? losses : gains)[state] += middle;
    const bool is_leak = !is_slowest && losses[state] < gains[state];
    (is_leak ? leaks.values : leaks.doubts)[state] = gap(gains[state], losses[state]);
    leaks.doubts[state] += (gains[state] + losses[state]) * rounding + gap(known.upper, middle);
  }
  return leaks;
}

Resolvent::Solution CommunicatingClass::solve_with(const Leaks& leaks, Vector b) {
  if (std::ranges::all_of(leaks.values, &ExtFloat::is_zero)) return {std::move(b), {}, 1};
  for (State state = 0; state < system_.size(); ++state) {
    shared_.scaling.scales[system_.whole(state)] = x_[state];
    shared_.scaling.leaks[system_.whole(state)] = leaks.values[state] / leaks.shift;
  }
  shift_.reset();
  use({system_.graph, system_.members, system_.positions, &shared_.scaling, leaks.shift});
  Resolvent::Solution found{solve(std::move(b), SystemSide::left), {}, last_bound_};
  if (leaks.doubts.empty()) return found;
  // Changing the diagonal by the doubts multiplies the solution by a Neumann series in this.
  Vector change = found.values;
  for (State state = 0; state < system_.size(); ++state)
    change[state] = change[state] * leaks.doubts[state];
  change = solve(std::move(change), SystemSide::left);
  double worst = 0;
  for (State state = 0; state < system_.size(); ++state)
    worst = std::max(worst, std::min(change[state] / found.values[state], ExtFloat(1)).to_double());
  found.bound += 1.01 * worst * (1 + last_bound_);
  return found;
}

Resolvent::Solution CommunicatingClass::solve_pinned(Leaks leaks, State pin) {
  if (x_.size() == 1) return {{ExtFloat(1)}};
  system_.for_each_edge(pin, [&](std::size_t edge, State target) {
    if (target != Subsystem::outside && target != pin)
      leaks.values[pin] += system_.chance(pin, edge) * x_[target] / x_[pin];
  });
  Vector source(x_.size());
  source[pin] = ExtFloat(1);
  return solve_with(leaks, std::move(source));
}

Resolvent::Solution CommunicatingClass::own_law(const Decay& decay) {
  const Leaks leaks = leaks_at(decay, true);
  const auto pin = static_cast<State>(std::max_element(x_.begin(), x_.end()) - x_.begin());
  Resolvent::Solution law = solve_pinned(leaks, pin);
  // The bound is best at the state that survivors pass most often.
  State best = pin;
  for (State state = 0; state < x_.size(); ++state) {
    if (law.values[best] * x_[best] < law.values[state] * x_[state]) best = state;
  }
  const bool is_far_better = law.values[pin] * x_[pin] * ExtFloat(10) < law.values[best] * x_[best];
  return law.bound > 1e-9 && is_far_better ? solve_pinned(leaks, best) : law;
}

Resolvent::Solution CommunicatingClass::law_under_constant_hazard() {
  x_.assign(x_.size(), ExtFloat(1));
  return solve_pinned({Vector(x_.size()), {}}, 0);
}

Resolvent::Solution CommunicatingClass::visits(Vector inflow, const Decay& decay) {
  return solve_with(leaks_at(decay, false), std::move(inflow));
}

}  // namespace sojourn::exact
