#include "simulate/columns/lattice_tables.hpp"

#include "core/resources.hpp"

namespace sojourn::simulate {

LatticeTables::LatticeTables(const model::Lattice& lattice, const Execution& execution)
    : rules(lattice),
      deltas((lattice.axes() + 3) / 4),
      kill(to_ext_float(lattice.kill()).to_double()) {
  const model::Box box = rules.reach(rules.steps());
  double room = static_cast<double>(memory_limit(execution)) / 4;
  const auto add = [&](const model::CellRule& rule) {
    tables.emplace_back(rule, box, room);
    return tables.size() - 1;
  };

  const auto add_delta = [&](const model::Point& delta) {
    for (std::vector<std::uint64_t>& group : deltas) group.push_back(0);
    for (std::size_t axis = 0; axis < rules.axes(); ++axis)
      deltas[axis / 4].back() |= static_cast<std::uint64_t>(delta[axis] + delta_bias)
                                 << (axis % 4 * 16);
  };

  for (const model::WeightedMove& move : rules.moves()) {
    for (const model::CellRule& weight : move.weights) {
      weights.push_back(add(weight));
      add_delta(move.delta);
    }
    if (rules.weights_vary()) continue;
    chances.push_back(move.chance.to_double());
    add_delta(move.delta);
  }
  add_delta({});

  const model::Terrain& terrain = rules.board().terrain();
  for (const model::CellRule& where : terrain.wall_regions()) walls.push_back(add(where));
  for (const model::CellType type : terrain.formula_traps()) {
    const model::Terrain::Kind& kind = *terrain.named(type);
    Trap& trap = traps.emplace_back(Trap{type});
    if (kind.where) trap.where = add(*kind.where);
    if (kind.kill_rule) trap.kill_rule = add(*kind.kill_rule);
  }
  if (rules.kill_rule()) kill_rule = add(*rules.kill_rule());
}

}  // namespace sojourn::simulate
