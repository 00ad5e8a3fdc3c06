#include "simulate/columns/state_table.hpp"

#include <numeric>

#include "model/listed_walkers.hpp"

namespace sojourn::simulate {

StateTable::StateTable(const model::StateSpace& space, const model::Graph<ExtFloat>& graph,
                       std::uint64_t steps)
    : horizon(steps),
      states(space.size()),
      first_undecided(states + space.exits()),
      has_one_start(space.starts() == 1) {
  while (bits > 0 && std::uint64_t{states} << bits > 1U << 20U) --bits;
  const auto undecided = [&](unsigned with_bits) {
    double decided = 0;
    for (const auto& edge : graph.edges)
      decided += std::floor(edge.chance.to_double() * (1U << with_bits));
    return 1 - decided / (1U << with_bits) / states;
  };
  // A smaller table stays in a nearer cache.
  const double least_undecided = undecided(bits);
  while (bits > 0 && undecided(bits - 1) < least_undecided + 0.003) --bits;
  const auto count = static_cast<double>(1U << bits);
  const bool has_buckets =
      std::uint64_t{states} + first_undecided <= 0x10000 && least_undecided <= 0.25;

  std::vector<double> chances;
  std::vector<model::State> targets;
  for (model::State state = 0; state < states; ++state) {
    chances.clear();
    targets.clear();
    for (const auto& [target, exact] : graph[state]) {
      const double chance = exact.to_double();
      const double whole = has_buckets ? std::floor(chance * count) : 0;
      buckets.insert(buckets.end(), static_cast<std::size_t>(whole),
                     static_cast<std::uint16_t>(target));
      if (chance * count == whole) continue;
      chances.push_back(chance * count - whole);
      targets.push_back(target);
    }
    if (has_buckets)
      buckets.resize((state + std::size_t{1}) << bits,
                     static_cast<std::uint16_t>(first_undecided + state));
    const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
    for (double& chance : chances) chance /= total;
    rest.add_row(chances, targets);
  }
  targets.resize(space.starts());
  std::iota(targets.begin(), targets.end(), 0);
  rest.add_row(chances_of_starts(space), targets);
}

}  // namespace sojourn::simulate
