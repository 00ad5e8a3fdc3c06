// The questions up to a horizon whose answer is a value for each cell.

#include "exact/cell_values.hpp"

#include "exact/method.hpp"

#include "exact/powers.hpp"

namespace sojourn {
namespace {

using namespace exact;

/// Forward, the cells that are occupied. Backward, all that a walker can stand on.
CellValues solve(const model::Generator& model, Direction direction, const Execution& execution) {
  const bool backward = direction == Direction::backward;
  require_no_memory(model, "a value for each cell");
  CellCollector cells(model);
  const auto add = [&](const model::Point& cell, ExtFloat value) {
    if (model.has_ended(cell)) value = {};
    if (backward || !value.is_zero()) cells.add(cell, value);
  };

  if (const auto states = states_for_squaring(model, direction, 0)) {
    const Powers powers(*states, execution);
    const Powers::Vector values =
        backward ? powers.survival_by_state() : powers.advanced(powers.start(), model.steps());
    for (State state = 0; state < states->size(); ++state)
      add(states->point(state), values[state].rounded());
    return cells.finish();
  }

  const auto stepper =
      make_stepper(model, direction, execution,
                   stepping_cost(model, direction).states * CellList::bytes_per_cell(model));
  stepper->solve([&](auto& vector) {
    Progress progress(execution, stepper->updates());
    constexpr std::uint64_t steps_between_checks = 64;
    for (std::uint64_t step = 0; step < model.steps(); step += steps_between_checks) {
      vector.advance(std::min(steps_between_checks, model.steps() - step), progress);
      if (!vector.can_trust(ExtFloat())) return false;  // here even the smallest cell is an answer
    }
    stepper->for_each_state(
        Stepper::States::all, [&](const model::Point& state, std::size_t index) {
          add(state, backward && model.steps() == 0 ? ExtFloat(1) : vector.chance_at(index));
        });
    return true;
  });
  return cells.finish();
}

CellTable visits_by_squaring(const StateSpace& states, const Execution& execution) {
  const Powers powers(states, execution);
  const Powers::Vector before = powers.summed(states.model().steps());
  const Powers::Vector last = powers.advanced(powers.start(), states.model().steps());
  CellList cells(states.model());
  std::vector<ExtFloat> visits;
  std::vector<ExtFloat> departures;
  for (State state = 0; state < states.size(); ++state) {
    cells.add(states.point(state));
    visits.push_back(departures.emplace_back(before[state].rounded()) + last[state].rounded());
  }
  return tabulate_visits(states.model(), cells, std::move(visits), departures,
                         2 * powers.error_bound());
}

CellTable visits_by_stepping(const model::Generator& model, const Execution& execution) {
  const auto stepper = make_stepper(
      model, Direction::forward, execution,
      stepping_cost(model, Direction::forward).states * (CellList::bytes_per_cell(model) + 40));
  CellList cells(model);
  std::vector<std::size_t> indices;
  stepper->for_each_state(Stepper::States::all, [&](const model::Point& state, std::size_t index) {
    cells.add(state);
    indices.push_back(index);
  });
  std::vector<ExtFloat> visits;
  std::vector<ExtFloat> departures;
  stepper->solve([&](auto& vector) {
    Progress progress(execution, stepper->updates());
    visits.assign(indices.size(), {});
    for (std::uint64_t step = 0;; ++step) {
      if (step == model.steps()) departures = visits;
      for (std::size_t i = 0; i < indices.size(); ++i) visits[i] += vector.chance_at(indices[i]);
      if (step == model.steps()) return true;
      vector.advance(1, progress);
      if (!vector.can_trust(ExtFloat())) return false;
    }
  });
  return tabulate_visits(model, cells, std::move(visits), departures,
                         stepper->error_bound(static_cast<double>(model.steps())));
}

}  // namespace

CellTable exact_visits(const Walk& walk, const Execution& execution) {
  const model::Generator& model = stepped_generator_of(walk);
  require_no_memory(model, "a value for each cell");
  const auto states = states_for_squaring(model, Direction::forward, 0);
  return states ? visits_by_squaring(*states, execution) : visits_by_stepping(model, execution);
}

CellValues exact_position(const Walk& walk, const Execution& execution) {
  return solve(stepped_generator_of(walk), Direction::forward, execution);
}

CellValues exact_survival_by_start(const Walk& walk, const Execution& execution) {
  require_bounded(stepped_generator_of(walk), "survival from every start");
  return solve(stepped_generator_of(walk), Direction::backward, execution);
}

}  // namespace sojourn
