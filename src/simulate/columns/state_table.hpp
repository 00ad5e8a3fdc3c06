#pragma once

#include "model/alias_table.hpp"
#include "model/state_space.hpp"

namespace sojourn::simulate {

/// The steps of a listed model, in two tiers. Some bits of a random byte pick one of a state's
/// buckets, which nearly always names the target. A few buckets stand for what is left of the
/// chances, and then an alias table decides. Targets are as in a Graph.
struct StateTable {
  /// The graph is that of the space, or its jump chain.
  StateTable(const model::StateSpace& space, const model::Graph<ExtFloat>& graph,
             std::uint64_t steps);

  std::uint64_t horizon;
  model::State states;
  /// A bucket that names no target holds this plus its state.
  model::State first_undecided;
  /// A state has 2 to this power buckets.
  unsigned bits = 8;
  /// Empty if they would not stay in the cache, or would decide too few steps. That choice is part
  /// of every seeded result, so it does not follow the machine.
  std::vector<std::uint16_t> buckets;
  /// A row for each state, and then one for the start if there are several.
  model::AliasTable rest;
  bool has_one_start;
};

}  // namespace sojourn::simulate
