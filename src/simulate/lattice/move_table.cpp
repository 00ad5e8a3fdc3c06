#include "simulate/lattice/move_table.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/rational_math.hpp"
#include "model/alias_table.hpp"

namespace sojourn::simulate {

MoveTable::MoveTable(const std::vector<model::WeightedMove>& moves) {
  const Rational sixteen = 16;
  for (std::size_t move = 0; move < moves.size(); ++move) {
    const auto sixteenths = to_unsigned(moves[move].probability * sixteen);
    if (!sixteenths) {
      build_aliases(moves);
      return;
    }
    move_of_.insert(move_of_.end(), *sixteenths, move);
  }
}

void MoveTable::build_aliases(const std::vector<model::WeightedMove>& moves) {
  needs_coins_ = true;
  const std::size_t count = std::bit_ceil(moves.size());
  const std::uint64_t capacity = (std::uint64_t{1} << 63U) / count;
  move_of_.assign(count, 0);
  threshold_tails_.assign(count, 0);

  // Rounding the running sums, not the terms, makes the masses add up to exactly 2^63.
  std::vector<std::uint64_t> mass(count);
  Rational running;
  std::uint64_t before = 0;
  for (std::size_t move = 0; move < moves.size(); ++move) {
    move_of_[move] = move;
    running = running + moves[move].probability;
    mass[move] = to_fixed_point(running) - before;
    before += mass[move];
  }

  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  std::iota(aliases_.data(), aliases_.data() + count, 0);  // a full column needs no threshold
  model::pair_columns(mass, capacity, light, heavy,
                      [&](std::size_t column, std::uint64_t own, std::size_t donor) {
                        const std::uint64_t threshold = own * 2 * count;  // out of 2^64
                        thresholds_[column] = static_cast<std::uint8_t>(threshold >> 56U);
                        threshold_tails_[column] = threshold << 8U;
                        aliases_[column] = static_cast<std::uint8_t>(donor);
                      });
}

void MoveTable::draw(MoveStreams& streams, std::size_t count, MoveRows& rows) const {
  const auto mask = static_cast<std::uint8_t>(columns() - 1);
  for (std::size_t pair = 0; pair < count; pair += 2) {
    rows[pair] = streams.lanes.draw();
    if (has_nibble_columns()) {
      std::transform(rows[pair].begin(), rows[pair].end(), rows[pair + 1].begin(),
                     [](std::uint8_t bits) { return static_cast<std::uint8_t>(bits >> 4U); });
    } else {
      rows[pair + 1] = streams.lanes.draw();
    }
    for (const std::size_t row : {pair, pair + 1}) {
      for (std::uint8_t& symbol : rows[row]) symbol &= mask;
      if (!needs_coins_) continue;
      const LaneStream::Draw coins = streams.lanes.draw();
      for (std::size_t slot = 0; slot < group_size; ++slot) {
        const std::uint8_t column = rows[row][slot];
        const std::uint8_t symbol = coins[slot] < thresholds_[column] ? column : aliases_[column];
        rows[row][slot] =
            coins[slot] == thresholds_[column] ? settle_tie(column, streams.ties) : symbol;
      }
    }
  }
}

}  // namespace sojourn::simulate
