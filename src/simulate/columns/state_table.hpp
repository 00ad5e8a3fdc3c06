#pragma once

#include <optional>

#include "model/state_space.hpp"
#include "simulate/alias_table.hpp"

namespace sojourn::simulate {

/// An alias table for each state of a small model, all of one length, so that vectors can look them
/// up. A step takes 32 random bits: the first pick a column, and the rest are the coin.
struct StateTable {
  /// The model's states within the horizon, if they are few enough for the table to stay in the
  /// cache. That choice is part of every seeded result, so it does not follow the machine.
  static std::optional<StateTable> of(const model::Model& model, const Execution& execution);

  /// One column. A coin below the threshold takes the target in the low 16 bits, and one above it
  /// that in the high 16.
  struct Entry {
    std::uint32_t threshold = 0;
    std::uint32_t targets = 0;
  };

  /// The target for a coin that equals the threshold, by 32 more bits of a word.
  [[nodiscard]] std::uint32_t target_after_tie(std::size_t column, std::uint64_t word) const {
    const std::uint32_t targets = entries[column].targets;
    return word >> 32U < tails[column] ? targets & 0xFFFFU : targets >> 16U;
  }

  const model::Model* model = nullptr;
  /// A target from this one on is an exit, as in a Graph.
  std::uint32_t states = 0;
  /// Each state has 2^column_bits columns.
  unsigned column_bits = 0;
  std::vector<Entry> entries{};
  /// The thresholds' next 32 bits.
  std::vector<std::uint32_t> tails{};
  /// One row. It is left out if there is one start.
  std::optional<AliasTable> starts{};
};

}  // namespace sojourn::simulate
