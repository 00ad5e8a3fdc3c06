#include <algorithm>
#include <span>

#include "core/kernel_access.hpp"
#include "simulate/blocks.hpp"
#include "simulate/engine.hpp"
#include "simulate/gauges.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/byte_engine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simulate/readings-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
#if HWY_TARGET == HWY_SCALAR

std::uint64_t walk_gauges(const Plan& plan, const std::vector<Gauge>& /*gauges*/, Block& block,
                          Tally& tally) {
  return scalar_engine(plan)(block, tally);
}

#else

/// `small` promises that there are at most 16 symbols.
template <bool small>
class GaugeBlock {
 public:
  GaugeBlock(const Plan& plan, const std::vector<Gauge>& gauges, const Block& block)
      : streams_(block.random()), plan_(plan), alive_(block.walkers()) {
    const model::Rules& rules = plan.rules();
    Xoshiro starts = block.random().stream(Purpose::starts);
    const model::Point first = rules.start().draw(rules.board(), starts);
    gauges_.reserve(gauges.size());
    for (const Gauge& gauge : gauges) {
      gauges_.emplace_back(gauge, groups_for(alive_) * group_size, first);
    }
    for (std::size_t slot = 1; rules.start().is_uniform() && slot < alive_; ++slot) {
      const model::Point cell = rules.start().draw(rules.board(), starts);
      for (Readings& gauge : gauges_) gauge.place(slot, cell);
    }
  }

  [[nodiscard]] std::size_t alive() const { return alive_; }

