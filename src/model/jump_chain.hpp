#pragma once

#include "model/state_space.hpp"

namespace sojourn::model {

/// The graph without its stays, in which one step stands for a run of them and the move that ends
/// it. Each exit has the same chance as before. A state that cannot be left leads to the exit
/// "never".
inline Graph<ExtFloat> jump_chain(const StateSpace& space) {
  Graph<ExtFloat> graph = space.graph<ExtFloat>();
  const State never = space.size() + space.exits() - 1;
  std::size_t kept = 0;
  for (std::size_t state = 0, first = 0; state < graph.size(); ++state) {
    const auto row = std::span(graph.edges).subspan(first, graph.ends[state + 1] - first);
    first += row.size();
    ExtFloat leaving;
    for (const auto& edge : row) leaving += edge.target == state ? ExtFloat() : edge.chance;
    for (const auto edge : row) {
      if (edge.target != state) graph.edges[kept++] = {edge.target, edge.chance / leaving};
    }
    if (leaving.is_zero()) graph.edges[kept++] = {never, ExtFloat(1)};
    graph.ends[state + 1] = kept;
  }
  graph.edges.resize(kept);
  return graph;
}

}  // namespace sojourn::model
