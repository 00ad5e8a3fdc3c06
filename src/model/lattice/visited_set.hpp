#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "model/lattice/lattice.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::model {

[[noreturn]] inline void refuse_long_path(std::size_t cells) {
  throw LimitError("a walker must remember its path, and after " + std::to_string(cells) +
                   " cells that is past its share of the memory limit (--memory-limit); use fewer "
                   "steps or threads");
}

/// The cells on which one walker has stood. It is a hash table of tiles of 64 cells, with a bit for
/// each cell, so its memory is at most proportional to their number.
class VisitedSet {
 public:
  using Key = std::array<std::uint64_t, limits::axes>;

  /// Packs a cell of the walk into as few words as tell all reachable cells apart. The top six bits
  /// of the first are its place in its tile.
  class Packing {
   public:
    /// A set that would grow past `limit` bytes throws LimitError.
    explicit Packing(const Lattice& rules, double limit = HUGE_VAL);

    [[nodiscard]] std::size_t words() const { return words_; }
    /// What a move adds to a word of the key, unless it wraps.
    [[nodiscard]] std::uint64_t shift(const Point& delta, std::size_t word = 0) const {
      std::uint64_t sum = 0;
      for (std::size_t axis = 0; axis < axes_; ++axis)
        sum += static_cast<std::uint64_t>(delta[axis]) * multipliers_[word][axis];
      return sum;
    }
    [[nodiscard]] std::uint64_t key(const Point& cell, std::size_t word = 0) const {
      return origin_[word] + shift(cell, word);
    }

   private:
    friend class VisitedSet;

    [[nodiscard]] Key whole_key(const Point& cell) const {
      Key found{};
      for (std::size_t word = 0; word < words_; ++word) found[word] = key(cell, word);
      return found;
    }

    double most_bytes_;
    std::size_t axes_;
    std::size_t words_ = 1;
    /// By word and axis.
    std::array<Key, limits::axes> multipliers_{};
    Key origin_{};
    /// The bits of each word that tell tiles apart.
    Key tile_bits_{};
    /// Twice the sides of tiles that the longest move crosses on average, but at most 1.
    double tiles_per_step_ = 0;
  };

  /// What the set of a path of this many cells takes, with room to spare.
  static double bytes(const Packing& packing, double cells) {
    return 4 * (cells * packing.tiles_per_step_ + 8) *
           static_cast<double>((packing.words() + 1) * sizeof(std::uint64_t));
  }

  VisitedSet() = default;
  /// Empties the set, with room for `cells` before it must grow.
  void reset(const Packing& packing, std::size_t cells = 4) {
    packing_ = &packing;
    tiles_ = 0;
    capacity_ = std::bit_ceil(2 * cells);
    slots_.assign(capacity_ * (packing.words() + 1), 0);
  }

  [[nodiscard]] bool contains(const Point& cell) const {
    const std::uint64_t first = packing_->key(cell);
    return packing_->words() == 1 ? contains(first) : (slots_[find(cell)] & bit_of(first)) != 0;
  }

  /// False if the cell was there already.
  bool insert(const Point& cell) {
    return packing_->words() == 1 ? insert(packing_->key(cell))
                                  : put(packing_->whole_key(cell).data(), packing_->words());
  }

  /// The same two, for a packing of one word.
  [[nodiscard]] bool contains(std::uint64_t key) const {
    return (slots_[find(&key, 1)] & bit_of(key)) != 0;
  }
  bool insert(std::uint64_t key) { return put(&key, 1); }

  /// Takes back the latest insertion that is still in force. The set must not have grown since.
  void undo(const Point& cell) {
    if ((slots_[find(cell)] ^= bit_of(packing_->key(cell))) == 0) --tiles_;
  }

 private:
  static constexpr unsigned place_shift = 58;
  static std::uint64_t bit_of(std::uint64_t word) {
    return std::uint64_t{1} << (word >> place_shift);
  }

  /// Where the slot of the key's tile is, or would go. A slot has the tile's cells, which are 0 if
  /// it is free, and then the key of one of them.
  [[nodiscard]] std::size_t find(const std::uint64_t* key, std::size_t words) const {
    const Key& tile_bits = packing_->tile_bits_;
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < words; ++i)
      hash = (hash + (key[i] & tile_bits[i])) * 0x9E3779B97F4A7C15U;
    for (std::size_t slot = hash >> (64 - std::countr_zero(capacity_));;
         slot = (slot + 1) & (capacity_ - 1)) {
      const std::uint64_t* held = &slots_[slot * (words + 1)];
      std::uint64_t difference = 0;
      for (std::size_t i = 0; i < words; ++i) difference |= (held[i + 1] ^ key[i]) & tile_bits[i];
      if (difference == 0 || held[0] == 0) return slot * (words + 1);
    }
  }

  [[nodiscard]] std::size_t find(const Point& cell) const {
    return find(packing_->whole_key(cell).data(), packing_->words());
  }

  bool put(const std::uint64_t* key, std::size_t words) {
    std::uint64_t* slot = &slots_[find(key, words)];
    const std::uint64_t before = slot[0];
    slot[0] |= bit_of(key[0]);
    if (before != 0) return slot[0] != before;
    std::copy_n(key, words, slot + 1);
    if (2 * ++tiles_ > capacity_) grow();
    return true;
  }

  void grow();

  const Packing* packing_ = nullptr;
  std::vector<std::uint64_t> slots_;
  std::size_t capacity_ = 0;
  std::size_t tiles_ = 0;
};

}  // namespace sojourn::model
