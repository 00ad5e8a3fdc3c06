#include "exact/lifetime/resolvent.hpp"

#include <fmt/format.h>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

using Vector = Resolvent::Vector;

/// Up to this many operations, an exponent for every number is quicker than solving again and
/// again.
constexpr double most_extended_operations = 2e9;

Vector times_power_of_two(const std::vector<double>& values, std::int64_t exponent) {
  Vector result;
  result.reserve(values.size());
  for (const double value : values) result.emplace_back(value, exponent);
  return result;
}

ExtFloat greatest(const Vector& values) { return *std::max_element(values.begin(), values.end()); }

}  // namespace

void Resolvent::release() {
  fast_.reset();
  extended_.reset();
}

void Resolvent::require_room(std::size_t bytes_per_number) const {
  const Graph<ExtFloat>& graph = *system_.graph;
  const double numbers = static_cast<double>(order_.stored) * (factors_ == Factors::both ? 2 : 1) +
                         order_.working * std::min(2U, context_.pool.size());
  const double others = 32.0 * static_cast<double>(graph.edges.size()) +
                        (factors_ == Factors::both ? 330.0 : 150.0) * graph.size();
  require_memory(numbers * static_cast<double>(bytes_per_number) + others, context_.execution,
                 fmt::format("the lifetime on {}", counted(graph.size(), "state")),
                 "use exact or simulate up to a horizon");
}

void Resolvent::eliminate() {
  if (fast_ || extended_) return;
  if (!needs_extended_) {
    require_room(sizeof(double));
    fast_ = std::make_unique<Elimination<double>>(
        system_, order_, factors_,
        [&](State state, std::size_t edge) { return system_.chance(state, edge).to_double(); },
        [&](State state) { return system_.leak(state).to_double(); },
        multiply_kernel(context_.execution.kernel), context_.pool, context_.progress);
    const std::vector<double> means = fast_->means();
    needs_extended_ = !std::ranges::all_of(means, [](double mean) { return mean < 1e90; });
    if (!needs_extended_) means_ = {times_power_of_two(means, 0), {}, bound()};
  }
  if (needs_extended_) {
    fast_.reset();
    require_room(sizeof(ExtFloat));
    extended_ = std::make_unique<Elimination<ExtFloat>>(
        system_, order_, factors_,
        [&](State state, std::size_t edge) { return system_.chance(state, edge); },
        [&](State state) { return system_.leak(state); }, multiply_plainly<ExtFloat>, context_.pool,
        context_.progress);
    means_ = {extended_->means(), {}, bound()};
  }
  longest_mean_ = greatest(means_.values);
}

double Resolvent::bound() const {
  // Every result is a ratio of sums of products with one factor from each row, so a relative change
  // e in r rows changes it by at most 2re. docs/exact-methods.md does the count.
  const model::Generator& model = context_.states.model();
  const double of_chances =
      2 * model.most_moves_met(system_.size()) + (model.roundings() + 3) * system_.size();
  return rounding_bound(2 * order_.operations + 8 * static_cast<double>(order_.stored) +
                        3 * of_chances + model.start_chances().roundings());
}

const Resolvent::Solution& Resolvent::means() {
  if (means_.values.empty()) eliminate();
  return means_;
}

Resolvent::Solution Resolvent::solve_roughly(const Vector& b, SystemSide side) {
  const ExtFloat scale = greatest(b);
  if (scale.is_zero()) return {b};
  eliminate();
  check_stop(context_.execution);
  if (extended_) return {extended_->solve(b, side), {}, bound()};
  std::vector<double> values;
  values.reserve(b.size());
  for (const ExtFloat value : b)
    values.push_back((value * ExtFloat(1, -scale.exponent())).to_double());
  Solution x{times_power_of_two(fast_->solve(values, side), scale.exponent()), {}, bound()};
  // Underflows change the chances by under 1e-290 in all, and each visit passes that on once.
  x.floor = ExtFloat(1e-270 * system_.size()) * longest_mean_ * greatest(x.values);
  if (x.floor < *std::min_element(x.values.begin(), x.values.end())) x.floor = {};
  return x;
}

