// What became of a block's walkers in one batch of steps. Included once for each Highway target.

#if defined(SOJOURN_SIMULATE_BATCH_FATES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_BATCH_FATES_INL
#undef SOJOURN_SIMULATE_BATCH_FATES_INL
#else
#define SOJOURN_SIMULATE_BATCH_FATES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <span>

#include "simulate/blocks.hpp"
#include "simulate/lattice/draws-inl.hpp"
#include "simulate/tally.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {

using SignedTag = hn::RebindToSigned<ByteTag>;
using Signed = hn::Vec<SignedTag>;

struct alignas(64) GroupBytes : std::array<std::int8_t, group_size> {};

template <typename T>
using ByGroup = std::array<T, largest_block / group_size>;

HWY_INLINE Bytes load_bytes(const GroupBytes& bytes, std::size_t lane) {
  return hn::BitCast(ByteTag(), hn::Load(SignedTag(), &bytes[lane]));
}

/// A block has too few groups for a byte to overflow.
inline std::size_t count_equal(std::span<const GroupBytes> groups, std::size_t value) {
  const ByteTag tag;
  const hn::Repartition<std::uint64_t, ByteTag> sum_tag;
  const Bytes wanted = hn::Set(tag, static_cast<std::uint8_t>(value));
  auto total = hn::Zero(sum_tag);
  for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
    Bytes counts = hn::Zero(tag);
#pragma GCC unroll 4
    for (const GroupBytes& group : groups)
      counts = hn::Sub(counts, hn::VecFromMask(tag, hn::Eq(load_bytes(group, lane), wanted)));
    total = hn::Add(total, hn::SumsOf8(counts));
  }
  return hn::GetLane(hn::SumOfLanes(sum_tag, total));
}

struct BatchFates {
  /// By slot: the rows that its walker survived.
  ByGroup<GroupBytes> spared;
  ByGroup<SlotBits> survivors;

  /// Lets `kill` end the walkers that it strikes in time, and calls struck(slot) for each.
  template <typename Struck>
  void strike(const Kills& kills, std::size_t walkers, Struck struck) {
    for (std::size_t slot = kills.first(); slot < walkers; ++slot) {
      std::int8_t& rows = spared[slot / group_size][slot % group_size];
      if (kills.row_of(slot) >= rows) continue;
      rows = kills.row_of(slot);
      struck(slot);
    }
  }

  /// Notes the deaths and the steps of the slots from `first`, which begins a group, to before
  /// `walkers`. It sets their `survivors`, and returns how many those are.
  std::size_t note(std::uint64_t batch, std::size_t rows, std::size_t first, std::size_t walkers,
                   Tally& tally) {
    walkers -= first;
    const std::span groups = std::span(spared).subspan(first / group_size, groups_for(walkers));
    // Empty slots pass for walkers that die in the first row.
    const std::size_t empty = groups.size() * group_size - walkers;
    std::fill(groups.back().end() - empty, groups.back().end(), 0);
    for (std::size_t row = 0; tally.keeps_curve() && row < rows; ++row) {
      tally.note_deaths(batch * batch_rows + row + 1,
                        count_equal(groups, row) - (row == 0 ? empty : 0));
    }
    const hn::Repartition<std::uint64_t, ByteTag> sum_tag;
    auto rows_survived = hn::Zero(sum_tag);
    std::size_t kept = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      SlotBits bits = 0;
      for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
        const Bytes count = load_bytes(groups[group], lane);
        rows_survived = hn::Add(rows_survived, hn::SumsOf8(count));
        store_bits(hn::Eq(count, hn::Set(ByteTag(), static_cast<std::uint8_t>(rows))), bits, lane);
      }
      survivors[first / group_size + group] = bits;
      kept += static_cast<std::size_t>(std::popcount(bits));
    }
    tally.walker_steps += hn::GetLane(hn::SumOfLanes(sum_tag, rows_survived)) + (walkers - kept);
    return kept;
  }
};

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
