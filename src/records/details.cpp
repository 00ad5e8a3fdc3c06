#include "records/details.hpp"

#include <algorithm>

#include "core/progress.hpp"
#include "exact/method.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::records {
namespace {

using exact::Direction;
using Pool = HeatMapBuilder::Pool;

HeatMap make_heat_map(const CellValues& cells, Pool pool) {
  if (cells.values.empty() || !cells.names.empty()) return {};
  const auto cell = [&](std::size_t index) {
    return model::to_point(std::span(cells.coordinates).subspan(index * cells.axes, cells.axes));
  };
  model::Box box = model::Box::of(cell(0));
  for (std::size_t i = 0; i < cells.values.size(); ++i) box = box.including(cell(i));
  HeatMapBuilder map(box, cells.axes, cells.axes == 1 ? 400 : 80);
  for (std::size_t i = 0; i < cells.values.size(); ++i) map.add(cell(i), ExtFloat(cells.values[i]));
  return map.finish(pool);
}

/// Both lists are in the order of the states' numbers.
std::vector<StateValues> list_states(const CellValues& position, const CellValues& by_start) {
  const CellValues& all = by_start.names.empty() ? position : by_start;
  std::vector<StateValues> states;
  for (std::size_t i = 0, occupied = 0; i < all.names.size(); ++i) {
    StateValues& one = states.emplace_back(StateValues{all.names[i]});
    if (occupied < position.values.size() && position.coordinates[occupied] == all.coordinates[i])
      one.position = position.values[occupied++];
    if (&all == &by_start) one.survival = by_start.values[i];
  }
  constexpr std::size_t most_listed = 40;
  if (states.size() <= most_listed) return states;
  std::ranges::stable_sort(states, std::greater<>(), &StateValues::position);
  states.resize(most_listed / 2);
  return states;
}

/// These tables often need the slower arithmetic, and give files with a row for every cell.
bool is_cheap(const Walk& walk, Direction direction, double operations) {
  return exact::stepping_cost(model_of(walk), direction).states <= 1e6 &&
         20 * exact::operations(model_of(walk), direction) <= operations;
}

/// Empty if a formula has a fault on a cell that only walkers from other starts can reach in time.
CellValues survival_by_start(const Walk& walk, double operations, const Execution& execution) {
  try {
    return is_cheap(walk, Direction::backward, operations)
               ? exact_survival_by_start(walk, execution)
               : CellValues();
  } catch (const LimitError&) {
    throw;
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

Details find_details(const Walk& walk, double operations, const Execution& execution) {
  const model::Model& model = model_of(walk);

  Details details;
  try {
    if (model.has_memory() || !is_cheap(walk, Direction::forward, operations)) return details;
    details.law = exact_law(walk, CurveDetail::thinned, part_of(execution, 0, 0.4));
    details.position = exact_position(walk, part_of(execution, 0.4, 0.7));
    details.position_map = make_heat_map(details.position, Pool::sum);
    if (model.state_box().cells() <= 1e6) {
      details.by_start = survival_by_start(walk, operations, part_of(execution, 0.7, 1));
      details.by_start_map = make_heat_map(details.by_start, Pool::mean);
    }
    details.states = list_states(details.position, details.by_start);
  } catch (const LimitError&) {
    details.final = false;
  }
  return details;
}

}  // namespace sojourn::records