Vector Resolvent::with_neighbours(Vector b, const Vector& x, SystemSide side) const {
  for (State state = 0; state < system_.size(); ++state) {
    system_.for_each_edge(state, [&](std::size_t edge, State target) {
      if (target == Subsystem::outside || target == state) return;
      const auto [to, from] =
          side == SystemSide::right ? std::pair(state, target) : std::pair(target, state);
      if (!x[from].is_zero()) b[to] += system_.chance(state, edge) * x[from];
    });
  }
  return b;
}

void Resolvent::complete(Solution& x, const Vector& b, SystemSide side) {
  std::vector<State> tiny;
  for (State state = 0; state < system_.size(); ++state) {
    if (x.values[state] < x.floor) tiny.push_back(state);
  }
  for (x.floor = {}; !tiny.empty();) {
    for (const State state : tiny) x.values[state] = {};
    Vector sources = with_neighbours(b, x.values, side);
    for (std::size_t i = 0; i < tiny.size(); ++i) sources[i] = sources[tiny[i]];
    sources.resize(tiny.size());
    if (greatest(sources).is_zero()) return;  // so they are all truly 0
    if (order_.operations <= most_extended_operations) {
      release();
      needs_extended_ = true;
      x = solve_roughly(b, side);
      return;
    }
    release();
    std::vector<State> members;
    std::vector<State> positions(system_.graph->size());
    for (const State state : tiny) {
      positions[system_.whole(state)] = static_cast<State>(members.size());
      members.push_back(system_.whole(state));
    }
    const Subsystem part{system_.graph, members, positions, system_.scaling, system_.shift};
    const EliminationOrder order =
        choose_order(part, context_.states, context_.pool, context_.execution);
    Resolvent resolvent(part, order, context_);
    resolvent.needs_extended_ = order.operations <= most_extended_operations / 10;
    const Solution found = resolvent.solve_roughly(sources, side);
    x.bound += found.bound * (1 + x.bound) +
               rounding_bound(context_.states.model().most_moves_met(system_.size()));
    std::size_t left = 0;
    for (std::size_t i = 0; i < tiny.size(); ++i) {
      x.values[tiny[i]] = found.values[i];
      if (found.values[i] < found.floor) tiny[left++] = tiny[i];
    }
    tiny.resize(left);
  }
}

void Resolvent::tighten(Solution& x, const Vector& b, SystemSide side) {
  constexpr double good_enough = 1e-11;
  if (x.bound < good_enough || !x.floor.is_zero()) return;
  // The error is at most the solution for the size of the residual, with what rounding may hide of
  // that.
  const model::Generator& model = context_.states.model();
  Vector residuals = with_neighbours(b, x.values, side);
  for (State state = 0; state < system_.size(); ++state) {
    ExtFloat leaving = system_.leak(state);
    auto terms = static_cast<double>(order_.incoming[state].size());
    system_.for_each_edge(state, [&](std::size_t edge, State target) {
      if (target != state) leaving += system_.chance(state, edge);
      ++terms;
    });
    const ExtFloat out = leaving * x.values[state];
    residuals[state] =
        gap(residuals[state], out) +
        (residuals[state] + out) * ExtFloat(rounding_bound(terms + model.roundings() +
                                                           model.start_chances().roundings() + 4));
  }
  const Solution errors = solve_roughly(residuals, side);
  double worst = 0;
  for (State state = 0; state < system_.size(); ++state)
    worst = std::max(
        worst, x.values[state].is_zero()
                   ? 0
                   : (std::max(errors.values[state], errors.floor) / x.values[state]).to_double());
  worst *= 1 + errors.bound;
  if (worst < 0.5) x.bound = std::min(x.bound, worst / (1 - worst));
}

}  // namespace sojourn::exact
