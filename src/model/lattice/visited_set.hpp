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

/// The cells on which one walker has stood: a hash set whose memory is proportional to their
/// number.
class VisitedSet {
 public:
  /// Packs a cell of the walk into as few words as tell all reachable cells apart.
  class Packing {
   public:
    /// A set that would grow past `limit` bytes throws LimitError.
    explicit Packing(const Lattice& rules, double limit = HUGE_VAL)
        : most_bytes(limit), box_(rules.reach(rules.steps() + 1)), axes_(rules.axes()) {
      double filled = 1;
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        filled *= static_cast<double>(box_[axis].size());
        if (filled > 0x1p62) {
          filled = static_cast<double>(box_[axis].size());
          ++words_;
        }
        word_of_[axis] = words_ - 1;
      }
    }

    [[nodiscard]] std::size_t words() const { return words_; }
    /// The first word is never 0.
    Point operator()(const Point& cell) const {
      Point key{};
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        key[word_of_[axis]] =
            key[word_of_[axis]] * box_[axis].size() + (cell[axis] - box_[axis].low);
      }
      ++key[0];
      return key;
    }

    double most_bytes;

   private:
    Box box_;
    std::size_t axes_;
    std::size_t words_ = 1;
    std::array<std::size_t, limits::axes> word_of_{};
  };

  /// The most that a set of this many cells takes.
  static double bytes(const Packing& packing, double cells) {
    return 4 * (cells + 8) * static_cast<double>(packing.words() * sizeof(std::int64_t));
  }

  VisitedSet() = default;
  /// Empties the set, with room for `cells` before it must grow.
  void reset(const Packing& packing, std::size_t cells = 8) {
    packing_ = &packing;
    size_ = 0;
    capacity_ = std::bit_ceil(2 * cells);
    slots_.assign(capacity_ * packing.words(), 0);
  }

  [[nodiscard]] bool contains(const Point& cell) const {
    return slots_[find((*packing_)(cell).data())] != 0;
  }

  /// False if the cell was there already.
  bool insert(const Point& cell) {
    if (2 * (size_ + 1) > capacity_) grow();
    const bool added = put((*packing_)(cell).data());
    size_ += added ? 1 : 0;
    return added;
  }

  /// Takes back the latest insertion that is still in force. The set must not have grown since.
  void undo(const Point& cell) {
    slots_[find((*packing_)(cell).data())] = 0;
    --size_;
  }

 private:
  /// Where the key is, or would go.
  [[nodiscard]] std::size_t find(const std::int64_t* key) const {
    const std::size_t words = packing_->words();
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < words; ++i) {
      hash = (hash + static_cast<std::uint64_t>(key[i])) * 0x9E3779B97F4A7C15U;
    }
    for (std::size_t slot = hash >> (64 - std::countr_zero(capacity_));;
         slot = (slot + 1) & (capacity_ - 1)) {
      const std::int64_t* held = &slots_[slot * words];
      if (held[0] == 0 ||
          (held[0] == key[0] && (words == 1 || std::equal(key, key + words, held)))) {
        return slot * words;
      }
    }
  }

  bool put(const std::int64_t* key) {
    std::int64_t* slot = &slots_[find(key)];
    if (slot[0] != 0) return false;
    std::copy_n(key, packing_->words(), slot);
    return true;
  }

  void grow() {
    if (static_cast<double>(3 * slots_.size() * sizeof(std::int64_t)) > packing_->most_bytes)
      refuse_long_path(size_);
    std::vector<std::int64_t> old(2 * slots_.size());
    old.swap(slots_);
    capacity_ *= 2;
    for (std::size_t at = 0; at < old.size(); at += packing_->words()) {
      if (old[at] != 0) put(&old[at]);
    }
  }

  const Packing* packing_ = nullptr;
  std::vector<std::int64_t> slots_;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

}  // namespace sojourn::model
