#include <atomic>
#include <mutex>

#include "core/kernel_access.hpp"
#include "simulate/lattice/cell_table.hpp"
#include "simulate/lattice/engines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/lattice/cell_engine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simulate/lattice/batch_fates-inl.hpp"
#include "simulate/lattice/packing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
#if HWY_TARGET == HWY_SCALAR

std::uint64_t walk_cells(const StepTables& tables, const CellTable& /*table*/, Block& block,
                         Tally& tally) {
  return scalar_engine(tables)(block, tally);
}

#else

using WordTag = hn::Repartition<std::int32_t, ByteTag>;
using RiskTag = hn::Repartition<std::uint16_t, ByteTag>;
using Risks = hn::Vec<RiskTag>;
constexpr std::size_t word_lanes = hn::MaxLanes(WordTag());

HWY_INLINE hn::Vec<WordTag> look_up(const std::int32_t* table, const std::int32_t* indices) {
#if HWY_TARGET == HWY_AVX2
  // Loads and blends beat the gather instruction on AMD's processors, and on Intel's wherever their
  // microcode guards against data sampling.
  const auto pair = [&](std::size_t lane) {
    return _mm256_blend_epi32(_mm256_set1_epi32(table[indices[lane]]),
                              _mm256_set1_epi32(table[indices[lane + 1]]), 0xAA);
  };
  return {_mm256_blend_epi32(_mm256_blend_epi32(pair(0), pair(2), 0xCC),
                             _mm256_blend_epi32(pair(4), pair(6), 0xCC), 0xF0)};
#else
  return hn::GatherIndex(WordTag(), table, hn::Load(WordTag(), indices));
#endif
}

/// Counts the rows that a vector of walkers survives, as if every tie spared them.
class Survival {
 public:
  HWY_INLINE Survival() = default;

  HWY_INLINE void meet(Risks variates, Risks risks) {
    const Risks margins = hn::Sub(variates, risks);
    least_ = hn::Min(least_, margins);
    signs_ = hn::Or(signs_, hn::BitCast(CountTag(), margins));
    missed_ = hn::Sub(missed_, hn::ShiftRight<15>(signs_));
  }

  HWY_INLINE void store(std::size_t rows, std::int8_t* spared) const {
    const hn::Rebind<std::int8_t, RiskTag> tag;
    const auto all = hn::Set(CountTag(), static_cast<std::int16_t>(rows));
    hn::Store(hn::DemoteTo(tag, hn::Sub(all, missed_)), tag, spared);
  }

  [[nodiscard]] HWY_INLINE SlotBits ties() const {
    std::array<std::uint8_t, sizeof(SlotBits)> bytes{};
    hn::StoreMaskBits(RiskTag(), hn::Eq(least_, hn::Zero(RiskTag())), bytes.data());
    return std::bit_cast<SlotBits>(bytes);
  }

 private:
  using CountTag = hn::RebindToSigned<RiskTag>;

  Risks least_ = hn::Set(RiskTag(), 1);
  /// Negative once a walker is dead.
  hn::Vec<CountTag> signs_ = hn::Zero(CountTag());
  hn::Vec<CountTag> missed_ = hn::Zero(CountTag());
};

/// A block of walkers, each the index of its cell's first entry. They follow their moves through a
/// whole batch, dead or alive.
class CellBlock {
 public:
  CellBlock(const StepTables& tables, const CellTable& table, Block& block)
      : move_streams_(block.random()),
        variate_stream_(block.random().lanes(Stream::kills)),
        tables_(tables),
        table_(table),
        block_(block),
        alive_(block.walkers()),
        places_(groups_for(alive_) * group_size) {
    const model::Lattice& rules = tables.rules();
    Xoshiro starts = block.random().stream(Stream::starts);
    const std::size_t distinct = rules.start().is_uniform() ? alive_ : 1;
    for (std::size_t slot = 0; slot < distinct; ++slot) {
      places_[slot] = static_cast<std::int32_t>(
          table.box.index(rules.start().draw(rules.board(), starts)) << table.shift);
    }
    std::fill_n(&places_[distinct - 1], alive_ - distinct + 1, places_[distinct - 1]);
  }

  std::uint64_t walk(Tally& tally) {
    const std::uint64_t horizon = tables_.rules().steps();
    for (std::uint64_t batch = 0; batch * batch_rows < horizon && alive_ > 0; ++batch) {
      block_.begin_batch(batch, horizon);
      for (std::size_t first = 0; first < alive_; first += group_size) {
        table_.moves_per_entry == 2 ? walk_group<2>({batch, first}) : walk_group<1>({batch, first});
        if (tally.by_exit) note_exits({batch, first}, tally);
      }
      const std::size_t kept = fates_.note(batch, tables_.rows_in(batch), alive_, tally);
      if (kept < alive_)
        pack(std::array{places_.data()}, std::span(fates_.survivors).first(groups_for(alive_)));
      alive_ = kept;
    }
    return alive_;
  }

