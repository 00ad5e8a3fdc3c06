#include "model/listed_walkers.hpp"

#include <numeric>

namespace sojourn::model {
namespace {

struct ListedStepper {
  struct Tables {
    StateSpace states;
    /// A row for each state, which gives targets as in a Graph, and then one for the start.
    AliasTable steps{};
  };
  struct Walker {
    /// The only coordinate of its Point.
    std::int64_t state = 0;
    State number = 0;
  };

  static Walker blank() { return {}; }
  void start(Walker& walker, Random& random) const {
    walker.number = tables->states.size();
    step(walker, random);
  }
  std::uint32_t step(Walker& walker, Random& random) const {
    const State target = tables->steps.draw(walker.number, random());
    if (target >= tables->states.size()) return target - tables->states.size();
    walker = {tables->states.point(target)[0], target};
    return no_exit;
  }

  std::shared_ptr<const Tables> tables;
};

}  // namespace

StateSpace list_for_walkers(const Generator& model, Search search, const Execution& execution) {
  return StateSpace::within_memory(model, search, 64, 48, execution, "the simulation",
                                   "use fewer states, or more memory");
}

std::vector<double> chances_of_starts(const StateSpace& states) {
  std::vector<double> chances(states.starts());
  for (State state = 0; state < chances.size(); ++state)
    chances[state] = (states.start_weight(state) / states.total_start_weight()).to_double();
  return chances;
}

PopulationMaker listed_populations(const Generator& model, const Execution& execution) {
  ListedStepper::Tables tables{list_for_walkers(model, Search(), execution)};
  const Graph<double> graph = tables.states.graph<ExtFloat>(std::mem_fn(&ExtFloat::to_double));
  std::vector<double> chances;
  std::vector<State> targets;
  for (State state = 0; state < graph.size(); ++state) {
    chances.clear();
    targets.clear();
    for (const auto& edge : graph[state]) {
      chances.push_back(edge.chance);
      targets.push_back(edge.target);
    }
    tables.steps.add_row(chances, targets);
  }
  targets.resize(tables.states.starts());
  std::iota(targets.begin(), targets.end(), 0);
  tables.steps.add_row(chances_of_starts(tables.states), targets);
  return PopulationOf<ListedStepper>::maker(
      {std::make_shared<const ListedStepper::Tables>(std::move(tables))});
}

}  // namespace sojourn::model
