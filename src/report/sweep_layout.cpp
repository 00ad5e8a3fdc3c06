#include "report/sweep_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "report/plotting.hpp"

namespace sojourn::report {
namespace {

/// Sets the axis, and returns the position of each of the key's values.
std::vector<double> lay_out(const input::SweepAxis& key, ChartAxis& axis, std::size_t room) {
  axis = {key.key};
  std::vector<double> positions;
  if (!is_numeric(key)) {
    std::size_t longest = 0;
    for (const input::SweepValue& value : key.values) {
      positions.push_back(static_cast<double>(positions.size()));
      axis.ticks.push_back({positions.back(), abridge(value.text, 24)});
      longest = std::max(longest, axis.ticks.back().label.size());
    }
    if ((longest + 1) * positions.size() > room)
      axis = {key.key + ", numbered from 0 in their order", ScaleKind::whole};
    axis.includes = {-0.5, positions.back() + 0.5};
    return positions;
  }
  for (const input::SweepValue& value : key.values) positions.push_back(*value.number);
  std::vector<double> sorted = positions;
  std::ranges::sort(sorted);
  // Values that crowd at the low end were meant for a logarithmic axis, as are numbers of walkers.
  const bool crowd =
      sorted.back() > 20 * sorted.front() && sorted[(sorted.size() - 1) / 2] < 0.15 * sorted.back();
  if (sorted.front() > 0 && (crowd || key.key == "walkers" || key.key == "max_steps")) {
    axis.kind = ScaleKind::log;
    for (double& position : positions) position = std::log10(position);
  } else if (std::ranges::all_of(sorted, [](double value) { return value == std::floor(value); })) {
    axis.kind = ScaleKind::whole;
  }
  const auto [least, most] = std::ranges::minmax(positions);
  axis.includes = {least - (most - least) / 20, most + (most - least) / 20};
  const bool can_mark_each = std::ranges::all_of(
      key.values, [](const input::SweepValue& value) { return value.text.size() < 9; });
  for (std::size_t i = 0; positions.size() <= 4 && can_mark_each && i < positions.size(); ++i)
    axis.ticks.push_back({positions[i], key.values[i].text});
  std::ranges::sort(axis.ticks, {}, &Tick::at);
  return positions;
}

/// The last key but `key` whose values can each have a colour.
std::optional<std::size_t> key_for_colours(const input::Sweep& sweep, std::size_t key) {
  for (std::size_t axis = sweep.axes.size(); axis-- > 0;) {
    const std::size_t values = sweep.axes[axis].values.size();
    if (axis != key && values > 1 && values <= colour::series.size()) return axis;
  }
  return std::nullopt;
}

template <typename Key>
std::size_t number_of(std::map<Key, std::size_t>& numbers, const Key& key) {
  return numbers.try_emplace(key, numbers.size()).first->second;
}

}  // namespace

bool is_numeric(const input::SweepAxis& axis) {
  return axis.key != "seed" && std::ranges::all_of(axis.values, [](const input::SweepValue& value) {
           return value.number.has_value();
         });
}

bool is_of_simulation(std::string_view key) {
  return std::ranges::count(split("method walkers precision max_steps seed confidence interval "
                                  "population replicates guide",
                                  ' '),
                            key) > 0;
}

std::string title_of(const input::Sweep& sweep, std::size_t point,
                     const std::function<bool(std::size_t)>& is_left_out) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
    const std::string& key = sweep.axes[axis].key;
    const std::string& value = sweep.value(point, axis).text;
    if (!is_left_out(axis) && sweep.axes[axis].values.size() > 1)
      parts.push_back(
          key == "cases" ? value : fmt::format("{} = {}", key.substr(key.find('.') + 1), value));
  }
  return join(parts, "; ");
}

SweepLayout::SweepLayout(const input::Sweep& sweep, std::size_t key,
                         const std::function<std::string(std::size_t)>& method_of) {
  std::map<std::string, std::size_t> methods;
  for (std::size_t point = 0; point < sweep.points(); ++point) {
    if (const std::string method = method_of(point); !method.empty()) number_of(methods, method);
  }
  const std::optional<std::size_t> coloured =
      methods.size() > 1 ? std::nullopt : key_for_colours(sweep, key);
  std::map<std::string, std::size_t> titles;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> numbers;
  for (std::size_t point = 0; point < sweep.points(); ++point) {
    const std::string method = method_of(point);
    if (method.empty()) continue;
    const std::string title = title_of(sweep, point, [&](std::size_t axis) {
      return axis == key || axis == coloured || sweep.axes[axis].key == "method";
    });
    const std::size_t panel = number_of(titles, title);
    if (panel == panels.size()) panels.push_back(title);
    const std::size_t look = coloured ? sweep.position(point, *coloured) : methods.at(method);
    const std::size_t number = number_of(numbers, {panel, look});
    if (number == series.size()) {
      DataSeries one = method_series(method, look);
      if (coloured)
        one = {title_of(sweep, point, [&](std::size_t axis) { return axis != coloured; }),
               one.style,
               {colour::series.at(look)},
               series_markers.at(look)};
      const auto rivals =
          static_cast<double>(coloured ? sweep.axes[*coloured].values.size() : methods.size());
      const double place = (rivals - 1) / 2 - static_cast<double>(look);
      // Along numbers no marker may move, so the earlier ones are larger.
      if (is_numeric(sweep.axes[key])) one.scale = 1.1 + place * 0.9 / rivals;
      if (!is_numeric(sweep.axes[key]) && sweep.axes[key].values.size() <= 6 &&
          sweep.axes[key].key != "method")
        one.shift = -place * 24 / rivals;
      one.panel = panel;
      series.push_back({one});
    }
    series[number].points.emplace_back(point, 0);
  }
  if (panels.size() == 1) panels.clear();
  const std::vector<double> positions = lay_out(sweep.axes[key], x, panels.empty() ? 52 : 24);
  for (Series& one : series) {
    for (auto& [point, position] : one.points) position = positions[sweep.position(point, key)];
    std::ranges::stable_sort(one.points, {}, &std::pair<std::size_t, double>::second);
  }
}

}  // namespace sojourn::report
