#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/lattice/lattice.hpp"
#include "simulate/lattice/step_batch.hpp"
#include "simulate/random.hpp"

namespace sojourn::simulate {

/// A table that vector byte shuffles can read, 16 entries at a time.
struct alignas(16) ByteTable : std::array<std::uint8_t, limits::moves> {};

struct MoveStreams {
  explicit MoveStreams(const BlockRandom& random)
      : lanes(random.lanes(Stream::moves)), ties(random.stream(Stream::move_ties)) {}

  LaneStream lanes;
  Random ties;
};

/// Turns random bits into symbols, each of which stands for a move. The number of columns is
/// a power of two.
///
/// If every probability is a multiple of 1/16, four bits are a symbol, exactly. Otherwise the
/// bits pick a column of Walker's alias table, and a coin picks the column or its alias. A coin
/// is one byte; when that ties with the threshold's first byte, more bits settle it. Each
/// probability is then within 2^-63 of the true one.
class MoveTable {
 public:
  explicit MoveTable(const std::vector<model::WeightedMove>& moves);

  [[nodiscard]] bool needs_coins() const { return needs_coins_; }
  [[nodiscard]] std::size_t columns() const { return move_of_.size(); }
  /// Whether a column takes four bits of a draw, or eight.
  [[nodiscard]] bool has_nibble_columns() const { return columns() <= 16; }
  [[nodiscard]] std::size_t move_of(std::size_t symbol) const { return move_of_[symbol]; }
  [[nodiscard]] const ByteTable& thresholds() const { return thresholds_; }
  [[nodiscard]] const ByteTable& aliases() const { return aliases_; }

  /// The symbol for a column whose coin equals its threshold byte.
  std::uint8_t settle_tie(std::uint8_t column, Random& ties) const {
    const std::array choices{aliases_[column], column};  // a branch would be a coin toss
    return choices[ties() < threshold_tails_[column] ? 1 : 0];
  }

  /// Fills rows in pairs until there are at least `count`. This defines what the vector kernels
  /// must draw: for each pair, the columns (one draw, or two for bytes), then two draws of coins.
  void draw(MoveStreams& streams, std::size_t count, MoveRows& rows) const;

 private:
  void build_aliases(const std::vector<model::WeightedMove>& moves);

  bool needs_coins_ = false;
  std::vector<std::size_t> move_of_;
  ByteTable thresholds_{};
  ByteTable aliases_{};
  std::vector<std::uint64_t> threshold_tails_;  // the bits after the first byte, left-aligned
};

}  // namespace sojourn::simulate