 private:
  /// For the group that starts at attempt.slot. `length` is the table's moves_per_entry.
  template <std::size_t length>
  HWY_NOINLINE void walk_group(Attempt attempt) {
    const std::size_t rows = tables_.rows_in(attempt.batch);
    draw_moves(tables_.moves(), move_streams_, rows, moves_);

    const Lookup<length == 2> first_column(table_.first_column, tables_.moves().columns());
    const Lookup<true> second_column(table_.second_column, tables_.moves().columns());
    for (std::size_t row = 0; row < rows; row += length) {
      for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
        Bytes columns = first_column(hn::Load(ByteTag(), &moves_[row][lane]));
        if (length == 2)
          columns = hn::Add(columns, second_column(hn::Load(ByteTag(), &moves_[row + 1][lane])));
        hn::Store(columns, ByteTag(), &columns_[row][lane]);
      }
    }
    follow(&places_[attempt.slot], rows, length);
    GroupBytes& spared = fates_.spared[attempt.slot / group_size];
    for (std::size_t first = 0; first < group_size; first += byte_lanes) {
      tables_.kills_by_chance() ? count_spared<length, true>(spared, first, rows)
                                : count_spared<length, false>(spared, first, rows);
    }
    if (HWY_UNLIKELY(ties_ != 0)) settle_ties(attempt);
  }

  HWY_NOINLINE void follow(std::int32_t* places, std::size_t rows, std::size_t length) {
    const WordTag tag;
    const std::int32_t* const table = table_.entries.data();
    const auto shift = hn::Set(tag, table_.shift);
    const auto column = [&](std::size_t row, std::size_t lane) HWY_ATTR {
      return widen(tag, hn::Load(hn::Rebind<std::uint8_t, WordTag>(), &columns_[row][lane]));
    };
    for (std::size_t row = 0; row < rows; row += length) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < group_size; lane += word_lanes)
        hn::Store(hn::Add(hn::Load(tag, places + lane), column(row, lane)), tag,
                  &entries_[row][lane]);
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < group_size; lane += word_lanes) {
        const auto entries = look_up(table, &entries_[row][lane]);
        hn::Store(entries, tag, &entries_[row][lane]);
        hn::Store(
            hn::Add(hn::Load(tag, places + lane), hn::Shl(hn::ShiftRight<16>(entries), shift)), tag,
            places + lane);
      }
    }
  }

  /// For the walkers whose variates come from one vector of generators: a vector of risks in each
  /// half of the group.
  template <std::size_t length, bool draws>
  HWY_NOINLINE void count_spared(GroupBytes& spared, std::size_t first_byte, std::size_t rows) {
    const RiskTag tag;
    const std::size_t first = first_byte / 2;
    constexpr std::size_t half = group_size / 2;
    const Lookup<true> risk_of(table_.risk_bytes, 16);
    VectorStream stream(variate_stream_, first_byte);
    Survival survival[2];
    const auto meet = [&](std::size_t row, std::size_t which, Risks risks) HWY_ATTR {
      const Risks variates = draws ? kill_variates(stream) : hn::Set(tag, 1);
      if (draws) hn::Store(variates, tag, &variates_[row][first + which * half]);
      survival[which].meet(variates, risks);
    };
    const auto low_bits = [&](std::size_t row, std::size_t which) HWY_ATTR {
      const std::int32_t* const entries = &entries_[row][first + which * half];
      return hn::ConcatEven(tag, hn::BitCast(tag, hn::Load(WordTag(), entries + word_lanes)),
                            hn::BitCast(tag, hn::Load(WordTag(), entries)));
    };
    for (std::size_t row = 0; row < rows; row += length) {
      if (length == 1) {
        meet(row, 0, low_bits(row, 0));
        meet(row, 1, low_bits(row, 1));
        continue;
      }
      const std::array<Bytes, 2> low = nibbles(hn::BitCast(ByteTag(), low_bits(row, 0)));
      meet(row, 0, hn::BitCast(tag, risk_of(low[0])));
      const std::array<Bytes, 2> high = nibbles(hn::BitCast(ByteTag(), low_bits(row, 1)));
      meet(row, 1, hn::BitCast(tag, risk_of(high[0])));
      if (row + 1 == rows) break;
      meet(row + 1, 0, hn::BitCast(tag, risk_of(low[1])));
      meet(row + 1, 1, hn::BitCast(tag, risk_of(high[1])));
    }
    survival[0].store(rows, &spared[first]);
    survival[1].store(rows, &spared[first + half]);
    if (draws) ties_ |= (survival[0].ties() | survival[1].ties() << half) << first;
  }

  /// Where a walker of the latest group stands after an attempt, or lies if that was fatal.
  [[nodiscard]] model::Position position_after(Attempt attempt) const {
    const std::size_t lane = attempt.slot % group_size;
    const std::size_t first = attempt.row - attempt.row % table_.moves_per_entry;
    std::int32_t index = places_[attempt.slot] >> table_.shift;
    for (std::size_t row = first; row < tables_.rows_in(attempt.batch);
         row += table_.moves_per_entry)
      index -= entries_[row][lane] >> 16;
    model::Position walker =
        tables_.rules().position(table_.box.cell(static_cast<std::uint64_t>(index)));
    for (std::size_t row = first; row <= attempt.row; ++row)
      tables_.rules().attempt(walker, tables_.moves().move_of(moves_[row][lane]));
    return walker;
  }

  HWY_NOINLINE void settle_ties(Attempt first) {
    for (; ties_ != 0; ties_ &= ties_ - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(ties_));
      const std::size_t slot = first.slot + lane;
      std::int8_t& spared = fates_.spared[slot / group_size][lane];
      for (std::size_t row = 0; row < static_cast<std::size_t>(spared); ++row) {
        const Attempt attempt{first.batch, slot, row};
        if (slot < alive_ && variates_[row][lane] == risk_in(row, lane) &&
            tables_.tie_kills(position_after(attempt).type, block_.random(), attempt))
          spared = static_cast<std::int8_t>(row);
      }
    }
  }

  [[nodiscard]] std::uint16_t risk_in(std::size_t row, std::size_t lane) const {
    if (table_.moves_per_entry == 1) return static_cast<std::uint16_t>(entries_[row][lane]);
    const std::size_t kind =
        static_cast<std::size_t>(entries_[row & ~std::size_t{1}][lane] >> (row % 2 * 4) & 7);
    return static_cast<std::uint16_t>(table_.risk_bytes[kind] + 256 * table_.risk_bytes[8 + kind]);
  }

  void note_exits(Attempt group, Tally& tally) const {
    const GroupBytes& spared = fates_.spared[group.slot / group_size];
    const Bytes all = hn::Set(ByteTag(), static_cast<std::uint8_t>(tables_.rows_in(group.batch)));
    SlotBits living = 0;
    for (std::size_t lane = 0; lane < group_size; lane += byte_lanes)
      store_bits(hn::Eq(load_bytes(spared, lane), all), living, lane);
    for (SlotBits dead = ~living; dead != 0; dead &= dead - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(dead));
      const Attempt attempt{group.batch, group.slot + lane, static_cast<std::size_t>(spared[lane])};
      if (attempt.slot >= alive_) return;
      tally.note_exits(tables_.exit_of(position_after(attempt).cell, block_.random(), attempt), 1);
    }
  }

  MoveRows moves_{};
  /// These two have a row for the first move of each entry.
  MoveRows columns_{};
  Rows<std::int32_t> entries_{};
  KillVariates variates_{};
  BatchFates fates_;
  MoveStreams move_streams_;
  LaneStream variate_stream_;
  const StepTables& tables_;
  const CellTable& table_;
  Block& block_;
  std::size_t alive_;
  /// The walkers of the group that had a variate equal to a risk.
  SlotBits ties_ = 0;
  Table<std::int32_t> places_;
};

