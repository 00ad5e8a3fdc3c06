#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/lattice/board.hpp"
#include "model/start_chances.hpp"

namespace sojourn::model {

/// Puts a start of any kind into the spec's field for it.
void set_start(WalkSpec& spec, const std::variant<Cell, Center, Uniform, WeightedStart>& start);

/// Where walkers begin: one cell, any eligible cell with equal chances, or one of several by
/// weight.
class Start {
 public:
  Start(const WalkSpec& spec, const Board& board);

  [[nodiscard]] bool is_uniform() const { return uniform_; }
  [[nodiscard]] bool is_weighted() const { return weighted_cells() > 0; }
  /// The start cell, or a box around all the eligible ones.
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] double most_cells() const {
    return is_weighted() ? static_cast<double>(weighted_cells()) : box_.cells();
  }
  /// Visits the cells that walkers begin on, in lexicographic order.
  void for_each(const Board& board, const std::function<void(const Point&)>& visit) const;
  [[nodiscard]] const StartChances& chances() const { return chances_; }
  [[nodiscard]] const std::vector<FieldFault>& notes() const { return notes_; }
  void add_to(Digest& digest) const;

  /// Unless the start is weighted: whether a cell of box() is one that walkers begin on.
  [[nodiscard]] bool includes(const Board& board, Point cell) const;

  /// `next_word` gives uniform 64-bit words; a fixed start takes none.
  template <typename Words>
  Point draw(const Board& board, Words& next_word) const {
    if (is_weighted()) return draw_by_weight(next_word());
    if (!listed_.empty()) return box_.cell(listed_[below(listed_.size(), next_word)]);
    if (!uniform_) return box_.cell(0);
    for (;;) {
      const Point cell = draw_from_box(board.axes(), next_word);
      if (includes(board, cell)) return cell;
    }
  }

  /// Uniform on [0, count) for a count below 2^32, by multiplying and rejecting (Lemire 2019).
  template <typename Words>
  static std::uint64_t below(std::uint64_t count, Words& next_word) {
    constexpr std::uint64_t span = std::uint64_t{1} << 32U;
    for (;;) {
      const std::uint64_t product = (next_word() >> 32U) * count;
      const std::uint64_t rest = product % span;
      if (rest >= count || rest >= span % count) return product / span;
    }
  }

 private:
  template <typename Words>
  Point draw_from_box(std::size_t axes, Words& next_word) const {
    Point cell{};
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const auto length = static_cast<std::uint64_t>(box_[axis].size());
      cell[axis] = box_[axis].low + static_cast<std::int64_t>(below(length, next_word));
    }
    return cell;
  }

  [[nodiscard]] std::size_t weighted_cells() const { return sums_.size(); }
  [[nodiscard]] Point weighted_cell(std::size_t index) const {
    return cells_.empty() ? box_.cell(listed_[index]) : cells_[index];
  }
  [[nodiscard]] Point draw_by_weight(std::uint64_t word) const;

  void set_cells(const WeightedStart& start, const Board& board);
  void set_map(const RasterData& map, const Board& board);
  void set_uniform(const Board& board);
  /// Whether `wanted` of at most `probes` cells, spread over the box, are eligible.
  [[nodiscard]] bool probe(const Board& board, int probes, int wanted) const;

  bool uniform_ = false;
  Box box_{};
  /// By their numbers in the box: a map's cells, or the eligible ones where rejection would be
  /// slow.
  std::vector<std::uint32_t> listed_;
  /// Those that were given with weights.
  std::vector<Point> cells_;
  StartChances chances_;
  /// The running sums of the chances.
  std::vector<double> sums_;
  std::vector<FieldFault> notes_;
};

}  // namespace sojourn::model
