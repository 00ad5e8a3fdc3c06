#include "simulate/lattice/step_tables.hpp"

namespace sojourn::simulate {

StepTables::StepTables(const model::Lattice& rules)
    : rules_(rules), moves_(rules.moves()), kill_(to_ext_float(rules.kill()).to_double()) {
  const model::Terrain& terrain = rules.board().terrain();
  for (model::CellType type = 0; type < terrain.types(); ++type) {
    const double chance = terrain.kill(type).to_double();
    const double units = chance * (variate_mask + 1);
    risks_.push_back(chance < 1 ? static_cast<std::uint8_t>(std::ceil(units)) : certain_risk);
    tails_.push_back(units - (std::ceil(units) - 1));
    has_soft_traps_ = has_soft_traps_ || (chance > 0 && chance < 1);
  }
}

}  // namespace sojourn::simulate
