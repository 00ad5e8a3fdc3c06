#include "simulate/columns/state_table.hpp"

#include <map>
#include <numeric>

namespace sojourn::simulate {
namespace {

using model::State;

constexpr double most_columns = 0x1p18;
constexpr std::size_t most_targets = std::size_t{1} << 16U;

using Row = std::vector<std::pair<State, double>>;

void add_row(const Row& row, StateTable& table) {
  // Masses are out of 2^63, and what rounding leaves goes to the greatest.
  const std::size_t columns = std::size_t{1} << table.column_bits;
  const std::uint64_t capacity = (std::uint64_t{1} << 63U) >> table.column_bits;
  std::vector<std::uint64_t> mass(columns);
  for (std::size_t i = 0; i < row.size(); ++i)
    mass[i] = static_cast<std::uint64_t>(row[i].second * 0x1p63);
  *std::max_element(mass.begin(), mass.end()) +=
      capacity * columns - std::accumulate(mass.begin(), mass.end(), std::uint64_t{0});

  const std::size_t first = table.entries.size();
  const auto target = [&](std::size_t column) {
    return row[std::min(column, row.size() - 1)].first;
  };
  for (std::size_t column = 0; column < columns; ++column)
    table.entries.push_back({0, target(column) * 0x10001U});
  table.tails.resize(first + columns);
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  pair_columns(mass, capacity, light, heavy,
               [&](std::size_t column, std::uint64_t own, std::size_t donor) {
                 table.entries[first + column] = {static_cast<std::uint32_t>(own >> 31U),
                                                  target(column) | target(donor) << 16U};
                 table.tails[first + column] = static_cast<std::uint32_t>(own << 1U);
               });
}

}  // namespace

std::optional<StateTable> StateTable::of(const model::Model& model, const Execution& execution) {
  const auto space =
      model::StateSpace::explore(model, model::Search::to_horizon(model),
                                 std::min(0x1p15, most_columns / model.most_moves(1)), execution);
  if (!space || space->size() + space->exits() > most_targets) return std::nullopt;
  const model::Graph<double> graph =
      space->graph<ExtFloat>([](ExtFloat chance) { return chance.to_double(); });
  std::vector<Row> rows;
  StateTable table{&model, space->size(), 1};
  for (State state = 0; state < graph.size(); ++state) {
    std::map<State, double> merged;
    for (const auto& edge : graph[state]) merged[edge.target] += edge.chance;
    rows.emplace_back(merged.begin(), merged.end());
    while (std::size_t{1} << table.column_bits < merged.size()) ++table.column_bits;
  }
  for (const Row& row : rows) add_row(row, table);
  if (space->starts() == 1) return table;
  std::vector<double> chances;
  std::vector<State> starts;
  for (State state = 0; state < space->starts(); ++state) {
    chances.push_back((space->start_weight(state) / space->total_start_weight()).to_double());
    starts.push_back(state);
  }
  table.starts.emplace().add_row(chances, starts);
  return table;
}

}  // namespace sojourn::simulate
