#include "sojourn/exact/lifetime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/rational_math.hpp"

#include "exact/exit.hpp"
#include "exact/lifetime/decay.hpp"
#include "exact/lifetime/escape.hpp"
#include "exact/lifetime/mean_fraction.hpp"
#include "exact/method.hpp"
#include "exact/rounding.hpp"

namespace sojourn {
namespace {

using namespace exact;
using Vector = Resolvent::Vector;

StateSpace explore(const model::Model& model, const Execution& execution) {
  require_no_memory(model, "the lifetime");
  require_confined(model, execution);
  // Less than any state costs in the end, so this refuses only what cannot fit.
  return StateSpace::within_memory(model, {}, 300, 200, execution, "the lifetime",
                                   "use exact or simulate up to a horizon");
}

/// Makes each state from which no exit can be reached lead straight to "never".
void close_off(Graph<ExtFloat>& graph, const std::vector<bool>& mortal, State never) {
  for (State state = 0; state < graph.size(); ++state) {
    for (std::size_t i = graph.ends[state]; !mortal[state] && i < graph.ends[state + 1]; ++i) {
      graph.edges[i].target = graph.size() + never;
    }
  }
}

ExtFloat sum_of_products(const Vector& left, const Vector& right) {
  ExtFloat sum;
  for (std::size_t i = 0; i < left.size(); ++i) sum += left[i] * right[i];
  return sum;
}

/// If (I - Q) m = 1 + r, then m is within a factor max |r| of the truth, entry by entry.
double residual_bound(const Graph<ExtFloat>& graph, const Vector& means, double rounding) {
  double worst = 0;
  for (State state = 0; state < graph.size(); ++state) {
    double sum = -1;
    double size = 1;
    for (const auto& edge : graph[state]) {
      const double after = edge.target < graph.size() ? means[edge.target].to_double() : 0;
      const double term = edge.chance.to_double() * (means[state].to_double() - after);
      sum += term;
      size += std::abs(term);
    }
    const double bound = std::abs(sum) + rounding * size;
    if (!(bound <= worst)) worst = std::isfinite(bound) ? bound : 1;
  }
  return worst;
}

class MomentSolver {
 public:
  MomentSolver(const StateSpace& states, const Graph<ExtFloat>& graph, const Vector& visits,
               Vector means)
      : states_(states), graph_(graph), visits_(visits), means_(std::move(means)) {
    for (State state = 0; state < states.starts(); ++state)
      mean_ += states.start_weight(state) * means_[state];
    mean_ = mean_ / states.total_start_weight();
  }

  /// `bound` is that on the relative error of the visits and the means.
  [[nodiscard]] LifetimeMoments with_bound(double bound) const {
    const double rounding =
        rounding_bound(4 * states_.model().most_moves(1) + states_.model().roundings() + 4);
    const double of_means = std::min(bound, residual_bound(graph_, means_, rounding));
    LifetimeMoments result{
        .mean = mean_.probability(),
        .mean_error_bound = of_means + rounding_bound(states_.starts() + 1 +
                                                      states_.model().start_chances().roundings())};
    // E[T^2] + E[T] is twice the sum over visits of the mean that is left.
    const ExtFloat raw = ExtFloat(2) * sum_of_products(visits_, means_);
    const ExtFloat square = mean_ * mean_ + mean_;
    if (square * ExtFloat(1.001) < raw) {
      result.variance = gap(raw, square).probability();
      result.variance_error_bound = (raw * ExtFloat(5 * bound)).probability();
      return result;
    }
    // Here that difference would cancel. The bound is Minkowski's, as each increment may be off.
    const ExtFloat variance = sum_of_increments();
    const ExtFloat slip =
        ExtFloat(3 * result.mean_error_bound) * *std::max_element(means_.begin(), means_.end());
    const ExtFloat noise = slip * slip * (mean_ + ExtFloat(1));
    result.variance = variance.probability();
    result.variance_error_bound =
        (ExtFloat(2) * (variance * noise).sqrt() + noise + variance * ExtFloat(2 * bound))
            .probability();
    return result;
  }

 private:
  /// The variance as the sum of the squared changes in the expected lifetime, step by step.
  [[nodiscard]] ExtFloat sum_of_increments() const {
    ExtFloat sum;
    for (State state = 0; state < graph_.size(); ++state) {
      if (state < states_.starts()) {
        sum += gap(means_[state], mean_) * gap(means_[state], mean_) * states_.start_weight(state) /
               states_.total_start_weight();
      }
      for (const auto& edge : graph_[state]) {
        const ExtFloat after =
            ExtFloat(1) + (edge.target < graph_.size() ? means_[edge.target] : ExtFloat());
        sum += visits_[state] * edge.chance * gap(after, means_[state]) * gap(after, means_[state]);
      }
    }
    return sum;
  }

