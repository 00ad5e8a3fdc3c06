// Boundary distances on vectors: a byte for each walker, followed through a batch. Included once
// for each Highway target.

#if defined(SOJOURN_SIMULATE_READINGS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_READINGS_INL
#undef SOJOURN_SIMULATE_READINGS_INL
#else
#define SOJOURN_SIMULATE_READINGS_INL
#endif

#include <hwy/highway.h>

#include "core/table.hpp"
#include "simulate/lattice/batch_fates-inl.hpp"
#include "simulate/lattice/boundary_distances.hpp"
#include "simulate/lattice/packing-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {

using ReadingTag = hn::Repartition<std::int32_t, ByteTag>;
inline constexpr std::size_t reading_lanes = hn::MaxLanes(ReadingTag());

/// Byte readings are stored less 128, since only signed comparisons are fast everywhere.
inline constexpr std::int32_t bias = 128;

/// One distance's readings for a block, and the bytes that stand for them during a group's batch.
class Readings {
 public:
  Readings(const BoundaryDistance& distance, std::size_t slots, const model::Point& start)
      : distance_(&distance) {
    if (distance.fits_byte) {
      bytes_.assign(slots, static_cast<std::int8_t>(distance.read(start) - bias));
      tops_.fill(static_cast<std::int8_t>(distance.top - bias));
    } else {
      words_.assign(slots, distance.read(start));
    }
  }

  [[nodiscard]] bool fits_byte() const { return distance_->fits_byte; }
  [[nodiscard]] const ByteTable& deltas() const { return distance_->deltas; }
  [[nodiscard]] const std::array<std::uint8_t, 2>& edges() const { return distance_->edges; }
  [[nodiscard]] const GroupBytes& tops() const { return tops_; }

  void place(std::size_t slot, const model::Point& cell) {
    if (distance_->fits_byte) {
      bytes_[slot] = static_cast<std::int8_t>(distance_->read(cell) - bias);
    } else {
      words_[slot] = distance_->read(cell);
    }
  }

  /// The bytes of the group at `first`. For 32-bit readings, each walker's range is cut down to
  /// what the batch can reach, which fits a byte; close() adds the byte back.
  HWY_INLINE std::int8_t* open(std::size_t first) {
    if (distance_->fits_byte) return &bytes_[first];
    const ReadingTag tag;
    const auto reach = hn::Set(tag, distance_->batch_reach);
    const auto top = hn::Set(tag, distance_->top);
    std::int32_t* words = &words_[first];
    for (std::size_t lane = 0; lane < group_size; lane += reading_lanes) {
      const auto reading = hn::Load(tag, words + lane);
      const auto below = hn::Sub(hn::Min(reading, reach), hn::Set(tag, bias));
      const auto above = hn::Min(hn::Sub(top, reading), reach);
      hn::Store(hn::DemoteTo(NarrowTag(), below), NarrowTag(), &near_[lane]);
      hn::Store(hn::DemoteTo(NarrowTag(), hn::Add(below, above)), NarrowTag(), &tops_[lane]);
      hn::Store(hn::Sub(reading, below), tag, words + lane);
    }
    return near_.data();
  }

  HWY_INLINE void close(std::size_t first) {
    if (distance_->fits_byte) return;
    const ReadingTag tag;
    std::int32_t* words = &words_[first];
    for (std::size_t lane = 0; lane < group_size; lane += reading_lanes) {
      const auto below = hn::PromoteTo(tag, hn::Load(NarrowTag(), &near_[lane]));
      hn::Store(hn::Add(hn::Load(tag, words + lane), below), tag, words + lane);
    }
  }

  static void keep(std::span<Readings> distances, std::span<const SlotBits> survivors) {
    for (std::size_t i = 0; i < distances.size(); ++i) {
      Readings& one = distances[i];
      if (!one.distance_->fits_byte) {
        pack(std::array{one.words_.data()}, survivors);
      } else if (i + 1 < distances.size() && distances[i + 1].distance_->fits_byte) {
        pack(std::array{one.bytes_.data(), distances[++i].bytes_.data()}, survivors);
      } else {
        pack(std::array{one.bytes_.data()}, survivors);
      }
    }
  }

 private:
  using NarrowTag = hn::Rebind<std::int8_t, ReadingTag>;

