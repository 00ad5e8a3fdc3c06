#include "exact/lifetime/tables.hpp"

#include <fmt/format.h>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "exact/cell_values.hpp"

namespace sojourn::exact {
namespace {

using Vector = Resolvent::Vector;

CellList list_cells(const System& system, State count) {
  CellList cells(system.states.model());
  for (State state = 0; state < count; ++state) cells.add(system.states.point(state));
  return cells;
}

template <typename Test>
void mark_infinite(const System& system, const CellList& cells, State count, Test is_infinite,
                   CellTable::Column& column) {
  for (std::size_t row = 0; !system.fates.empty() && row < column.values.size(); ++row) {
    if (cells.order()[row] >= count || !is_infinite(system.fate(cells.order()[row]))) continue;
    column.infinite.resize(column.values.size());
    column.infinite[row] = true;
    column.values[row] = {};
  }
}

/// The chance of taking an exit in the next step, from each state.
Vector chances_of(const System& system, State exit) {
  Vector chances(system.graph.size());
  for (State state = 0; state < chances.size(); ++state) {
    for (const auto& edge : system.graph[state]) {
      if (edge.target == chances.size() + exit) chances[state] += edge.chance;
    }
  }
  return chances;
}

}  // namespace

CellTable tabulate_by_start(const System& system, Resolvent& resolvent,
                            const Resolvent::Solution* means, bool with_exits,
                            const Execution& execution, std::vector<std::string>& notes) {
  const State size = system.graph.size();
  CellList cells = list_cells(system, size);
  CellTable table = cells.sort();
  if (means != nullptr) {
    table.columns.push_back(cells.column("mean_lifetime", means->values, means->bound));
    mark_infinite(
        system, cells, size, [](Fate fate) { return fate != Fate::dies; }, table.columns.back());
  }
  if (!with_exits) return table;

  std::vector<bool> possible(system.states.exits());
  for (const auto& edge : system.graph.edges) {
    if (edge.target >= size) possible[edge.target - size] = true;
  }
  const auto count = static_cast<std::uint64_t>(std::ranges::count(possible, true));
  const std::uint64_t columns = system.never() + (possible.back() ? 1 : 0);
  if (columns > 16'000 || 4.0 * sizeof(Probability) * size * static_cast<double>(columns) >
                              static_cast<double>(memory_limit(execution))) {
    notes.push_back(
        fmt::format("The chances by start are left out: {} are too many for a spreadsheet or for "
                    "the memory limit. Join some under one name.",
                    counted(columns, "exit")));
    return table;
  }
  for (State exit = 0; exit < columns; ++exit) {
    Resolvent::Solution chances{Vector(size, ExtFloat(possible[exit] ? 1 : 0))};
    if (possible[exit] && count > 1) {
      const Vector next = chances_of(system, exit);
      chances = resolvent.solve(next, SystemSide::right);
      resolvent.tighten(chances, next, SystemSide::right);
    }
    table.columns.push_back(cells.column("exit:" + system.states.model().exit_names()[exit],
                                         chances.values, chances.bound, ExtFloat(1)));
  }
  return table;
}

CellTable tabulate_visits(const System& system, const Resolvent::Solution& visits) {
  CellList cells = list_cells(system, system.reachable);
  const Vector reached(visits.values.begin(), visits.values.begin() + system.reachable);
  CellTable table = tabulate_visits(system.states.model(), cells, reached, reached, visits.bound);
  mark_infinite(
      system, cells, system.reachable, [](Fate fate) { return fate == Fate::returns; },
      table.columns.front());
  return table;
}

}  // namespace sojourn::exact