  const StateSpace& states_;
  const Graph<ExtFloat>& graph_;
  const Vector& visits_;
  Vector means_;
  ExtFloat mean_;
};

/// Sets the exits, and the moments if they are wanted.
void solve(const StateSpace& states, const Graph<ExtFloat>& graph, const EliminationOrder& order,
           bool with_moments, const SolverContext& context, Lifetime& lifetime) {
  Resolvent resolvent(order, graph, context);
  Vector visits(graph.size());
  for (State state = 0; state < states.starts(); ++state)
    visits[state] = states.start_weight(state) / states.total_start_weight();
  visits = resolvent.left(visits);

  // Every result is a ratio of sums of products with one factor from each row, so a relative change
  // e in r rows changes it by at most 2re. docs/exact.md does the count.
  const double of_chances =
      2 * states.model().most_moves(graph.size()) + states.model().roundings() * graph.size();
  lifetime.exit_error_bound =
      rounding_bound(2 * order.operations + 4 * order.stored + 3 * of_chances +
                     states.model().start_chances().roundings());
  Vector exits(states.exits());
  for (State state = 0; state < graph.size(); ++state) {
    for (const auto& edge : graph[state]) {
      if (edge.target >= graph.size())
        exits[edge.target - graph.size()] += visits[state] * edge.chance;
    }
  }
  for (std::size_t exit = 0; exit < exits.size(); ++exit) {
    if (exits[exit].is_zero()) continue;
    lifetime.exits.push_back(
        {states.model().exit_names()[exit], std::min(exits[exit], ExtFloat(1)).probability()});
  }
  if (lifetime.exits.size() == 1) lifetime.exits.front().chance = Probability(1);
  if (!with_moments) return;
  lifetime.moments =
      MomentSolver(states, graph, visits, resolvent.right(Vector(graph.size(), ExtFloat(1))))
          .with_bound(lifetime.exit_error_bound);
}

/// A model made ready for elimination.
struct System {
  System(const model::Model& model, const Execution& execution)
      : states(explore(model, execution)) {
    close_off(graph, mortal, states.exits() - 1);
    std::vector<model::Point> cells;
    for (State state = 0; model.has_coordinates() && state < states.size(); ++state)
      cells.push_back(states.point(state));
    order = choose_order(graph, cells, execution);
  }

  StateSpace states;
  Graph<ExtFloat> graph = states.graph<ExtFloat>();
  Components components{graph};
  std::vector<bool> mortal = find_mortal(graph, components);
  EliminationOrder order;
};

}  // namespace

ExitSplit exact::exit_split(const model::Model& model, const Execution& execution) {
  const System system(model, execution);
  const ThreadPool pool(execution);
  Progress progress(execution, system.order.operations);
  Lifetime lifetime;
  solve(system.states, system.graph, system.order, false, {execution, pool, progress}, lifetime);
  return {std::move(lifetime.exits), lifetime.exit_error_bound};
}

Lifetime exact_lifetime(const Walk& walk, const LifetimeOptions& options,
                        const Execution& execution) {
  if (options.rational) model_of(walk).require_fractions();
  const System system(model_of(walk), execution);
  const auto& [states, graph, components, mortal, order] = system;
  const bool all_mortal = std::find(mortal.begin(), mortal.end(), false) == mortal.end();
  const ThreadPool pool(execution);
  constexpr double usual_eliminations = 3;
  Progress progress(execution, options.rational ? 0 : usual_eliminations * order.operations);
  const SolverContext context{execution, pool, progress};

  Lifetime lifetime;
  solve(states, graph, order, all_mortal, context, lifetime);
  if (!all_mortal) {
    lifetime.decay_rate = {Probability(1), Probability(1), Probability(1)};
    return lifetime;
  }
  find_decay(states, graph, components, context, lifetime);
  if (options.rational) {
    LifetimeMoments& moments = *lifetime.moments;
    moments.fraction = mean_fraction(states, order, ExtFloat(moments.mean) * ExtFloat(2), context);
    moments.mean = to_ext_float(*moments.fraction).probability();
    moments.mean_error_bound = rounding_bound(1);
  }
  return lifetime;
}

}  // namespace sojourn