  GroupBytes near_{};
  GroupBytes tops_{};
  const BoundaryDistance* distance_;
  Table<std::int8_t> bytes_;
  Table<std::int32_t> words_;
};

/// The moves of one vector of a group, two rows at a time, from rows that were drawn before.
class StoredMoves {
 public:
  HWY_INLINE StoredMoves(const MoveRows& rows, std::size_t lane) : rows_(rows), lane_(lane) {}
  HWY_INLINE std::array<Bytes, 2> pair(std::size_t row) {
    return {hn::Load(ByteTag(), &rows_[row][lane_]), hn::Load(ByteTag(), &rows_[row + 1][lane_])};
  }

 private:
  const MoveRows& rows_;
  std::size_t lane_;
};

/// The same straight from the generator, for moves that need no coins.
class FreshMoves {
 public:
  HWY_INLINE FreshMoves(LaneStream& stream, std::size_t lane) : stream_(stream, lane) {}
  HWY_INLINE std::array<Bytes, 2> pair(std::size_t /*row*/) { return nibbles(stream_.draw()); }

 private:
  VectorStream stream_;
};

/// One vector of walkers at a time, on `count` distances.
template <bool small, std::size_t count, bool notes_edges>
class DistanceTracker {
 public:
  HWY_INLINE DistanceTracker(const Readings* distances, std::size_t lane, std::size_t columns)
      : distances_(distances),
        delta_of_{Lookup<small>(distances[0].deltas(), columns),
                  Lookup<small>(distances[count - 1].deltas(), columns)} {
    for (std::size_t i = 0; i < count; ++i)
      tops_[i] = hn::Load(SignedTag(), &distances[i].tops()[lane]);
  }

  /// Takes the readings at `offset` through a batch. Returns the rows that each walker survives.
  template <typename Moves>
  HWY_INLINE Signed walk(const std::array<std::int8_t*, count>& bytes, std::size_t offset,
                         Moves& moves, std::size_t rows) {
    const SignedTag tag;
    for (std::size_t i = 0; i < count; ++i) readings_[i] = hn::Load(tag, bytes[i] + offset);
    gone_ = hn::FirstN(tag, 0);
    spared_ = hn::Set(tag, static_cast<std::int8_t>(rows));
    std::size_t row = 0;
#pragma GCC unroll 2
    for (; row + 2 <= rows; row += 2) {
      const std::array<Bytes, 2> symbols = moves.pair(row);
      step(symbols[0]);
      step(symbols[1]);
    }
    if (row < rows) step(moves.pair(row)[0]);
    for (std::size_t i = 0; i < count; ++i) hn::Store(readings_[i], tag, bytes[i] + offset);
    return spared_;
  }

  /// The edge that each walker crossed in that batch, or -1.
  [[nodiscard]] HWY_INLINE Signed edge() const {
    const SignedTag tag;
    Signed edges[count];
    for (std::size_t i = 0; i < count; ++i) {
      edges[i] =
          hn::IfThenElse(hn::Gt(delta(i, hn::BitCast(ByteTag(), fatal_symbol_)), hn::Zero(tag)),
                         hn::Set(tag, static_cast<std::int8_t>(distances_[i].edges()[1])),
                         hn::Set(tag, static_cast<std::int8_t>(distances_[i].edges()[0])));
    }
    return hn::IfThenElse(
        gone_, hn::IfThenElse(hn::Gt(fatal_reading_, tops_[0]), edges[0], edges[count - 1]),
        hn::Set(tag, -1));
  }

 private:
  HWY_INLINE void step(Bytes symbols) {
    const SignedTag tag;
    for (std::size_t i = 0; i < count; ++i) readings_[i] = hn::Add(readings_[i], delta(i, symbols));
    if (notes_edges) {
      fatal_symbol_ = hn::IfThenElse(gone_, fatal_symbol_, hn::BitCast(tag, symbols));
      fatal_reading_ = hn::IfThenElse(gone_, fatal_reading_, readings_[0]);
    }
    gone_ =
        hn::Or(gone_, count == 1 ? is_outside(0) : hn::Or(is_outside(0), is_outside(count - 1)));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    spared_ = hn::IfThenElse(gone_, hn::Sub(spared_, hn::Set(tag, 1)), spared_);
#else
    spared_ = hn::Add(spared_, hn::VecFromMask(tag, gone_));
#endif
  }

