#include "exact/lifetime/components.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <numeric>
#include <utility>

namespace sojourn::exact {

Components::Components(const Graph<ExtFloat>& graph)
    : owner(graph.size()), position(graph.size()), states_(graph.size()) {
  std::vector<std::pair<State, State>> edges;
  edges.reserve(graph.edges.size());
  for (State state = 0; state < graph.size(); ++state) {
    for (const auto& edge : graph[state]) {
      if (edge.target < graph.size()) edges.emplace_back(state, edge.target);
    }
  }
  using None = boost::no_property;
  const boost::compressed_sparse_row_graph<boost::directedS, None, None, None, State, std::size_t>
      plain(boost::edges_are_sorted, edges.begin(), edges.end(), graph.size(), edges.size());
  edges = decltype(edges)();
  // Tarjan's algorithm finishes a class only after all that it leads to.
  ends_.resize(
      1 + boost::strong_components(plain, boost::make_iterator_property_map(
                                              owner.begin(), get(boost::vertex_index, plain))));
  for (State state = 0; state < graph.size(); ++state) position[state] = ends_[owner[state] + 1]++;
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  for (State state = 0; state < graph.size(); ++state)
    states_[ends_[owner[state]] + position[state]] = state;
}

std::vector<Fate> find_fates(const Graph<ExtFloat>& graph, const Components& components) {
  std::vector<Fate> fates(graph.size());
  for (State number = 0; number < components.size(); ++number) {
    bool closed = true;
    bool may_live = false;
    for (const State state : components.members(number)) {
      for (const auto& edge : graph[state]) {
        closed = closed && edge.target < graph.size() && components.owner[edge.target] == number;
        may_live = may_live || (edge.target < graph.size() && fates[edge.target] != Fate::dies);
      }
    }
    for (const State state : components.members(number))
      fates[state] = closed ? Fate::returns : may_live ? Fate::may_live : Fate::dies;
  }
  return fates;
}

bool all_can_leave(const Graph<ExtFloat>& graph, const IncomingEdges& incoming) {
  std::vector<std::uint8_t> leaves(graph.size());
  std::vector<State> found;
  found.reserve(graph.size());
  for (State state = 0; state < graph.size(); ++state) {
    leaves[state] = std::ranges::any_of(
                        graph[state], [&](const auto& edge) { return edge.target >= graph.size(); })
                        ? 1
                        : 0;
    if (leaves[state] != 0) found.push_back(state);
  }
  for (std::size_t next = 0; next < found.size() && found.size() < graph.size(); ++next) {
    for (const IncomingEdges::Edge& edge : incoming[found[next]]) {
      if (std::exchange(leaves[edge.source], 1) == 0) found.push_back(edge.source);
    }
  }
  return found.size() == graph.size();
}

}  // namespace sojourn::exact
