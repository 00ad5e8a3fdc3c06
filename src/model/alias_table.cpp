#include "model/alias_table.hpp"

#include <algorithm>
#include <bit>

namespace sojourn::model {

void AliasTable::add_row(std::span<const double> chances, std::span<const std::uint32_t> outcomes) {
  const std::size_t first = columns_.size();
  ends_.push_back(first + chances.size());
  if (chances.empty()) return;
  const std::uint64_t width = std::bit_ceil(chances.size());
  const std::uint64_t capacity = (std::uint64_t{1} << 63U) / width;
  std::uint64_t rest = capacity * chances.size();
  const auto whole = static_cast<double>(rest);
  mass_.clear();
  for (std::size_t i = 0; i < chances.size(); ++i) {
    rest -= mass_.emplace_back(static_cast<std::uint64_t>(chances[i] * whole));
    columns_.push_back({0, {outcomes[i], outcomes[i]}});
  }
  *std::ranges::max_element(mass_) += rest;  // the rounding, of either sign, modulo 2^64
  pair_columns(mass_, capacity, light_, heavy_,
               [&](std::size_t column, std::uint64_t own, std::size_t donor) {
                 columns_[first + column] = {own * 2 * width, {outcomes[donor], outcomes[column]}};
               });
}

}  // namespace sojourn::model