  [[nodiscard]] HWY_INLINE Signed delta(std::size_t i, Bytes symbols) const {
    return hn::BitCast(SignedTag(), delta_of_[i](symbols));
  }
  [[nodiscard]] HWY_INLINE hn::Mask<SignedTag> is_outside(std::size_t i) const {
    return hn::Gt(readings_[i], tops_[i]);
  }

  const Readings* distances_;
  std::array<Lookup<small>, 2> delta_of_;
  Signed readings_[count];
  Signed tops_[count];
  hn::Mask<SignedTag> gone_ = hn::FirstN(SignedTag(), 0);
  Signed spared_ = hn::Zero(SignedTag());
  /// Those of the fatal row. The reading is the first distance's.
  Signed fatal_symbol_ = hn::Zero(SignedTag());
  Signed fatal_reading_ = hn::Zero(SignedTag());
};

/// What became of walkers in a batch, by slot: the rows that each survived and, if that is wanted,
/// the edge that it crossed or -1.
struct Fates {
  std::int8_t* spared;
  std::int8_t* edges;
};

/// Follows some distances through the batch of the group at `first`. A walker that leaves one of
/// them sooner than any before gets a new fate.
template <bool small, std::size_t count, bool notes_edges>
HWY_INLINE void follow(Readings* distances, std::size_t first, std::size_t columns,
                       const MoveRows& drawn, std::size_t rows, Fates fates) {
  const SignedTag tag;
  std::array<std::int8_t*, count> bytes{};
  for (std::size_t i = 0; i < count; ++i) bytes[i] = distances[i].open(first);
  for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
    DistanceTracker<small, count, notes_edges> walkers(distances, lane, columns);
    StoredMoves moves(drawn, lane);
    const Signed spared = walkers.walk(bytes, lane, moves, rows);
    const Signed before = hn::Load(tag, fates.spared + first + lane);
    hn::Store(hn::Min(spared, before), tag, fates.spared + first + lane);
    if (!notes_edges) continue;
    std::int8_t* const edges = fates.edges + first + lane;
    hn::Store(hn::IfThenElse(hn::Lt(spared, before), walkers.edge(), hn::Load(tag, edges)), tag,
              edges);
  }
  for (std::size_t i = 0; i < count; ++i) distances[i].close(first);
}

/// A whole batch where these are all the distances, they fit bytes, and the moves need no coins.
/// Each vector of a group has generators of its own, which stay in registers from group to group.
template <std::size_t count, bool notes_edges>
HWY_NOINLINE void follow_all(Readings* distances, std::size_t begin, std::size_t slots,
                             LaneStream& stream, std::size_t rows, Fates fates) {
  std::array<std::int8_t*, count> bytes{};
  for (std::size_t i = 0; i < count; ++i) bytes[i] = distances[i].open(0);
  for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
    DistanceTracker<true, count, notes_edges> walkers(distances, lane, 16);
    FreshMoves moves(stream, lane);
    for (std::size_t first = begin; first < slots; first += group_size) {
      hn::Store(walkers.walk(bytes, first + lane, moves, rows), SignedTag(),
                fates.spared + first + lane);
      if (notes_edges) hn::Store(walkers.edge(), SignedTag(), fates.edges + first + lane);
    }
  }
}

/// Whether a mask becomes an integer in one instruction, which leaves the vector units free.
inline constexpr bool has_cheap_mask_bits = HWY_ARCH_X86 != 0 && byte_lanes < group_size;

/// Counts the rows that walkers miss by being dead. The dead are bits of an integer, so the scalar
/// units do the counting.
template <std::size_t count>
class DeadBits {
 public:
  HWY_INLINE explicit DeadBits(const Readings* distances) {
    for (std::size_t i = 0; i < count; ++i)
      tops_[i] = hn::Load(SignedTag(), distances[i].tops().data());
  }

  HWY_INLINE void begin(SlotBits empty) { dead_ = empty; }
  HWY_INLINE void check(const Signed (&readings)[count]) {
    for (std::size_t i = 0; i < count; ++i)
      store_bits(hn::RebindMask(ByteTag(), hn::Gt(readings[i], tops_[i])), dead_, 0);
    missed_ += static_cast<std::uint64_t>(std::popcount(dead_));
  }
  /// Returns the dead of the vector.
  [[nodiscard]] HWY_INLINE SlotBits end() const { return dead_; }
  [[nodiscard]] HWY_INLINE std::uint64_t rows_missed() const { return missed_; }

