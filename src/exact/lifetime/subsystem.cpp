#include "exact/lifetime/subsystem.hpp"

#include <numeric>

namespace sojourn::exact {

IncomingEdges::IncomingEdges(const Subsystem& system) : ends_(system.size() + std::size_t{2}) {
  const auto each_edge = [&](auto visit) {
    for (State state = 0; state < system.size(); ++state) {
      const std::size_t first = system.graph->ends[system.whole(state)];
      system.for_each_edge(state, [&](std::size_t edge, State target) {
        if (target != Subsystem::outside && target != state)
          visit(target, Edge{state, static_cast<std::uint32_t>(edge - first)});
      });
    }
  };
  each_edge([&](State target, Edge) { ++ends_[target + std::size_t{2}]; });
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  edges_.resize(ends_.back());
  each_edge([&](State target, Edge edge) { edges_[ends_[target + std::size_t{1}]++] = edge; });
}

}  // namespace sojourn::exact
