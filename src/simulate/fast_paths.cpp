#include "simulate/fast_paths.hpp"

#include "core/kernel_access.hpp"
#include "simulate/columns/engines.hpp"
#include "simulate/direct.hpp"
#include "simulate/lattice/engines.hpp"
#include "simulate/lattice/populations.hpp"
#include "simulate/lattice/product_walk.hpp"
#include "simulate/sparse.hpp"

namespace sojourn::simulate {
namespace {

Engine homogeneous_engine(const model::Lattice& lattice, const Execution& execution) {
  if (lattice.has_memory()) return memory_engine(lattice, execution);
  const auto tables = std::make_shared<const StepTables>(lattice);
  Engine engine =
      is_scalar(execution.kernel) ? scalar_engine(*tables) : byte_engine(*tables, execution.kernel);
  if (!engine) engine = cell_engine(*tables, word_engine(*tables, execution), execution);
  return [tables, engine = std::move(engine)](Block& block, Tally& tally) {
    return engine(block, tally);
  };
}

}  // namespace

Engine make_engine(const model::Model& model, const Execution& execution) {
  if (model.steps() == 0) return [](Block& block, Tally&) { return block.walkers(); };
  if (model.lattice() != nullptr) return homogeneous_engine(*model.lattice(), execution);
  if (model.on_board() == nullptr)
    return sparse_engine(states_for_tables(model, execution), execution);
  if (auto table = model.has_memory() ? std::nullopt : StateTable::of(model, execution))
    return table_engine(std::move(*table), execution.kernel);
  return tableless_engine(*model.on_board(), execution);
}

Engine tableless_engine(const model::BoardModel& model, const Execution& execution) {
  if (model.has_memory()) return direct_engine(model, execution);
  if (const auto* lattice = dynamic_cast<const model::Lattice*>(&model))
    return column_engine(*lattice, execution);
  return column_engine(dynamic_cast<const model::LandscapeChain&>(model), execution);
}

std::unique_ptr<ScalarStepper> make_scalar_stepper(const model::Model& model,
                                                   const Execution& execution,
                                                   bool within_horizon) {
  if (model.lattice() != nullptr) return lattice_stepper(*model.lattice(), execution);
  if (model.on_board() != nullptr) return direct_stepper(*model.on_board(), execution);
  return sparse_stepper(states_for_tables(model, execution, within_horizon), execution);
}

std::shared_ptr<WeightedWalk> make_weighted_walk(const model::Model& model, Guidance guidance,
                                                 const Execution& execution) {
  if (const model::Lattice* lattice = model.lattice()) {
    auto walk = guidance == Guidance::product_form ? product_walk(*lattice, execution) : nullptr;
    return walk ? walk : lattice_weighted_walk(*lattice, guidance != Guidance::none, execution);
  }
  if (model.on_board() == nullptr)
    return sparse_weighted_walk(states_for_tables(model, execution), execution);
  // This number is part of every seeded result, so it must not follow the machine.
  constexpr double most_moves = 0x1p20;
  const auto states = model.has_memory()
                          ? std::nullopt
                          : model::StateSpace::explore(model, model::Search::to_horizon(model),
                                                       most_moves / model.most_moves(1), execution);
  return states ? sparse_weighted_walk(*states, execution)
                : direct_weighted_walk(*model.on_board());
}

}  // namespace sojourn::simulate
