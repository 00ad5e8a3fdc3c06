// Walker's alias method: a draw from any finite distribution in constant time.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sojourn::model {

/// Vose's construction. The masses must add up to `capacity` for each column. It calls
/// fill(column, mass, donor) for each column that keeps `mass` of its own and gives the rest of its
/// capacity to the donor.
template <typename Fill>
void pair_columns(std::span<std::uint64_t> mass, std::uint64_t capacity,
                  std::vector<std::size_t>& light, std::vector<std::size_t>& heavy, Fill fill) {
  heavy.clear();
  for (std::size_t column = 0; column < mass.size(); ++column)
    (mass[column] < capacity ? light : heavy).push_back(column);
  while (!light.empty()) {
    const std::size_t column = light.back();
    const std::size_t donor = heavy.back();
    light.pop_back();
    fill(column, mass[column], donor);
    mass[donor] -= capacity - mass[column];
    if (mass[donor] < capacity) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
}

__extension__ using DoubleWord = unsigned __int128;

/// Many distributions, each of any length. Beyond the rounding of the chances given, each outcome's
/// chance is right to 2^-61 times the row's length.
class AliasTable {
 public:
  /// The chances must add up to 1, apart from rounding. The row may be empty if it is never drawn.
  void add_row(std::span<const double> chances, std::span<const std::uint32_t> outcomes);

  /// The word times the row's length has the column as its high half, and the coin as its low half.
  [[nodiscard]] std::uint32_t draw(std::size_t row, std::uint64_t word) const {
    const std::size_t first = ends_[row];
    const DoubleWord product = DoubleWord{word} * (ends_[row + 1] - first);
    const Column& column = columns_[first + static_cast<std::size_t>(product >> 64U)];
    return column.outcomes[static_cast<std::uint64_t>(product) < column.threshold ? 1 : 0];
  }

 private:
  struct Column {
    std::uint64_t threshold;
    /// Its alias, and its own.
    std::array<std::uint32_t, 2> outcomes;
  };

  std::vector<std::size_t> ends_{0};
  std::vector<Column> columns_;
  // Scratch space for add_row().
  std::vector<std::uint64_t> mass_;
  std::vector<std::size_t> light_;
  std::vector<std::size_t> heavy_;
};

}  // namespace sojourn::model
