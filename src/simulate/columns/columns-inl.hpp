// Walkers held as columns of doubles, one for each axis. Included once for each Highway target.
//
// The code of this folder is plain loops over columns, which the compiler vectorises for each
// target. No loop adds across walkers, so all targets give the same bits.

#if defined(SOJOURN_SIMULATE_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_COLUMNS_INL
#undef SOJOURN_SIMULATE_COLUMNS_INL
#else
#define SOJOURN_SIMULATE_COLUMNS_INL
#endif

#include <hwy/highway.h>

#include "simulate/columns/engines.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {

/// The walkers that step together. It is part of every seeded result.
inline constexpr std::size_t chunk_size = 256;

struct alignas(64) Column : std::array<double, chunk_size> {};

/// The cells of some walkers.
struct Chunk {
  std::array<double*, limits::axes> coordinates{};
  std::size_t size = 0;

  [[nodiscard]] model::Point cell(std::size_t i, std::size_t axes) const {
    model::Point point{};
    for (std::size_t axis = 0; axis < axes; ++axis)
      point[axis] = static_cast<std::int64_t>(coordinates[axis][i]);
    return point;
  }
  void place(std::size_t i, const model::Point& point, std::size_t axes) const {
    for (std::size_t axis = 0; axis < axes; ++axis)
      coordinates[axis][i] = static_cast<double>(point[axis]);
  }
};

/// A walker's fate after a step is the number of its exit, or this.
inline constexpr double alive = -1;

/// Uniform on [0, 1), in steps of 2^-52. It takes a whole number of draws.
inline void draw_uniforms(LaneStream& stream, std::size_t count, Column& out) {
  auto [s0, s1, s2, s3] = stream.state;
  for (std::size_t first = 0; first < count; first += LaneStream::lanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < LaneStream::lanes; ++lane) {
      const std::uint64_t word = Xoshiro::advance(s0[lane], s1[lane], s2[lane], s3[lane]);
      out[first + lane] =
          std::bit_cast<double>(word >> 12U | std::bit_cast<std::uint64_t>(1.0)) - 1;
    }
  }
  stream.state = {s0, s1, s2, s3};
}

/// Lists the walkers for which `picks` holds, without a branch for each.
class Selection {
 public:
  template <typename Picks>
  HWY_INLINE Selection(std::size_t count, Picks picks) {
    std::uint64_t any = 0;
    for (std::size_t i = 0; i < count; ++i) any |= picks(i) ? 1U : 0U;
    std::size_t size = 0;
    for (std::size_t i = 0; any != 0 && i < count; ++i) {
      walkers_[size] = static_cast<std::uint16_t>(i);
      size += picks(i) ? 1U : 0U;
    }
    size_ = size;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::uint16_t* begin() const { return walkers_.data(); }
  [[nodiscard]] const std::uint16_t* end() const { return begin() + size_; }

 private:
  std::array<std::uint16_t, chunk_size> walkers_;
  std::size_t size_;
};

/// An Engine's work. step(chunk, fates) moves the walkers of a chunk in place.
template <typename Step>
std::uint64_t walk_columns(const model::BoardModel& model, Step& step, Block& block, Tally& tally) {
  const std::size_t axes = model.axes();
  const std::size_t pitch = block.walkers() + chunk_size / 8;  // so that axes use other cache sets
  std::vector<double> coordinates(axes * pitch);
  const auto chunk_at = [&](std::size_t first, std::size_t size) {
    Chunk chunk{.size = size};
    for (std::size_t axis = 0; axis < axes; ++axis)
      chunk.coordinates[axis] = &coordinates[axis * pitch + first];
    return chunk;
  };
  std::size_t living = block.walkers();
  Xoshiro random = block.random().stream(Stream::starts);
  const Chunk all = chunk_at(0, living);
  model::Point start = model.start().box().cell(0);
  const bool fixed = model.start().most_cells() == 1;
  for (std::size_t i = 0; i < living; ++i) {
    if (!fixed) start = model.start().draw(model.board(), random);
    all.place(i, start, axes);
  }

  Column fates;
  for (std::uint64_t time = 1; time <= model.steps() && living > 0; ++time) {
    if (time % batch_rows == 0) block.begin_batch(time / batch_rows, model.steps());
    tally.walker_steps += living;
    const std::size_t before = living;
    // From the back, so that a dead walker's place goes to one that has had its step.
    for (std::size_t end = living; end > 0;) {
      const std::size_t first = (end - 1) / chunk_size * chunk_size;
      step(chunk_at(first, end - first), fates);
      const Selection dead(end - first, [&](std::size_t i) HWY_ATTR { return fates[i] != alive; });
      for (const std::uint16_t* next = dead.end(); next != dead.begin();) {
        const std::size_t i = *--next;
        if (tally.by_exit) tally.note_exits(static_cast<std::size_t>(fates[i]), 1);
        --living;
        for (std::size_t axis = 0; axis < axes; ++axis)
          all.coordinates[axis][first + i] = all.coordinates[axis][living];
      }
      end = first;
    }
    tally.note_deaths(time, before - living);
  }
  return living;
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
