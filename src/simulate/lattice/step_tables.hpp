#pragma once

#include <cstdint>
#include <vector>

#include "model/lattice/lattice.hpp"
#include "simulate/lattice/move_table.hpp"

namespace sojourn::simulate {

/// A trap strikes if a uniform number is below its chance. The number's first seven bits are its
/// variate, and a risk is the chance in those units, rounded up. The margin is the risk less the
/// variate, or 0: a margin of 0 spares, one of 1 is a tie that more bits settle, and any other
/// kills.
inline constexpr std::uint8_t variate_mask = 127;
inline constexpr std::uint8_t certain_risk = 255;

/// How random bits decide the moves and traps of a homogeneous lattice.
class StepTables {
 public:
  explicit StepTables(const model::Lattice& rules);

  [[nodiscard]] const model::Lattice& rules() const { return rules_; }
  [[nodiscard]] const MoveTable& moves() const { return moves_; }
  [[nodiscard]] double kill() const { return kill_; }

  [[nodiscard]] std::size_t rows_in(std::uint64_t batch) const {
    return std::min<std::uint64_t>(batch_rows, rules_.steps() - batch * batch_rows);
  }

  /// If not, no variates are drawn, and they count as 0.
  [[nodiscard]] bool has_soft_traps() const { return has_soft_traps_; }
  [[nodiscard]] std::uint8_t risk(model::CellType type) const { return risks_[type]; }
  [[nodiscard]] bool tie_kills(model::CellType type, Random& ties) const {
    return ties.uniform() < tails_[type];
  }

 private:
  const model::Lattice& rules_;
  MoveTable moves_;
  double kill_;
  std::vector<std::uint8_t> risks_;
  /// The chance that a tie kills.
  std::vector<double> tails_;
  bool has_soft_traps_ = false;
};

/// Where a constant `kill` strikes in a batch. The living walkers are exchangeable, so it is enough
/// to draw how many it strikes in each row, and to take those in the last slots.
class Kills {
 public:
  Kills(const StepTables& tables, const BlockRandom& random)
      : chance_(tables.kill()), random_(random.stream(Stream::kill)) {}

  [[gnu::always_inline]] void draw(std::size_t walkers, std::size_t rows) {
    rows_.clear();
    first_ = walkers;
    if (chance_ == 0) return;
    std::array<double, batch_rows + 1> within{};  // the chance of a strike in so many rows
    for (std::size_t row = 0; row < rows; ++row)
      within[row + 1] = within[row] + (1 - within[row]) * chance_;
    const std::size_t struck = draw_binomial(walkers, within[rows], random_);
    first_ -= struck;
    for (std::size_t row = 0; rows_.size() < struck; ++row)
      rows_.insert(rows_.end(),
                   draw_binomial(struck - rows_.size(), chance_ / within[rows - row], random_),
                   static_cast<std::int8_t>(row));
  }

  /// It strikes in no slot before this.
  [[nodiscard]] std::size_t first() const { return first_; }
  /// The row in which it strikes, unless the walker has died by then, or else batch_rows.
  [[nodiscard]] std::int8_t row_of(std::size_t slot) const {
    return slot < first_ ? std::int8_t{batch_rows} : rows_[slot - first_];
  }

 private:
  double chance_;
  Random random_;
  std::size_t first_ = 0;
  std::vector<std::int8_t> rows_;
};

}  // namespace sojourn::simulate
