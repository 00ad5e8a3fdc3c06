// The schedule that the scalar, byte and cell engines follow, and that fixes which random bits a
// walker gets.
//
// A block's walkers stand in numbered slots. In a batch of steps, each group of 64 slots in turn
// draws up to 16 rows of moves, and of variates if a trap can strike by chance; the walker in a
// slot takes its column. After the batch, the living move down into the free slots, in order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sojourn::simulate {

inline constexpr std::size_t group_size = 64;
inline constexpr std::size_t batch_rows = 16;

constexpr std::size_t groups_for(std::size_t slots) {
  return (slots + group_size - 1) / group_size;
}

template <typename T>
struct alignas(64) Rows : std::array<std::array<T, group_size>, batch_rows> {};

/// Symbols of a MoveTable.
using MoveRows = Rows<std::uint8_t>;

}  // namespace sojourn::simulate
