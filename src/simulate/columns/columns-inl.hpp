// Walkers held as columns of doubles, one for each axis. Included once for each Highway target.
//
// Most code of this folder is plain loops over columns, which the compiler vectorises for each
// target. No loop adds across walkers, so all targets give the same bits.

#if defined(SOJOURN_SIMULATE_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_COLUMNS_INL
#undef SOJOURN_SIMULATE_COLUMNS_INL
#else
#define SOJOURN_SIMULATE_COLUMNS_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "simulate/columns/engines.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The walkers that step together. It is part of every seeded result.
inline constexpr std::size_t chunk_size = 256;

struct alignas(64) Column : std::array<double, chunk_size> {};

/// The cells of some walkers.
struct Chunk {
  std::array<double*, limits::axes> coordinates{};
  std::size_t size = 0;

  static Chunk in(std::array<Column, limits::axes>& columns, std::size_t size) {
    Chunk chunk{.size = size};
    for (std::size_t axis = 0; axis < columns.size(); ++axis)
      chunk.coordinates[axis] = columns[axis].data();
    return chunk;
  }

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

using RealTag = hn::CappedTag<double, LaneStream::lanes>;
inline constexpr std::size_t real_lanes = hn::MaxLanes(RealTag());

template <typename Tag>
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return hn::MaxLanes(tag) <= 8 ? bytes[0] : std::bit_cast<std::uint64_t>(bytes);
}

/// At least `count` words, in whole draws, each passed through `convert`.
template <typename Out, typename Convert = std::identity>
HWY_INLINE void draw_words(LaneStream& stream, std::size_t count, Out& out, Convert convert = {}) {
  auto [s0, s1, s2, s3] = stream.state;
  for (std::size_t first = 0; first < count; first += LaneStream::lanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < LaneStream::lanes; ++lane)
      out[first + lane] = convert(Xoshiro::advance(s0[lane], s1[lane], s2[lane], s3[lane]));
  }
  stream.state = {s0, s1, s2, s3};
}

/// Uniform on [0, 1), in steps of 2^-52.
inline void draw_uniforms(LaneStream& stream, std::size_t count, Column& out) {
  draw_words(stream, count, out, [](std::uint64_t word) HWY_ATTR {
    return std::bit_cast<double>(word >> 12U | std::bit_cast<std::uint64_t>(1.0)) - 1;
  });
}

using Indices = std::array<std::int32_t, chunk_size>;

/// Picks one of the outcomes for each walker, in proportion to their weights. If those add up to
/// less than `least_total`, the rest picks the number after the last, and so does a total of 0 or
/// NaN. Each uniform number is replaced by its product with the total.
inline void pick(std::span<const double* const> weights, double least_total, std::size_t count,
                 Column& uniforms, Indices& picked) {
  const RealTag tag;
  const hn::Rebind<std::int32_t, RealTag> whole;
  constexpr std::size_t together = 4;  // vectors, whose additions overlap
  const auto least = hn::Set(tag, least_total);
  for (std::size_t first = 0; first < count; first += together * real_lanes) {
    hn::Vec<RealTag> drawn[together];
    hn::Vec<RealTag> sums[together];
    hn::Vec<RealTag> reached[together];
    for (std::size_t k = 0; k < together; ++k) drawn[k] = sums[k] = reached[k] = hn::Zero(tag);
    for (const double* weight : weights) {
      for (std::size_t k = 0; k < together; ++k)
        drawn[k] = hn::Add(drawn[k], hn::Load(tag, weight + first + k * real_lanes));
    }
    for (std::size_t k = 0; k < together; ++k) {
      double* const uniform = &uniforms[first + k * real_lanes];
      drawn[k] =
          hn::Mul(hn::IfThenElse(hn::Lt(drawn[k], least), least, drawn[k]), hn::Load(tag, uniform));
      hn::Store(drawn[k], tag, uniform);
    }
    for (const double* weight : weights) {
      for (std::size_t k = 0; k < together; ++k) {
        sums[k] = hn::Add(sums[k], hn::Load(tag, weight + first + k * real_lanes));
        reached[k] =
            hn::Add(reached[k], hn::IfThenZeroElse(hn::Gt(sums[k], drawn[k]), hn::Set(tag, 1)));
      }
    }
    for (std::size_t k = 0; k < together; ++k)
      hn::StoreU(hn::DemoteTo(whole, reached[k]), whole, &picked[first + k * real_lanes]);
  }
}

