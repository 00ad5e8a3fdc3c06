#include <cstring>
#include <utility>

#include "core/kernel_access.hpp"
#include "simulate/columns/engines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/columns/table_engine.cpp"
#include <hwy/foreach_target.h>

#include "simulate/columns/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace {

/// The walkers of one word of a mask.
constexpr std::size_t group = 64;
using Masks = std::array<std::uint64_t, chunk_size / group>;

/// Marks the walkers whose number is at least `least`. It reads up to a group past the last.
Masks at_least(const std::int32_t* numbers, std::size_t count, std::int32_t least) {
  const hn::CappedTag<std::int32_t, 16> tag;
  Masks masks{};
  for (std::size_t first = 0; first < count; first += group) {
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < group; i += hn::MaxLanes(tag))
      mask |= bits_of(tag, hn::Gt(hn::LoadU(tag, numbers + first + i), hn::Set(tag, least - 1)))
              << i;
    masks[first / group] = mask & ~std::uint64_t{0} >> (group - std::min(group, count - first));
  }
  return masks;
}

class TableStep {
 public:
  TableStep(const StateTable& table, const BlockRandom& random)
      : lanes_(random.lanes(Stream::moves)),
        table_(table),
        ties_(random.stream(Stream::move_ties)) {}

  /// Replaces each state by a target. The lookups have a loop of their own, as many processors load
  /// one by one faster than they gather.
  void operator()(std::int32_t* HWY_RESTRICT walkers, std::size_t count) {
    draw_words(lanes_, (count + 1) / 2, words_);
    const auto bits = [&](std::size_t i) HWY_ATTR {
      std::uint32_t half = 0;
      std::memcpy(&half, reinterpret_cast<const char*>(words_.data()) + i * sizeof(half),
                  sizeof(half));
      return half;
    };
    const unsigned shift = table_.column_bits;
    for (std::size_t i = 0; i < count; ++i)
      columns_[i] = static_cast<std::uint32_t>(walkers[i]) << shift | bits(i) >> (32 - shift);
    const StateTable::Entry* const entries = table_.entries.data();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(&found_[i], &entries[columns_[i]], sizeof(StateTable::Entry));
    std::uint32_t nearest = ~0U;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t coin = bits(i) & ~0U >> shift;
      walkers[i] = static_cast<std::int32_t>(
          coin < found_[i].threshold ? found_[i].targets & 0xFFFFU : found_[i].targets >> 16U);
      nearest = std::min(nearest, coin ^ found_[i].threshold);
    }
    for (std::size_t i = 0; nearest == 0 && i < count; ++i) {
      if ((bits(i) & ~0U >> shift) == found_[i].threshold)
        walkers[i] = static_cast<std::int32_t>(table_.target_after_tie(columns_[i], ties_()));
    }
  }

 private:
  LaneStream lanes_;
  std::array<std::uint64_t, chunk_size / 2> words_;
  std::array<std::uint32_t, chunk_size> columns_;
  std::array<StateTable::Entry, chunk_size> found_;
  const StateTable& table_;
  Xoshiro ties_;
};

}  // namespace

std::uint64_t walk_by_table(const StateTable& table, Block& block, Tally& tally) {
  const std::uint64_t horizon = table.model->steps();
  std::size_t living = block.walkers();
  std::vector<std::int32_t> walkers(living + group);
  if (table.starts) {
    Xoshiro random = block.random().stream(Stream::starts);
    for (std::size_t i = 0; i < living; ++i)
      walkers[i] = static_cast<std::int32_t>(table.starts->draw(0, random()));
  }
  TableStep step(table, block.random());
  const auto first_exit = static_cast<std::int32_t>(table.states);
  for (std::uint64_t time = 1; time <= horizon && living > 0; ++time) {
    if (time % batch_rows == 0) block.begin_batch(time / batch_rows, horizon);
    tally.walker_steps += living;
    const std::size_t before = living;
    // From the back, so that a dead walker's place goes to one that has had its step.
    for (std::size_t end = living; end > 0;) {
      const std::size_t first = (end - 1) / chunk_size * chunk_size;
      const std::size_t count = std::exchange(end, first) - first;
      step(&walkers[first], count);
      const Masks dead = at_least(&walkers[first], count, first_exit);
      for (std::size_t part = dead.size(); part-- > 0;) {
        for (std::uint64_t mask = dead[part]; mask != 0;) {
          const auto last = static_cast<unsigned>(63 - std::countl_zero(mask));
          mask ^= std::uint64_t{1} << last;
          std::int32_t& walker = walkers[first + part * group + last];
          if (tally.by_exit) tally.note_exits(static_cast<std::size_t>(walker - first_exit), 1);
          walker = walkers[--living];
        }
      }
    }
    tally.note_deaths(time, before - living);
  }
  return living;
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(walk_by_table);

Engine table_engine(StateTable table, Kernel kernel) {
  const auto walk = SOJOURN_DISPATCH(walk_by_table, kernel);
  return [walk, shared = std::make_shared<const StateTable>(std::move(table))](
             Block& block, Tally& tally) { return walk(*shared, block, tally); };
}

}  // namespace sojourn::simulate
#endif
