#include <algorithm>
#include <span>

#include "core/kernel_access.hpp"
#include "simulate/lattice/engines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/lattice/byte_engine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simulate/lattice/readings-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
#if HWY_TARGET == HWY_SCALAR

std::uint64_t walk_bytes(const StepTables& tables,
                         const std::vector<BoundaryDistance>& /*distances*/, Block& block,
                         Tally& tally) {
  return scalar_engine(tables)(block, tally);
}

#else

class ByteBlock {
 public:
  ByteBlock(const StepTables& tables, const std::vector<BoundaryDistance>& distances,
            const Block& block)
      : streams_(block.random()),
        tables_(tables),
        kills_(tables, block.random()),
        alive_(block.walkers()) {
    const model::Lattice& rules = tables.rules();
    Random starts = block.random().stream(Stream::starts);
    const model::Point first = rules.start().draw(rules.board(), starts);
    distances_.reserve(distances.size());
    for (const BoundaryDistance& distance : distances) {
      distances_.emplace_back(distance, groups_for(alive_) * group_size, first);
    }
    for (std::size_t slot = 1; rules.start().is_uniform() && slot < alive_; ++slot) {
      const model::Point cell = rules.start().draw(rules.board(), starts);
      for (Readings& distance : distances_) distance.place(slot, cell);
    }
    is_simple_ = !tables.moves().needs_coins() && !distances.empty() && distances.size() <= 2 &&
                 std::ranges::all_of(distances_, &Readings::fits_byte);
  }

  [[nodiscard]] std::size_t alive() const { return alive_; }

  void walk_batch(std::uint64_t batch, Tally& tally) {
    const std::size_t rows = tables_.rows_in(batch);
    kills_.draw(alive_, rows);
    // It takes less to count survivors than to tell when each walker died.
    const bool counts = has_cheap_mask_bits && is_simple_ && rows == batch_rows &&
                        !tally.keeps_curve() && !tally.by_exit;
    const std::size_t counted = !counts ? 0
                                : kills_.first() == alive_
                                    ? alive_
                                    : kills_.first() / group_size * group_size;
    std::size_t kept = counted > 0 ? count_survivors(counted, tally) : 0;
    if (counted < alive_) kept += follow_walkers(batch, counted, tally);
    if (kept < alive_ && (batch + 1) * batch_rows < tables_.rules().steps())
      Readings::keep(distances_, std::span(fates_.survivors).first(groups_for(alive_)));
    alive_ = kept;
  }

 private:
  std::size_t count_survivors(std::size_t slots, Tally& tally) {
    SlotBits* const survivors = fates_.survivors.data();
    const bool one_top = distances_.front().tops()[0] == distances_.back().tops()[0];
    const auto count = distances_.size() == 1 ? count_all<1>
                       : one_top              ? count_all<2, GreatestReading>
                                              : count_all<2>;
    const std::uint64_t rows_survived = count(distances_.data(), slots, streams_.lanes, survivors);
    std::size_t kept = 0;
    for (std::size_t group = 0; group < groups_for(slots); ++group)
      kept += static_cast<std::size_t>(std::popcount(survivors[group]));
    tally.walker_steps += rows_survived + (slots - kept);
    return kept;
  }

  /// For the slots from `begin` on.
  std::size_t follow_walkers(std::uint64_t batch, std::size_t begin, Tally& tally) {
    const std::size_t rows = tables_.rows_in(batch);
    if (tables_.moves().has_nibble_columns()) {
      tally.by_exit ? walk_groups<true, true>(begin, rows) : walk_groups<true, false>(begin, rows);
    } else {
      walk_groups<false, true>(begin, rows);
    }
    fates_.strike(kills_, alive_, [&](std::size_t slot) {
      edges_[slot / group_size][slot % group_size] = -1;
      if (tally.by_exit) tally.note_exits(tables_.rules().exits().kill(), 1);
    });
    if (tally.by_exit) note_exits(tally);
    return fates_.note(batch, rows, begin, alive_, tally);
  }

  HWY_INLINE static void fill(GroupBytes& bytes, std::int8_t value) {
    for (std::size_t lane = 0; lane < group_size; lane += byte_lanes)
      hn::Store(hn::Set(SignedTag(), value), SignedTag(), &bytes[lane]);
  }

  /// `small` promises that there are at most 16 symbols.
  template <bool small, bool notes_edges>
  HWY_NOINLINE void walk_groups(std::size_t begin, std::size_t rows) {
    const std::size_t columns = tables_.moves().columns();
    Readings* const distances = distances_.data();
    const std::size_t count = distances_.size();
    const Fates fates{reinterpret_cast<std::int8_t*>(fates_.spared.data()),
                      reinterpret_cast<std::int8_t*>(edges_.data())};
    if (small && is_simple_) {
      const auto follow = count == 1 ? follow_all<1, notes_edges> : follow_all<2, notes_edges>;
      return follow(distances, begin, alive_, streams_.lanes, rows, fates);
    }
    for (std::size_t first = begin, end = alive_; first < end; first += group_size) {
      fill(fates_.spared[first / group_size], static_cast<std::int8_t>(rows));
      if (notes_edges) fill(edges_[first / group_size], -1);
      draw_moves(tables_.moves(), streams_, rows, moves_);
      for (std::size_t next = 0; next + 2 <= count; next += 2)
        follow<small, 2, notes_edges>(distances + next, first, columns, moves_, rows, fates);
      if (count % 2 == 1)
        follow<small, 1, notes_edges>(distances + count - 1, first, columns, moves_, rows, fates);
    }
  }

  void note_exits(Tally& tally) {
    const std::span edges = std::span(edges_).first(groups_for(alive_));
    std::fill(edges.back().end() - (edges.size() * group_size - alive_), edges.back().end(), -1);
    for (const Readings& distance : distances_) {
      for (std::uint32_t edge = distance.edges()[0]; edge <= distance.edges()[1]; ++edge) {
        tally.note_exits(tables_.rules().exits().of_edge(edge), count_equal(edges, edge));
      }
    }
  }

  MoveRows moves_{};
  BatchFates fates_;
  ByGroup<GroupBytes> edges_;
  MoveStreams streams_;
  const StepTables& tables_;
  std::vector<Readings> distances_;
  Kills kills_;
  std::size_t alive_;
  /// Whether there are one or two distances, they fit bytes, and the moves need no coins.
  bool is_simple_ = false;
};

std::uint64_t walk_bytes(const StepTables& tables, const std::vector<BoundaryDistance>& distances,
                         Block& block, Tally& tally) {
  ByteBlock walkers(tables, distances, block);
  const std::uint64_t horizon = tables.rules().steps();
  for (std::uint64_t batch = 0; batch * batch_rows < horizon && walkers.alive() > 0; ++batch) {
    block.begin_batch(batch, horizon);
    walkers.walk_batch(batch, tally);
  }
  return walkers.alive();
}

#endif
}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(walk_bytes);

Engine byte_engine(const StepTables& tables, std::vector<BoundaryDistance> distances,
                   Kernel kernel) {
  return [&tables, distances = std::move(distances), walk = SOJOURN_DISPATCH(walk_bytes, kernel)](
             Block& block, Tally& tally) { return walk(tables, distances, block, tally); };
}

}  // namespace sojourn::simulate
#endif
