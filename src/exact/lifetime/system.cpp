#include "exact/lifetime/system.hpp"

#include "core/resources.hpp"
#include "exact/lifetime/escape.hpp"
#include "exact/method.hpp"

namespace sojourn::exact {
namespace {

// Less than any state costs in the end, so these refuse only what cannot fit.
constexpr double bytes_per_state = 200;
constexpr double bytes_per_move = 40;

StateSpace explore(const model::Model& model, const Execution& execution) {
  require_no_memory(model, "the lifetime");
  require_confined(model, execution);
  return StateSpace::within_memory(model, {}, bytes_per_state, bytes_per_move, execution,
                                   "the lifetime", "use exact or simulate up to a horizon");
}

}  // namespace

System::System(const model::Model& model, model::Model::Seeds seeds, const Execution& execution)
    : pool(execution), states(explore(model, execution)) {
  if (seeds == model::Model::Seeds::everywhere) {
    const double all = model.state_box().cells();
    require_memory(all * bytes_per_state + model.most_moves(all) * bytes_per_move, execution,
                   "the lifetime from every start", "use tighter bounds");
    states.add_all_others(execution);
  }
  graph = states.graph(pool);
  order = choose_order(whole, states, pool, execution);
  if (all_can_leave(graph, order.incoming)) return;
  fates = find_fates(graph, Components(graph));
  for (State state = 0; state < graph.size(); ++state) {
    for (std::size_t i = graph.ends[state];
         fates[state] == Fate::returns && i < graph.ends[state + 1]; ++i)
      graph.edges[i].target = graph.size() + never();
  }
  order = choose_order(whole, states, pool, execution);
}

bool System::all_walkers_die() const {
  return fates.empty() ||
         std::count(fates.begin(), fates.begin() + reachable, Fate::dies) == reachable;
}

Resolvent::Vector System::start() const {
  Resolvent::Vector chances(graph.size());
  for (State state = 0; state < states.starts(); ++state)
    chances[state] = states.start_weight(state) / states.total_start_weight();
  return chances;
}

Resolvent::Vector System::flows_out(const Resolvent::Vector& values) const {
  Resolvent::Vector flows(states.exits());
  for (State state = 0; state < reachable; ++state) {
    for (const auto& edge : graph[state]) {
      if (edge.target >= graph.size())
        flows[edge.target - graph.size()] += values[state] * edge.chance;
    }
  }
  return flows;
}

}  // namespace sojourn::exact
