#include "exact/cell_values.hpp"

#include <algorithm>
#include <numeric>

#include "exact/rounding.hpp"

namespace sojourn::exact {

CellTable CellList::sort() {
  const auto before = [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(at(a), at(b));
  };
  const auto sorted = static_cast<std::uint32_t>(order_.size());
  order_.resize(size());
  std::iota(order_.begin() + sorted, order_.end(), sorted);
  std::stable_sort(order_.begin() + sorted, order_.end(), before);
  std::inplace_merge(order_.begin(), order_.begin() + sorted, order_.end(), before);
  CellTable table{axes_};
  table.coordinates.reserve(coordinates_.size());
  for (const std::uint32_t index : order_) {
    table.coordinates.insert(table.coordinates.end(), at(index).begin(), at(index).end());
    if (!model_.has_coordinates()) table.names.push_back(model_.name_of((*this)[index]));
  }
  return table;
}

CellTable::Column CellList::column(std::string name, const std::vector<ExtFloat>& values,
                                   double bound, std::optional<ExtFloat> most) const {
  CellTable::Column column{.name = std::move(name), .relative_error_bound = bound};
  column.values.reserve(order_.size());
  for (const std::uint32_t index : order_)
    column.values.push_back(std::min(values[index], most.value_or(values[index])).probability());
  return column;
}

std::optional<std::size_t> CellList::find(const model::Point& cell) const {
  const std::span<const std::int64_t> wanted = std::span(cell).first(axes_);
  const auto found = std::ranges::partition_point(order_, [&](std::uint32_t index) {
    return std::ranges::lexicographical_compare(at(index), wanted);
  });
  return found != order_.end() && std::ranges::equal(at(*found), wanted)
             ? std::optional<std::size_t>(*found)
             : std::nullopt;
}

CellValues CellCollector::finish() {
  CellTable table = cells_.sort();
  return {table.axes, std::move(table.coordinates),
          cells_.column("", values_, 0, ExtFloat(1)).values, std::move(table.names)};
}

CellTable tabulate_visits(const model::Generator& model, CellList& cells,
                          std::vector<ExtFloat> visits, const std::vector<ExtFloat>& departures,
                          double bound) {
  cells.sort();
  std::vector<ExtFloat> deaths(cells.size());
  // No walker is ever alive on a certain trap, so it is not among the cells yet.
  std::map<model::Point, ExtFloat> elsewhere;
  double terms = 0;
  model::Transitions<ExtFloat> ends;
  for (std::size_t index = 0; index < deaths.size(); ++index) {
    const model::Point cell = cells[index];
    // Those who start on an exit die there without a visit.
    if (model.has_ended(cell)) deaths[index] += std::exchange(visits[index], {});
    if (departures[index].is_zero() || model.has_ended(cell)) continue;
    model.deaths(cell, ends);
    terms += static_cast<double>(ends.size());
    for (const model::Transition<ExtFloat>& end : ends) {
      const std::optional<std::size_t> place = end.target == cell ? index : cells.find(end.target);
      (place ? deaths[*place] : elsewhere[end.target]) += departures[index] * end.chance;
    }
  }
  for (const auto& [cell, chance] : elsewhere) {
    cells.add(cell);
    deaths.push_back(chance);
  }
  visits.resize(cells.size());
  CellTable table = cells.sort();

  table.columns.push_back(cells.column("visits", visits, bound));
  table.columns.push_back(cells.column(
      "deaths", deaths, bound + rounding_bound(terms + model.roundings() + 1), ExtFloat(1)));
  return table;
}

}  // namespace sojourn::exact
