#include "exact/lifetime/moments.hpp"

#include <algorithm>
#include <cmath>

#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

using Vector = Resolvent::Vector;

/// If (I - Q) x = b (1 + r), then x is within a factor max |r| of the truth, entry by entry. An
/// empty b stands for 1.
double residual_bound(const System& system, const Vector& x, const Vector& b) {
  const Graph<ExtFloat>& graph = system.graph;
  const model::Generator& model = system.states.model();
  std::vector<double> worst(system.pool.size());
  system.pool.for_each(graph.size(), [&](std::uint64_t first, std::uint64_t end, unsigned thread) {
    double found = worst[thread];
    for (auto state = static_cast<State>(first); state < end; ++state) {
      const double wanted = b.empty() ? 1 : b[state].to_double();
      const double here = x[state].to_double();
      if (x[state].is_zero() && !b.empty() && b[state].is_zero()) continue;
      double sum = -wanted;
      double size = wanted;
      for (const auto& edge : graph[state]) {
        const double term = edge.chance.to_double() *
                            (here - (edge.target < graph.size() ? x[edge.target].to_double() : 0));
        sum += term;
        size += std::abs(term);
      }
      const double bound =
          (std::abs(sum) +
           (static_cast<double>(graph[state].size()) + model.roundings() + 5) * 0x1.1p-53 * size) /
          wanted;
      if (!(bound <= found)) found = std::isfinite(bound) ? bound : 1;
    }
    worst[thread] = found;
  });
  return *std::max_element(worst.begin(), worst.end());
}

ExtFloat from_start(const System& system, const Vector& values) {
  ExtFloat sum;
  for (State state = 0; state < system.states.starts(); ++state)
    sum += system.states.start_weight(state) * values[state];
  return sum / system.states.total_start_weight();
}

/// The variance as the sum of the squared changes in the expected lifetime, step by step.
ExtFloat sum_of_increments(const System& system, const Vector& visits, const Vector& means,
                           ExtFloat mean) {
  const auto squared_gap = [](ExtFloat a, ExtFloat b) { return gap(a, b) * gap(a, b); };
  const Vector start = system.start();
  ExtFloat sum;
  for (State state = 0; state < system.reachable; ++state) {
    sum += squared_gap(means[state], mean) * start[state];
    for (const auto& edge : system.graph[state]) {
      const ExtFloat after =
          ExtFloat(1) + (edge.target < means.size() ? means[edge.target] : ExtFloat());
      sum += visits[state] * edge.chance * squared_gap(after, means[state]);
    }
  }
  return sum;
}

}  // namespace

Resolvent::Solution find_means(const System& system, Resolvent& resolvent) {
  Resolvent::Solution means = resolvent.means();
  means.bound = std::min(means.bound, residual_bound(system, means.values, {}));
  means.values = system.without_ended(std::move(means.values));
  return means;
}

LifetimeMoments find_moments(const System& system, Resolvent& resolvent,
                             const Resolvent::Solution& means, bool with_variance) {
  const ExtFloat mean = from_start(system, means.values);
  const double of_start = rounding_bound(system.states.starts() + 1 +
                                         system.states.model().start_chances().roundings());
  LifetimeMoments result{.mean = mean.probability(), .mean_error_bound = means.bound + of_start};
  if (!with_variance) return result;

  // E[T^2] + E[T] is twice the sum over visits of the mean that is left.
  const Resolvent::Solution second = resolvent.solve(means.values, SystemSide::right);
  const double bound = std::min(second.bound, residual_bound(system, second.values, means.values)) +
                       result.mean_error_bound;
  const ExtFloat raw = ExtFloat(2) * from_start(system, second.values);
  const ExtFloat square = mean * mean + mean;
  if (square * ExtFloat(1.001) < raw) {
    result.variance = gap(raw, square).probability();
    result.variance_error_bound =
        (raw * ExtFloat(1.01 * bound) + square * ExtFloat(2.02 * result.mean_error_bound + 1e-15))
            .probability();
    return result;
  }
  // Here that difference would cancel. The bound is Minkowski's, as each increment may be off.
  const Resolvent::Solution visits = resolvent.solve(system.start(), SystemSide::left);
  const ExtFloat variance =
      sum_of_increments(system, system.without_ended(visits.values), means.values, mean);
  const ExtFloat slip =
      ExtFloat(3 * result.mean_error_bound) *
      *std::max_element(means.values.begin(), means.values.begin() + system.reachable);
  const ExtFloat noise = slip * slip * (mean + ExtFloat(1));
  result.variance = variance.probability();
  result.variance_error_bound =
      (ExtFloat(2) * (variance * noise).sqrt() + noise + variance * ExtFloat(2 * visits.bound))
          .probability();
  return result;
}

}  // namespace sojourn::exact
