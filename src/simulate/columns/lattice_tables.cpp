#include "simulate/columns/lattice_tables.hpp"

#include "core/resources.hpp"

namespace sojourn::simulate {

LatticeTables::LatticeTables(const model::Lattice& lattice, const Execution& execution)
    : rules(lattice), deltas(lattice.axes()), kill(to_ext_float(lattice.kill()).to_double()) {
  const model::Box box = rules.reach(rules.steps());
  double room = static_cast<double>(memory_limit(execution)) / 4;
  const auto add = [&](const model::CellRule& rule) {
    room -= box.cells() * sizeof(double);
    tables.emplace_back(rule, room >= 0 && box.cells() <= 0x1p24 ? &box : nullptr);
    return tables.size() - 1;
  };

  double sum = 0;
  for (const model::WeightedMove& move : rules.moves()) {
    if (rules.weights_vary()) weights.emplace_back();
    for (const model::CellRule& weight : move.weights) weights.back().push_back(add(weight));
    if (!rules.weights_vary()) sums.push_back(sum += move.chance.to_double());
    for (std::size_t axis = 0; axis < rules.axes(); ++axis)
      deltas[axis].push_back(static_cast<double>(move.delta[axis]));
  }
  for (double& running : sums) running /= sum;
  if (!sums.empty()) sums.pop_back();
  for (std::vector<double>& along : deltas) along.push_back(0);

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
