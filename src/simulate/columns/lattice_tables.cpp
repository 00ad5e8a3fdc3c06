#include "simulate/columns/lattice_tables.hpp"

#include "core/resources.hpp"

namespace sojourn::simulate {

LatticeTables::LatticeTables(const model::Lattice& lattice, const Execution& execution)
    : rules(lattice),
      terrain(lattice, execution),
      deltas(lattice.axes()),
      kill(to_ext_float(lattice.kill()).to_double()) {
  const model::Box box = rules.reach(rules.steps());
  double room = static_cast<double>(memory_limit(execution)) / 4;
  const auto add = [&](const model::CellRule& rule) {
    tables.emplace_back(rule, box, room);
    return tables.size() - 1;
  };

  const auto add_symbol = [&](const model::Point& delta) {
    for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
      deltas[axis][0][symbols] = static_cast<std::uint8_t>(delta[axis]);
      deltas[axis][1][symbols] = static_cast<std::uint8_t>(delta[axis] >> 8);
    }
    ++symbols;
  };
  if (!rules.weights_vary()) moves.emplace(rules.moves());
  while (moves && symbols < moves->columns()) add_symbol(rules.deltas()[moves->move_of(symbols)]);
  for (const model::WeightedMove& move : rules.moves()) {
    for (const model::CellRule& weight : move.weights) {
      weights.push_back(add(weight));
      add_symbol(move.delta);
    }
  }
  if (!moves && symbols < limits::moves) add_symbol({});

  const model::Terrain& ground = rules.board().terrain();
  for (const model::CellRule& where : ground.wall_regions()) walls.push_back(add(where));
  for (const model::CellType type : ground.formula_traps()) {
    const model::Terrain::Kind& kind = *ground.named(type);
    if (!kind.where) continue;
    traps.push_back({rules.exits().of_trap(type), add(*kind.where), kind.kill.to_double()});
    if (kind.kill_rule) traps.back().kill_rule = add(*kind.kill_rule);
  }
  if (rules.kill_rule()) kill_rule = add(*rules.kill_rule());
}

}  // namespace sojourn::simulate
