// How far a walker may leap.
//
// A leap of length t takes a Poisson number of steps with mean t. The counts of its moves are then
// independent Poisson numbers, which tables can give. The leap is the true walk unless the walker
// would have met something on the way, or passed the horizon. So it is taken only with so much room
// that, by Freedman's inequality, this has a chance below 2^-52 t / horizon. A walker's lengths add
// up to at most twice the horizon on average, so in all that chance is below 2^-51.
#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "model/lattice/lattice.hpp"
#include "simulate/leap/distributions.hpp"
#include "simulate/leap/obstacles.hpp"

namespace sojourn::simulate {

class LeapSizes {
 public:
  /// How much a walker can advance, without meeting it, towards the end of its time, towards the
  /// nearest obstacle, and then towards each side and half-space.
  using Room = std::vector<std::int64_t>;

  /// `caution` scales the exponent of the chance above. Only tests want another than 1.
  LeapSizes(const model::Lattice& rules, const Execution& execution, double caution);

  void measure(const model::Point& cell, std::uint64_t steps_left, Room& room) const {
    room.resize(strides_.size());
    room[0] = static_cast<std::int64_t>(steps_left);
    room[1] = obstacles_.distance(cell) - 1;
    for (std::size_t i = 0; i < faces_.size(); ++i) {
      std::int64_t height = 0;
      for (std::size_t axis = 0; axis < axes_; ++axis)
        height += faces_[i].normal[axis] * cell[axis];
      room[i + 2] = height - faces_[i].min;
    }
  }

  /// The steps in which nothing at all can be met.
  [[nodiscard]] std::uint64_t safe_steps(const Room& room) const;

  /// The longest size that fits, counting from 1, or 0 if none does. The search begins at `size`.
  [[nodiscard]] std::size_t fitting(const Room& room, std::size_t size) const {
    while (size > 0 && !fits(room, size)) --size;
    while (size < sizes_.size() && fits(room, size + 1)) ++size;
    return size;
  }

  /// For each move, the law of its count in a leap of this size.
  [[nodiscard]] const std::vector<const Discrete*>& counts(std::size_t size) const;

 private:
  struct Size {
    std::uint64_t length = 0;
    Room needed;
    /// The tables are built when a walker first needs them. Moves of equal chance share one.
    mutable std::once_flag built;
    mutable std::deque<Discrete> tables;
    mutable std::vector<const Discrete*> by_move;
  };

  [[nodiscard]] bool fits(const Room& room, std::size_t size) const {
    const Room& needed = sizes_[size - 1]->needed;
    bool all = true;
    for (std::size_t i = 0; i < room.size(); ++i) all &= needed[i] <= room[i];
    return all;
  }

  const model::Lattice& rules_;
  std::size_t axes_;
  Obstacles obstacles_;
  /// The sides and half-spaces that some move leads towards.
  std::vector<model::Plane> faces_;
  /// The most that one step takes of each part of the room.
  Room strides_;
  std::vector<std::unique_ptr<Size>> sizes_;
};

}  // namespace sojourn::simulate
