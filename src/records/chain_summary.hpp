// A chain as it was understood, in plain data that can be printed, drawn and stored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sojourn::model {
class SparseChain;
}
namespace sojourn::simulate {
struct Path;
}

namespace sojourn::records {

/// Some states that have something in common.
struct StateSet {
  std::uint64_t count = 0;
  /// The names of the first few.
  std::vector<std::string> first{};
};

struct ExitSummary {
  std::string name{};
  StateSet states{};
  /// Whether it takes what the rows of a matrix lack of 1.
  bool remainder = false;
  bool reachable = false;
};

struct GraphNode {
  std::string name{};
  /// The exit that arriving here takes; empty if none.
  std::string exit{};
  /// The chance of starting here, as text; empty if it is 0.
  std::string start{};
  /// The remainder is drawn like a state, but is none.
  bool is_state = true;
};

struct GraphEdge {
  /// Indices of nodes.
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  /// Exact, and rounded.
  std::string fraction{};
  double chance = 0;
};

struct ChainSummary {
  std::uint64_t states = 0;
  std::uint64_t edges = 0;
  std::uint64_t most_edges = 0;
  /// The states that a walker can start or arrive on.
  std::uint64_t reachable = 0;
  StateSet start{};
  bool equal_start = true;
  /// Reachable states that cannot be left and are no exit.
  StateSet holding{};
  std::uint64_t exit_count = 0;
  /// The first of them.
  std::vector<ExitSummary> exits{};
  /// The whole graph, if it is small enough to draw. Edges that no walker can take are left out.
  std::vector<GraphNode> nodes{};
  std::vector<GraphEdge> graph{};
  /// A few walkers' paths, as text.
  std::vector<std::string> paths{};
};

ChainSummary summarise(const model::SparseChain& chain, const std::vector<simulate::Path>& paths);

}  // namespace sojourn::records
