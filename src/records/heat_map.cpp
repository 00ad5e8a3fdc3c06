#include "records/heat_map.hpp"

#include <algorithm>
#include <cmath>

namespace sojourn::records {

Shading Shading::of(const Patches& patches, std::int64_t scale) {
  std::vector<double> logs;
  for (const auto& row : patches) {
    for (const auto& value : row) {
      if (value && !value->is_zero()) logs.push_back(value->log10());
    }
  }
  if (logs.empty()) return {};
  // The smallest tenth does not decide the scale.
  const auto tenth = logs.begin() + std::ssize(logs) / 10;
  std::ranges::nth_element(logs, tenth);
  const double most = std::ranges::max(logs);
  Shading shading{scale, most - *tenth > 2 || std::abs(most) > 250};
  shading.low = shading.logarithmic ? std::clamp(*tenth, most - 12, most - 1) : 0;
  shading.high = shading.logarithmic ? most : std::pow(10.0, most);
  // Values that all lie near the top would be one shade on a scale from 0.
  if (const double least = std::ranges::min(logs);
      !shading.logarithmic && most - least < 0.3 && most - least > 1e-6)
    shading.low = std::pow(10.0, least);
  const auto shade = [&](Probability value) {
    const double share = ((shading.logarithmic ? value.log10() : value.to_double()) - shading.low) /
                         (shading.high - shading.low);
    return static_cast<char>(lightest +
                             std::lround(std::clamp(share, 0.0, 1.0) * (darkest - lightest)));
  };
  for (const auto& row : patches) {
    std::string& shades = shading.rows.emplace_back();
    for (const auto& value : row)
      shades += !value ? no_cell : value->is_zero() ? zero : shade(*value);
  }
  return shading;
}

HeatMapBuilder::HeatMapBuilder(const model::Box& box, std::size_t axes, MapSize size)
    : is_line_(axes == 1), rows_(box[is_line_ ? 1 : 0]), columns_(box[is_line_ ? 0 : 1]) {
  for (const std::int64_t most : {size.listed, is_line_ ? 0 : size.shaded}) {
    if (most == 0) break;
    const std::int64_t scale = (std::max(rows_.size(), columns_.size()) + most - 1) / most;
    if (!grids_.empty() && scale >= grids_.front().scale) break;
    const auto count = [&](model::Range range) {
      return static_cast<std::size_t>((range.size() - 1) / scale + 1);
    };
    grids_.push_back(
        {scale, {count(rows_), std::vector<std::pair<ExtFloat, double>>(count(columns_))}});
  }
}

void HeatMapBuilder::add(const model::Point& cell, ExtFloat value) {
  for (auto& [scale, patches] : grids_) {
    const auto row = static_cast<std::size_t>((cell[is_line_ ? 1 : 0] - rows_.low) / scale);
    const auto column = static_cast<std::size_t>((cell[is_line_ ? 0 : 1] - columns_.low) / scale);
    auto& [sum, count] = patches[row][column];
    sum += value;
    ++count;
  }
}

Patches HeatMapBuilder::Grid::pooled(Pool pool) const {
  Patches result;
  for (const auto& row : patches) {
    auto& values = result.emplace_back();
    for (const auto& [sum, count] : row) {
      values.emplace_back();
      if (count > 0)
        values.back() = (pool == Pool::mean ? sum / ExtFloat(count) : sum).probability();
    }
  }
  return result;
}

HeatMap HeatMapBuilder::finish(Pool pool) const {
  HeatMap map{{rows_.low, columns_.low},
              {rows_.high, columns_.high},
              grids_.front().scale,
              grids_.front().pooled(pool)};
  if (grids_.size() > 1) map.shading = Shading::of(grids_.back().pooled(pool), grids_.back().scale);
  if (map.shading && map.shading->rows.empty()) map.shading.reset();
  return map;
}

HeatMap map_of(std::size_t axes, std::span<const std::int64_t> coordinates,
               const CellTable::Column& column, HeatMapBuilder::Pool pool) {
  if (coordinates.empty()) return {};
  const auto cell = [&](std::size_t index) {
    return model::to_point(coordinates.subspan(index * axes, axes));
  };
  model::Box box = model::Box::of(cell(0));
  for (std::size_t i = 0; i < column.values.size(); ++i) box = box.including(cell(i));
  HeatMapBuilder map(box, axes, {axes == 1 ? 400 : 80, Shading::full_size});
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    if (!column.is_infinite(i)) map.add(cell(i), ExtFloat(column.values[i]));
  }
  return map.finish(pool);
}

}  // namespace sojourn::records