  void walk_leg(std::uint64_t leg, Tally& tally) {
    const std::size_t rows = plan_.rows_in(leg);
    const std::span spared = std::span(spared_).first(groups_for(alive_));
    tally.exits ? walk_groups<true>(rows) : walk_groups<false>(rows);
    // Empty slots pass for walkers that die in the first row, at no edge.
    const std::size_t empty = spared.size() * group_size - alive_;
    std::fill(spared.back().end() - empty, spared.back().end(), 0);
    for (std::size_t row = 0; tally.keeps_curve() && row < rows; ++row) {
      tally.note_deaths(leg * leg_rows + row + 1,
                        count_equal(spared, row) - (row == 0 ? empty : 0));
    }
    if (tally.exits) {
      const std::span edges = std::span(edges_).first(spared.size());
      std::fill(edges.back().end() - empty, edges.back().end(), -1);
      note_exits(edges, tally);
    }

    const hn::Repartition<std::uint64_t, ByteTag> sum_tag;
    auto rows_survived = hn::Zero(sum_tag);
    std::array<SlotBits, largest_block / group_size> survivors;
    std::size_t kept = 0;
    for (std::size_t group = 0; group < spared.size(); ++group) {
      SlotBits bits = 0;
      for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
        const Bytes count = load(spared[group], lane);
        rows_survived = hn::Add(rows_survived, hn::SumsOf8(count));
        store_bits(hn::Eq(count, hn::Set(ByteTag(), static_cast<std::uint8_t>(rows))), bits, lane);
      }
      survivors[group] = bits;
      kept += static_cast<std::size_t>(std::popcount(bits));
    }
    tally.walker_steps += hn::GetLane(hn::SumOfLanes(sum_tag, rows_survived)) + (alive_ - kept);
    if (kept < alive_ && (leg + 1) * leg_rows < plan_.rules().steps())
      Readings::keep(gauges_, std::span(survivors).first(spared.size()));
    alive_ = kept;
  }

 private:
  HWY_INLINE static Bytes load(const GroupBytes& bytes, std::size_t lane) {
    return hn::BitCast(ByteTag(), hn::Load(SignedTag(), &bytes[lane]));
  }

  /// A block has too few groups for a byte to overflow.
  static std::size_t count_equal(std::span<const GroupBytes> groups, std::size_t value) {
    const ByteTag tag;
    const hn::Repartition<std::uint64_t, ByteTag> sum_tag;
    const Bytes wanted = hn::Set(tag, static_cast<std::uint8_t>(value));
    auto total = hn::Zero(sum_tag);
    for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
      Bytes counts = hn::Zero(tag);
#pragma GCC unroll 4
      for (const GroupBytes& group : groups)
        counts = hn::Sub(counts, hn::VecFromMask(tag, hn::Eq(load(group, lane), wanted)));
      total = hn::Add(total, hn::SumsOf8(counts));
    }
    return hn::GetLane(hn::SumOfLanes(sum_tag, total));
  }

  HWY_INLINE static void fill(GroupBytes& bytes, std::int8_t value) {
    for (std::size_t lane = 0; lane < group_size; lane += byte_lanes)
      hn::Store(hn::Set(SignedTag(), value), SignedTag(), &bytes[lane]);
  }

  template <bool notes_edges>
  HWY_NOINLINE void walk_groups(std::size_t rows) {
    const std::size_t columns = plan_.moves().columns();
    Readings* const gauges = gauges_.data();
    const std::size_t count = gauges_.size();
    const Fates fates{reinterpret_cast<std::int8_t*>(spared_.data()),
                      reinterpret_cast<std::int8_t*>(edges_.data())};
    if (!plan_.moves().needs_coins() && std::ranges::all_of(gauges_, &Readings::fits_byte)) {
      if (count == 1)
        return follow_all<1, notes_edges>(gauges, alive_, streams_.lanes, rows, fates);
      if (count == 2)
        return follow_all<2, notes_edges>(gauges, alive_, streams_.lanes, rows, fates);
    }
    for (std::size_t first = 0, end = alive_; first < end; first += group_size) {
      fill(spared_[first / group_size], static_cast<std::int8_t>(rows));
      if (notes_edges) fill(edges_[first / group_size], -1);
      draw_moves(plan_.moves(), streams_, rows, moves_);
      for (std::size_t next = 0; next + 2 <= count; next += 2)
        follow<small, 2, notes_edges>(gauges + next, first, columns, moves_, rows, fates);
      if (count % 2 == 1)
        follow<small, 1, notes_edges>(gauges + count - 1, first, columns, moves_, rows, fates);
    }
  }

  void note_exits(std::span<const GroupBytes> edges, Tally& tally) const {
    for (const Readings& gauge : gauges_) {
      for (std::uint32_t edge = gauge.edges()[0]; edge <= gauge.edges()[1]; ++edge) {
        tally.note_exits(tally.exits->of_edge(edge), count_equal(edges, edge));
      }
    }
  }

  MoveRows moves_{};
  std::array<GroupBytes, largest_block / group_size> spared_;  // as in Fates
  std::array<GroupBytes, largest_block / group_size> edges_;
  MoveStreams streams_;
  const Plan& plan_;
  std::vector<Readings> gauges_;
  std::size_t alive_;
};

template <bool small>
std::uint64_t walk_block(const Plan& plan, const std::vector<Gauge>& gauges, Block& block,
                         Tally& tally) {
  GaugeBlock<small> walkers(plan, gauges, block);
  const std::uint64_t horizon = plan.rules().steps();
  for (std::uint64_t leg = 0; leg * leg_rows < horizon && walkers.alive() > 0; ++leg) {
    block.begin_leg(leg, horizon);
    walkers.walk_leg(leg, tally);
  }
  return walkers.alive();
}

std::uint64_t walk_gauges(const Plan& plan, const std::vector<Gauge>& gauges, Block& block,
                          Tally& tally) {
  return plan.moves().has_nibble_columns() ? walk_block<true>(plan, gauges, block, tally)
                                           : walk_block<false>(plan, gauges, block, tally);
}

#endif
}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(walk_gauges);

Engine byte_engine(const Plan& plan, Kernel kernel) {
  auto made = make_gauges(plan);
  if (!made) return {};
  return [&plan, gauges = std::move(*made), walk = SOJOURN_DISPATCH(walk_gauges, kernel)](
             Block& block, Tally& tally) { return walk(plan, gauges, block, tally); };
}

}  // namespace sojourn::simulate
#endif