 private:
  Signed tops_[count];
  SlotBits dead_ = 0;
  std::uint64_t missed_ = 0;
};

/// The same in fewer operations, for two distances with one top, as on a square board: a walker is
/// dead once the greatest of its readings so far is past it.
class GreatestReading {
 public:
  HWY_INLINE explicit GreatestReading(const Readings* distances)
      : top_(hn::Load(SignedTag(), distances[0].tops().data())) {}

  HWY_INLINE void begin(SlotBits empty) {
    const SignedTag tag;
    greatest_ = top_;
    if (HWY_UNLIKELY(empty != 0)) {
      const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(SlotBits)>>(empty);
      greatest_ = hn::IfThenElse(hn::LoadMaskBits(tag, bytes.data()), hn::Set(tag, 127), top_);
    }
    missed_ = hn::Zero(tag);
  }
  HWY_INLINE void check(const Signed (&readings)[2]) {
    greatest_ = hn::Max(greatest_, hn::Max(readings[0], readings[1]));
    missed_ = hn::Sub(missed_, hn::VecFromMask(SignedTag(), hn::Gt(greatest_, top_)));
  }
  [[nodiscard]] HWY_INLINE SlotBits end() {
    sums_ = hn::Add(sums_, hn::SumsOf8(hn::BitCast(ByteTag(), missed_)));
    SlotBits dead = 0;
    store_bits(hn::RebindMask(ByteTag(), hn::Gt(greatest_, top_)), dead, 0);
    return dead;
  }
  [[nodiscard]] HWY_INLINE std::uint64_t rows_missed() const {
    return hn::GetLane(hn::SumOfLanes(SumTag(), sums_));
  }

 private:
  using SumTag = hn::Repartition<std::uint64_t, ByteTag>;

  Signed top_;
  Signed greatest_ = top_;
  Signed missed_ = hn::Zero(SignedTag());
  hn::Vec<SumTag> sums_ = hn::Zero(SumTag());
};

/// follow_all() for a whole batch of rows, where it does not matter in which row a walker dies. It
/// sets the survivors, and returns the sum of the rows that each walker survives.
template <std::size_t count, typename Deaths = DeadBits<count>>
HWY_NOINLINE std::uint64_t count_all(Readings* distances, std::size_t slots, LaneStream& stream,
                                     SlotBits* survivors) {
  const SignedTag tag;
  constexpr SlotBits vector_bits = ~SlotBits{0} >> (group_size - byte_lanes);
  const std::array<Lookup<true>, 2> delta_of{Lookup<true>(distances[0].deltas(), 16),
                                             Lookup<true>(distances[count - 1].deltas(), 16)};
  std::array<std::int8_t*, count> bytes{};
  for (std::size_t i = 0; i < count; ++i) bytes[i] = distances[i].open(0);
  const std::size_t groups = groups_for(slots);
  std::fill_n(survivors, groups, ~SlotBits{0});
  survivors[groups - 1] >>= groups * group_size - slots;
  Deaths deaths(distances);
  for (std::size_t lane = 0; lane < group_size; lane += byte_lanes) {
    VectorStream moves(stream, lane);
    for (std::size_t group = 0; group < groups; ++group) {
      const std::size_t first = group * group_size + lane;
      Signed readings[count];
      for (std::size_t i = 0; i < count; ++i) readings[i] = hn::Load(tag, bytes[i] + first);
      deaths.begin(~survivors[group] >> lane & vector_bits);
#pragma GCC unroll 8
      for (std::size_t row = 0; row < batch_rows; row += 2) {
        for (const Bytes symbols : nibbles(moves.draw())) {
          for (std::size_t i = 0; i < count; ++i)
            readings[i] = hn::Add(readings[i], hn::BitCast(tag, delta_of[i](symbols)));
          deaths.check(readings);
        }
      }
      for (std::size_t i = 0; i < count; ++i) hn::Store(readings[i], tag, bytes[i] + first);
      survivors[group] &= ~(deaths.end() << lane);
    }
  }
  return groups * group_size * batch_rows - deaths.rows_missed();
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
