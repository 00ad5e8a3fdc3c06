#include "model/lattice/visited_set.hpp"

namespace sojourn::model {

VisitedSet::Packing::Packing(const Lattice& rules, double limit)
    : most_bytes_(limit), axes_(rules.axes()) {
  const Box box = rules.reach(rules.steps() + 1);
  std::array<unsigned, limits::axes> bits{};
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    bits[axis] =
        static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(box[axis].size() - 1)));
  }
  // The axes take turns to double the tile, so it is close to a cube.
  std::array<unsigned, limits::axes> inner_bits{};
  for (std::size_t turn = 0, left = 64 - place_shift; turn < 6 * axes_ && left > 0; ++turn) {
    if (inner_bits[turn % axes_] == bits[turn % axes_]) continue;
    ++inner_bits[turn % axes_];
    --left;
  }
  unsigned filled = 0;
  std::uint64_t place = std::uint64_t{1} << place_shift;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    if (filled + bits[axis] > place_shift) {
      filled = 0;
      ++words_;
    }
    multipliers_[words_ - 1][axis] += std::uint64_t{1} << filled;
    multipliers_[0][axis] += place;
    tile_bits_[words_ - 1] |=
        ((std::uint64_t{1} << bits[axis]) - (std::uint64_t{1} << inner_bits[axis])) << filled;
    filled += bits[axis];
    place <<= inner_bits[axis];
  }
  for (std::size_t word = 0; word < words_; ++word) origin_[word] = 0 - shift(box.cell(0), word);
  for (const Point& delta : rules.deltas()) {
    double crossings = 0;
    for (std::size_t axis = 0; axis < axes_; ++axis)
      crossings += std::ldexp(std::abs(static_cast<double>(delta[axis])),
                              -static_cast<int>(inner_bits[axis]));
    tiles_per_step_ = std::clamp(2 * crossings, tiles_per_step_, 1.0);
  }
}

void VisitedSet::grow() {
  const std::size_t words = packing_->words();
  if (static_cast<double>(3 * slots_.size() * sizeof(std::uint64_t)) > packing_->most_bytes_) {
    std::size_t cells = 0;
    for (std::size_t at = 0; at < slots_.size(); at += words + 1)
      cells += static_cast<std::size_t>(std::popcount(slots_[at]));
    refuse_long_path(cells);
  }
  std::vector<std::uint64_t> old(2 * slots_.size());
  old.swap(slots_);
  capacity_ *= 2;
  for (std::size_t at = 0; at < old.size(); at += words + 1) {
    if (old[at] != 0) std::copy_n(&old[at], words + 1, &slots_[find(&old[at + 1], words)]);
  }
}

}  // namespace sojourn::model
