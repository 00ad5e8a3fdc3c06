#include <atomic>
#include <mutex>

#include "core/kernel_access.hpp"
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

/// A block of walkers, each the index of its cell's first entry. They follow their moves through a
/// whole batch, dead or alive.
class CellBlock {
 public:
  CellBlock(const StepTables& tables, const CellTable& table, Block& block)
      : move_streams_(block.random()),
        variate_stream_(block.random().lanes(Stream::traps)),
        tables_(tables),
        table_(table),
        block_(block),
        tie_stream_(block.random().stream(Stream::trap_ties)),
        kills_(tables, block.random()),
        alive_(block.walkers()),
        places_(groups_for(alive_) * group_size) {
    const model::Lattice& rules = tables.rules();
    Random starts = block.random().stream(Stream::starts);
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
      rows_ = tables_.rows_in(batch);
      kills_.draw(alive_, rows_);
      for (std::size_t first = 0; first < alive_; first += group_size) {
        table_.moves_per_entry == 2 ? walk_group<2>(first) : walk_group<1>(first);
        if (tally.by_exit) note_exits(first, tally);
      }
      fates_.strike(kills_, alive_, [&](std::size_t) {
        if (tally.by_exit) tally.note_exits(tables_.rules().exits().kill(), 1);
      });
      const std::size_t kept = fates_.note(batch, rows_, 0, alive_, tally);
      if (kept < alive_)
        pack(std::array{places_.data()}, std::span(fates_.survivors).first(groups_for(alive_)));
      alive_ = kept;
    }
    return alive_;
  }

 private:
  /// For the group that starts at a slot. `length` is the table's moves_per_entry.
  template <std::size_t length>
  HWY_NOINLINE void walk_group(std::size_t first) {
    const std::size_t rows = rows_;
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
    follow(&places_[first], rows, length);
    GroupBytes& spared = fates_.spared[first / group_size];
    SlotBits ties = 0;
    for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
      tables_.has_soft_traps() ? count_spared<length, true>(spared, lane, ties)
                               : count_spared<length, false>(spared, lane, ties);
    }
    for (; ties != 0; ties &= ties - 1)
      settle_ties(first + static_cast<std::size_t>(std::countr_zero(ties)));
  }

  HWY_NOINLINE void follow(std::int32_t* places, std::size_t rows, std::size_t length) {
    const WordTag tag;
    const std::int32_t* const table = table_.entries.data();
    const auto shift = hn::Set(tag, table_.shift);
    const auto column = [&](std::size_t row, std::size_t lane) HWY_ATTR {
      return hn::PromoteTo(tag,
                           hn::Load(hn::Rebind<std::uint8_t, WordTag>(), &columns_[row][lane]));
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

  /// Counts the rows that a vector of walkers survives, as if every tie killed them.
  template <std::size_t length, bool draws>
  HWY_INLINE void count_spared(GroupBytes& spared, std::size_t lane, SlotBits& ties) {
    const ByteTag tag;
    const hn::Repartition<std::uint16_t, ByteTag> halves;
    VectorStream stream(variate_stream_, lane);
    Bytes greatest = hn::Zero(tag);
    Bytes count = hn::Zero(tag);
    auto tied = hn::FirstN(tag, 0);
    const auto meet = [&](std::size_t row, Bytes margins) HWY_ATTR {
      if (draws) {
        margins = hn::SaturatedSub(margins, hn::And(stream.draw(), hn::Set(tag, variate_mask)));
        hn::Store(margins, tag, &margins_[row][lane]);
      }
      greatest = hn::Max(greatest, margins);
      count = hn::Sub(count, hn::VecFromMask(tag, hn::Eq(greatest, hn::Zero(tag))));
      if (draws) tied = hn::Or(tied, hn::Eq(greatest, hn::Set(tag, 1)));
    };
    const auto risks_at = [&](const std::int32_t* entries) HWY_ATTR {
      return hn::BitCast(
          tag,
          hn::ConcatEven(halves, hn::BitCast(halves, hn::Load(WordTag(), entries + word_lanes)),
                         hn::BitCast(halves, hn::Load(WordTag(), entries))));
    };
    for (std::size_t row = 0, rows = rows_; row < rows; row += length) {
      const Bytes low = risks_at(&entries_[row][lane]);
      const Bytes high = risks_at(&entries_[row][lane + 2 * word_lanes]);
      meet(row, hn::ConcatEven(tag, high, low));
      if (length == 2 && row + 1 < rows) meet(row + 1, hn::ConcatOdd(tag, high, low));
    }
    hn::Store(hn::BitCast(SignedTag(), count), SignedTag(), &spared[lane]);
    if (draws) store_bits(tied, ties, lane);
  }

  /// What a walker of the latest group did in a row.
  [[nodiscard]] CellTable::Step step_of(std::size_t slot, std::size_t row) const {
    const std::size_t lane = slot % group_size;
    const std::size_t first = row & ~(table_.moves_per_entry - 1);
    std::int32_t cell = places_[slot] >> table_.shift;
    for (std::size_t later = first; later < rows_; later += table_.moves_per_entry)
      cell -= entries_[later][lane] >> 16;
    CellTable::Step step{static_cast<std::uint32_t>(cell)};
    for (std::size_t taken = first; taken <= row; ++taken)
      step = table_.steps[step.target * tables_.rules().moves().size() +
                          table_.second_column[moves_[taken][lane]]];
    return step;
  }

  HWY_NOINLINE void settle_ties(std::size_t slot) {
    std::int8_t& spared = fates_.spared[slot / group_size][slot % group_size];
    for (std::size_t row = static_cast<std::uint8_t>(spared); slot < alive_ && row < rows_;
         ++row, ++spared) {
      const std::uint8_t margin = margins_[row][slot % group_size];
      if (margin > 1 || (margin == 1 && tables_.tie_kills(step_of(slot, row).type, tie_stream_)))
        return;
    }
  }

  /// Those of the latest group, apart from `kill`.
  void note_exits(std::size_t first, Tally& tally) const {
    const GroupBytes& spared = fates_.spared[first / group_size];
    const Bytes all = hn::Set(ByteTag(), static_cast<std::uint8_t>(rows_));
    SlotBits living = 0;
    for (std::size_t lane = 0; lane < group_size; lane += byte_lanes)
      store_bits(hn::Eq(load_bytes(spared, lane), all), living, lane);
    for (SlotBits dead = ~living; dead != 0; dead &= dead - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(dead));
      if (first + lane >= alive_ || kills_.row_of(first + lane) < spared[lane]) continue;
      const CellTable::Step step = step_of(first + lane, static_cast<std::size_t>(spared[lane]));
      tally.note_exits(step.is_fatal() ? ~step.type : tables_.rules().exits().of_trap(step.type),
                       1);
    }
  }

  MoveRows moves_{};
  MoveRows margins_{};
  /// These two have a row for the first move of each entry.
  MoveRows columns_{};
  Rows<std::int32_t> entries_{};
  BatchFates fates_;
  MoveStreams move_streams_;
  LaneStream variate_stream_;
  const StepTables& tables_;
  const CellTable& table_;
  Block& block_;
  Random tie_stream_;
  Kills kills_;
  std::size_t alive_;
  /// Of the latest batch.
  std::size_t rows_ = 0;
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

Engine cell_engine(const StepTables& tables, CellTable planned, Kernel kernel) {
  struct Shared {
    explicit Shared(CellTable empty) : table(std::move(empty)) {}

    CellTable table;
    std::once_flag filled;
    std::atomic<std::uint64_t> most_steps = 0;
  };
  return [&tables, shared = std::make_shared<Shared>(std::move(planned)),
          walk = SOJOURN_DISPATCH(walk_cells, kernel)](Block& block, Tally& tally) {
    // A run that is too short to pay for the table gets the same counts without it.
    if (shared->most_steps < shared->table.size() / 8 &&
        (shared->most_steps += block.walkers() * tables.rules().steps()) < shared->table.size() / 8)
      return scalar_engine(tables)(block, tally);
    std::call_once(shared->filled, [&] { shared->table.fill(tables); });
    return walk(tables, shared->table, block, tally);
  };
}

}  // namespace sojourn::simulate
#endif
