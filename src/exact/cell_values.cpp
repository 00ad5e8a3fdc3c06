// The two questions whose answer is a value for each cell.

#include "exact/cell_values.hpp"

#include "exact/method.hpp"

#include "exact/powers.hpp"

namespace sojourn {
namespace {

using namespace exact;

/// Forward, the cells that are occupied. Backward, all that a walker can stand on.
CellValues solve(const model::Model& model, Direction direction, const Execution& execution) {
  const bool backward = direction == Direction::backward;
  require_no_memory(model, "a value for each cell");
  CellCollector cells;
  const auto add = [&](const model::Point& cell, ExtFloat value) {
    if (backward || !value.is_zero()) cells.add(cell, value);
  };

  if (const auto states = states_for_squaring(model, direction, 0)) {
    const Powers powers(*states, execution);
    const Powers::Vector values =
        backward ? powers.survival_by_state() : powers.advanced(powers.start(), model.steps());
    for (State state = 0; state < states->size(); ++state)
      add(states->point(state), values[state].rounded());
    return cells.finish(model);
  }

  const auto stepper =
      make_stepper(model, direction, execution,
                   stepping_cost(model, direction).states * CellCollector::bytes_per_cell);
  stepper->solve([&](auto& vector) {
    Progress progress(execution, stepper->updates());
    constexpr std::uint64_t steps_between_checks = 64;
    for (std::uint64_t step = 0; step < model.steps(); step += steps_between_checks) {
      vector.advance(std::min(steps_between_checks, model.steps() - step), progress);
      if (!vector.can_trust(ExtFloat())) return false;  // here even the faintest cell is an answer
    }
    stepper->for_each_state(
        Stepper::States::all, [&](const model::Point& state, std::size_t index) {
          add(state, backward && model.steps() == 0 ? ExtFloat(1) : vector.chance_at(index));
        });
    return true;
  });
  return cells.finish(model);
}

}  // namespace

CellValues exact_position(const Walk& walk, const Execution& execution) {
  return solve(model_of(walk), Direction::forward, execution);
}

CellValues exact_survival_by_start(const Walk& walk, const Execution& execution) {
  require_bounded(model_of(walk), "survival from every start");
  return solve(model_of(walk), Direction::backward, execution);
}

}  // namespace sojourn
