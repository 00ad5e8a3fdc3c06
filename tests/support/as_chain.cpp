#include "support/as_chain.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "model/generator.hpp"

namespace sojourn::test {
namespace {

struct Parts {
  std::vector<Edge> edges;
  std::vector<ChainExit> exits;
  StartStates start;
};

/// `kill` is left to the chain's own key.
Parts take_apart(WalkSpec spec) {
  spec.kill = 0;
  const Walk walk(spec);
  const model::Generator& model = generator_of(walk);
  Parts parts;
  std::set<std::uint32_t> exits;
  model::Transitions<Rational> row;
  model.for_each(model::Generator::Seeds::everywhere, 1e6, [&](const model::Point& cell) {
    model.transitions(cell, row);
    for (const auto& one : row) {
      if (!one.survives()) exits.insert(one.exit);
      parts.edges.push_back(
          {model.name_of(cell),
           one.survives() ? model.name_of(one.target) : model.exit_names()[one.exit], one.chance});
    }
  });
  for (const std::uint32_t exit : exits)
    parts.exits.push_back({model.exit_names()[exit], {model.exit_names()[exit]}});
  model.for_each(model::Generator::Seeds::start, 1e6, [&](const model::Point& cell) {
    parts.start.states.push_back(model.name_of(cell));
  });
  return parts;
}

}  // namespace

ChainSpec as_chain(const WalkSpec& spec) {
  const Parts parts = take_apart(spec);
  return {edges_from_list(parts.edges), parts.start, spec.steps, parts.exits, spec.kill};
}

std::string as_chain_keys(const WalkSpec& spec) {
  const Parts parts = take_apart(spec);
  std::string text =
      fmt::format("steps = {}\nkill = '{}'\nstart.states = ['{}']\nedges = [\n", spec.steps,
                  spec.kill.to_string(), join(parts.start.states, "', '"));
  for (const Edge& edge : parts.edges)
    text += fmt::format("['{}', '{}', '{}'],\n", edge.from, edge.to, edge.weight.to_string());
  std::vector<std::string> exits;
  exits.reserve(parts.exits.size());
  for (const ChainExit& exit : parts.exits)
    exits.push_back(fmt::format("'{0}' = ['{0}']", exit.name));
  return text + fmt::format("]\nexits = {{ {} }}\n", join(exits, ", "));
}

}  // namespace sojourn::test