std::uint64_t walk_cells(const StepTables& tables, const CellTable& table, Block& block,
                         Tally& tally) {
  return CellBlock(tables, table, block).walk(tally);
}

#endif
}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(walk_cells);

Engine cell_engine(const StepTables& tables, Engine until_it_pays, const Execution& execution) {
  struct Shared {
    explicit Shared(CellTable planned) : table(std::move(planned)) {}

    CellTable table;
    std::once_flag filled;
    std::atomic<std::uint64_t> steps = 0;
  };
  std::optional<CellTable> planned = CellTable::plan(tables, execution);
  if (!planned) return until_it_pays;
  return [&tables, shared = std::make_shared<Shared>(std::move(*planned)),
          slower = std::move(until_it_pays),
          walk = SOJOURN_DISPATCH(walk_cells, execution.kernel)](Block& block, Tally& tally) {
    constexpr std::uint64_t steps_per_entry = 4;
    if (shared->steps < steps_per_entry * shared->table.size()) {
      const std::uint64_t before = tally.walker_steps;
      const std::uint64_t survivors = slower(block, tally);
      shared->steps += tally.walker_steps - before;
      return survivors;
    }
    std::call_once(shared->filled, [&] { shared->table.fill(tables); });
    return walk(tables, shared->table, block, tally);
  };
}

}  // namespace sojourn::simulate
#endif
