#include "output/sweep_columns.hpp"

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/archive.hpp"

namespace sojourn::output {

SweepColumns::SweepColumns(const input::Sweep& sweep, std::initializer_list<std::string_view> taken)
    : sweep_(sweep) {
  for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
    columns_.push_back({sweep.axes[axis].key, axis, sweep.axes[axis].values});
  for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
    const auto& [key, cases] = sweep.axes[axis];
    const auto set = [&, size = cases.size()](const std::string& name, std::size_t position,
                                              const Json& value) {
      auto column = std::ranges::find(columns_, name, &Column::name);
      if (column == columns_.end())
        column = columns_.insert(column, {name, axis, std::vector<input::SweepValue>(size)});
      if (column->axis != axis) return;
      column->values[position] = {
          abridge(value.is_string() ? value.get<std::string>() : dump(value), 200), "",
          value.is_number() ? std::optional(value.get<double>()) : std::nullopt};
    };
    for (std::size_t position = 0; key == "cases" && position < cases.size(); ++position) {
      const Json table = Json::parse(cases[position].json);
      for (const auto& [name, value] : table.items()) {
        if (name != "parameters" && name != "name") set(name, position, value);
        if (name != "parameters") continue;
        for (const auto& [parameter, given] : value.items())
          set("parameters." + parameter, position, given);
      }
    }
  }
  std::erase_if(columns_,
                [&](const Column& column) { return std::ranges::count(taken, column.name) > 0; });
}

std::string_view SweepColumns::guide_heading() const {
  return std::ranges::count(columns_, "guide", &Column::name) > 0 ? "guide_used" : "guide";
}

void SweepColumns::write(CsvWriter& csv, std::size_t point) const {
  for (const Column& column : columns_) {
    const input::SweepValue& value = column.values[sweep_.position(point, column.axis)];
    value.number ? csv.real(column.name, value.number) : csv.text(column.name, value.text);
  }
}

}  // namespace sojourn::output