/// Some walkers of a chunk, in order.
class Selection {
 public:
  /// Those whose value is below the limit.
  Selection(std::size_t count, const Column& values, double limit) {
    std::size_t size = 0;
    for (std::size_t first = 0; first < count; first += 64) {
      const std::size_t length = std::min<std::size_t>(64, count - first);
      std::uint64_t mask = 0;
      for (std::size_t i = 0; i < length; i += real_lanes)
        mask |= bits_of(RealTag(),
                        hn::Lt(hn::Load(RealTag(), &values[first + i]), hn::Set(RealTag(), limit)))
                << i;
      for (mask &= ~std::uint64_t{0} >> (64 - length); mask != 0; mask &= mask - 1)
        walkers_[size++] =
            static_cast<std::uint16_t>(first + static_cast<std::size_t>(std::countr_zero(mask)));
    }
    size_ = size;
  }

  template <typename Picks>
  HWY_INLINE static Selection where(std::size_t count, Picks picks) {
    Column flags;
    for (std::size_t i = 0; i < count; ++i) flags[i] = picks(i) ? -1 : 0;
    return {count, flags, 0};
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::uint16_t* begin() const { return walkers_.data(); }
  [[nodiscard]] const std::uint16_t* end() const { return begin() + size_; }

 private:
  std::array<std::uint16_t, chunk_size> walkers_;
  std::size_t size_;
};

/// Puts the last walkers in the places of the dead, and returns how many those were.
inline std::size_t remove_dead(Chunk& chunk, const Column& fates, std::size_t axes, Tally& tally) {
  const Selection dead =
      Selection::where(chunk.size, [&](std::size_t i) HWY_ATTR { return fates[i] != alive; });
  for (const std::uint16_t* next = dead.end(); next != dead.begin();) {
    const std::size_t i = *--next;
    if (tally.by_exit) tally.note_exits(static_cast<std::size_t>(fates[i]), 1);
    --chunk.size;
    for (std::size_t axis = 0; axis < axes; ++axis)
      chunk.coordinates[axis][i] = chunk.coordinates[axis][chunk.size];
  }
  return dead.size();
}

/// An Engine's work. step(from, to, fates) finds the cells to which the walkers of a chunk move.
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

  // A chunk takes several steps while what lies around its walkers is in the cache.
  Column fates{};
  std::array<Column, limits::axes> spare;
  for (std::uint64_t batch = 0; batch * batch_rows < model.steps() && living > 0; ++batch) {
    block.begin_batch(batch, model.steps());
    const std::uint64_t last = std::min(model.steps(), (batch + 1) * batch_rows);
    std::size_t kept = 0;
    for (std::size_t first = 0; first < living; first += chunk_size) {
      Chunk chunk = chunk_at(first, std::min(chunk_size, living - first));
      Chunk other = Chunk::in(spare, chunk.size);
      for (std::uint64_t time = batch * batch_rows + 1; time <= last && chunk.size > 0; ++time) {
        other.size = chunk.size;
        step(chunk, other, fates);
        std::swap(chunk, other);
        tally.walker_steps += chunk.size;
        tally.note_deaths(time, remove_dead(chunk, fates, axes, tally));
      }
      for (std::size_t axis = 0; axis < axes; ++axis)
        std::memmove(all.coordinates[axis] + kept, chunk.coordinates[axis],
                     chunk.size * sizeof(double));
      kept += chunk.size;
    }
    living = kept;
  }
  return living;
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
