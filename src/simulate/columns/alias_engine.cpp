#include <utility>

#include "core/kernel_access.hpp"
#include "simulate/columns/engines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/columns/alias_engine.cpp"
#include <hwy/foreach_target.h>

#include "simulate/columns/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace {

/// Replaces each state by what its bucket holds, or by a target if there are no buckets.
void step_chunk(const StateTable& table, LaneStream& stream, std::int32_t* walkers,
                std::size_t count) {
  ColumnOf<std::uint64_t> words;
  draw_words(stream, table.buckets.empty() ? count : (count + 7) / 8, words.data());
  if (table.buckets.empty()) {
    for (std::size_t i = 0; i < count; ++i)
      walkers[i] = static_cast<std::int32_t>(
          table.rest.draw(static_cast<std::size_t>(walkers[i]), words[i]));
    return;
  }
  Integers indices;
  const IntegerTag tag;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(words.data());
  const auto mask = hn::Set(tag, (1 << table.bits) - 1);
  for (std::size_t i = 0; i < count; i += integer_lanes)
    hn::Store(hn::Or(hn::ShiftLeftSame(hn::LoadU(tag, walkers + i), static_cast<int>(table.bits)),
                     hn::And(load_widened(bytes + i), mask)),
              tag, &indices[i]);
  look_up(table.buckets.data(), indices, count, walkers);
}

}  // namespace

std::uint64_t walk_states(const StateTable& table, Block& block, Tally& tally) {
  std::size_t living = block.walkers();
  std::vector<std::int32_t> walkers(living + chunk_size);
  Random random = block.random().stream(Stream::starts);
  for (std::size_t i = 0; !table.has_one_start && i < living; ++i)
    walkers[i] = static_cast<std::int32_t>(table.rest.draw(table.states, random()));
  LaneStream stream = block.random().lanes(Stream::moves);
  for (std::uint64_t time = 1; time <= table.horizon && living > 0; ++time) {
    if (time % batch_rows == 0) block.begin_batch(time / batch_rows, table.horizon);
    tally.walker_steps += living;
    const std::size_t before = living;
    // From the back, so that a dead walker's place goes to one that has had its step.
    for (std::size_t end = living; end > 0;) {
      const std::size_t first = (end - 1) / chunk_size * chunk_size;
      const std::size_t count = std::exchange(end, first) - first;
      std::int32_t* const chunk = &walkers[first];
      step_chunk(table, stream, chunk, count);
      const Selection others(count, chunk, static_cast<std::int32_t>(table.states));
      for (const std::size_t i : others | std::views::reverse) {
        auto target = static_cast<model::State>(chunk[i]);
        if (target >= table.first_undecided) {
          target = table.rest.draw(target - table.first_undecided, random());
          chunk[i] = static_cast<std::int32_t>(target);
          if (target < table.states) continue;
        }
        if (tally.by_exit) tally.note_exits(target - table.states, 1);
        chunk[i] = walkers[--living];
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

HWY_EXPORT(walk_states);

Engine alias_engine(StateTable table, Kernel kernel) {
  const auto walk = SOJOURN_DISPATCH(walk_states, kernel);
  return [walk, shared = std::make_shared<const StateTable>(std::move(table))](
             Block& block, Tally& tally) { return walk(*shared, block, tally); };
}

}  // namespace sojourn::simulate
#endif
