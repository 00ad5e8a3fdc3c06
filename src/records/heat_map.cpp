#include "records/heat_map.hpp"

namespace sojourn::records {

HeatMapBuilder::HeatMapBuilder(const model::Box& box, std::size_t axes, std::int64_t size)
    : is_line_(axes == 1),
      rows_(box[is_line_ ? 1 : 0]),
      columns_(box[is_line_ ? 0 : 1]),
      scale_((std::max(rows_.size(), columns_.size()) + size - 1) / size) {
  const auto count = [&](model::Range range) {
    return static_cast<std::size_t>((range.size() - 1) / scale_ + 1);
  };
  patches_.assign(count(rows_), std::vector<std::pair<ExtFloat, double>>(count(columns_)));
}

void HeatMapBuilder::add(const model::Point& cell, ExtFloat value) {
  const auto row = static_cast<std::size_t>((cell[is_line_ ? 1 : 0] - rows_.low) / scale_);
  const auto column = static_cast<std::size_t>((cell[is_line_ ? 0 : 1] - columns_.low) / scale_);
  auto& [sum, count] = patches_[row][column];
  sum += value;
  ++count;
}

HeatMap HeatMapBuilder::finish(Pool pool) const {
  HeatMap map{{rows_.low, columns_.low}, {rows_.high, columns_.high}, scale_, {}};
  for (const auto& row : patches_) {
    auto& values = map.rows.emplace_back();
    for (const auto& [sum, count] : row) {
      values.emplace_back();
      if (count > 0)
        values.back() = (pool == Pool::mean ? sum / ExtFloat(count) : sum).probability();
    }
  }
  return map;
}

}  // namespace sojourn::records
