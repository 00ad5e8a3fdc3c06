// MoveTable::draw() on vectors. Included once for each Highway target.

#if defined(SOJOURN_SIMULATE_DRAWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_DRAWS_INL
#undef SOJOURN_SIMULATE_DRAWS_INL
#else
#define SOJOURN_SIMULATE_DRAWS_INL
#endif

#include <hwy/highway.h>

#include "simulate/lattice/step_tables.hpp"

#if HWY_TARGET != HWY_SCALAR  // its one-lane vectors cannot shuffle bytes
HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<std::uint8_t, group_size>;
using Bytes = hn::Vec<ByteTag>;
inline constexpr std::size_t byte_lanes = hn::MaxLanes(ByteTag());

/// The generators of a LaneStream that fill one vector, held in registers while this lives.
class VectorStream {
 public:
  VectorStream(LaneStream& stream, std::size_t first_byte)
      : stream_(stream),
        lane_(first_byte / sizeof(std::uint64_t)),
        s0_(hn::Load(Tag(), &stream.state[0][lane_])),
        s1_(hn::Load(Tag(), &stream.state[1][lane_])),
        s2_(hn::Load(Tag(), &stream.state[2][lane_])),
        s3_(hn::Load(Tag(), &stream.state[3][lane_])) {}

  ~VectorStream() {
    hn::Store(s0_, Tag(), &stream_.state[0][lane_]);
    hn::Store(s1_, Tag(), &stream_.state[1][lane_]);
    hn::Store(s2_, Tag(), &stream_.state[2][lane_]);
    hn::Store(s3_, Tag(), &stream_.state[3][lane_]);
  }

  HWY_INLINE Bytes draw() {
    const Words result = hn::Add(hn::Add(s0_, s1_), s3_);
    s3_ = hn::Add(s3_, hn::Set(Tag(), 1));
    s0_ = hn::Xor(s1_, hn::ShiftRight<11>(s1_));
    s1_ = hn::Add(s2_, hn::ShiftLeft<3>(s2_));
    s2_ = hn::Add(rotate_three_bytes(s2_), result);
    return hn::BitCast(ByteTag(), result);
  }

 private:
  using Tag = hn::Repartition<std::uint64_t, ByteTag>;
  using Words = hn::Vec<Tag>;

  HWY_INLINE static Words rotate_three_bytes(Words words) {
    if (byte_lanes == group_size) return hn::RotateRight<64 - 24>(words);  // one instruction there
    alignas(16) static constexpr std::array<std::uint8_t, 16> order{5,  6,  7,  0, 1, 2,  3,  4,
                                                                    13, 14, 15, 8, 9, 10, 11, 12};
    return hn::BitCast(Tag(), hn::TableLookupBytes(hn::BitCast(ByteTag(), words),
                                                   hn::LoadDup128(ByteTag(), order.data())));
  }

  LaneStream& stream_;
  std::size_t lane_;
  Words s0_, s1_, s2_, s3_;
};

/// Reads a ByteTable of `size` entries; `small` promises that there are at most 16.
template <bool small>
class Lookup {
 public:
  Lookup(const ByteTable& table, std::size_t size)
      : table_(table), size_(size), first_(hn::LoadDup128(ByteTag(), table.data())) {}

  HWY_INLINE Bytes operator()(Bytes index) const {
    if (small) return hn::TableLookupBytes(first_, index);
    const ByteTag tag;
    const Bytes within = hn::And(index, hn::Set(tag, 15));
    const Bytes base = hn::Xor(index, within);
    Bytes found = hn::TableLookupBytes(first_, within);
    for (std::size_t part = 16; part < size_; part += 16) {
      found =
          hn::IfThenElse(hn::Eq(base, hn::Set(tag, static_cast<std::uint8_t>(part))),
                         hn::TableLookupBytes(hn::LoadDup128(tag, &table_[part]), within), found);
    }
    return found;
  }

 private:
  const ByteTable& table_;
  std::size_t size_;
  Bytes first_;
};

/// One bit for each slot of a group.
using SlotBits = std::uint64_t;

/// Writes a mask into the bits from `first` on.
HWY_INLINE void store_bits(hn::Mask<ByteTag> mask, SlotBits& bits, std::size_t first) {
  std::array<std::uint8_t, sizeof(SlotBits)> bytes{};
  hn::StoreMaskBits(ByteTag(), mask, bytes.data());
  bits |= std::bit_cast<SlotBits>(bytes) << first;
}

HWY_INLINE Bytes high_nibbles(Bytes bytes) {
  const hn::Repartition<std::uint16_t, ByteTag> pairs;
  return hn::BitCast(ByteTag(), hn::ShiftRight<4>(hn::BitCast(pairs, bytes)));
}

/// Two rows of symbols from one draw.
HWY_INLINE std::array<Bytes, 2> nibbles(Bytes bits) {
  const Bytes mask = hn::Set(ByteTag(), 15);
  return {hn::And(bits, mask), hn::And(high_nibbles(bits), mask)};
}

template <bool small>
HWY_INLINE void draw_with_coins(const MoveTable& table, MoveStreams& streams, std::size_t count,
                                MoveRows& rows) {
  const ByteTag tag;
  const Bytes mask = hn::Set(tag, static_cast<std::uint8_t>(table.columns() - 1));
  const Lookup<small> threshold_of(table.thresholds(), table.columns());
  const Lookup<small> alias_of(table.aliases(), table.columns());
  std::array<SlotBits, batch_rows> ties{};
  for (std::size_t first = 0; first < group_size; first += byte_lanes) {
    VectorStream stream(streams.lanes, first);
    for (std::size_t pair = 0; pair < count; pair += 2) {
      const Bytes bits = stream.draw();
      const Bytes more_bits = small ? high_nibbles(bits) : stream.draw();
      for (std::size_t half = 0; half < 2; ++half) {
        const Bytes column = hn::And(half == 0 ? bits : more_bits, mask);
        const Bytes coin = stream.draw();
        const Bytes threshold = threshold_of(column);
        // A tie keeps its column for now.
        const auto keeps = hn::Eq(hn::Min(coin, threshold), coin);
        hn::Store(hn::IfThenElse(keeps, column, alias_of(column)), tag, &rows[pair + half][first]);
        store_bits(hn::Eq(coin, threshold), ties[pair + half], first);
      }
    }
  }
  // Ties are rare. Listing the rows that have any spares a mispredicted branch for each row.
  unsigned tied_rows = 0;
  for (std::size_t row = 0; row < batch_rows; ++row) tied_rows |= (ties[row] != 0 ? 1U : 0U) << row;
  while (tied_rows != 0) {
    const auto row = static_cast<std::size_t>(std::countr_zero(tied_rows));
    std::uint8_t& symbol = rows[row][static_cast<std::size_t>(std::countr_zero(ties[row]))];
    symbol = table.settle_tie(symbol, streams.ties);
    ties[row] &= ties[row] - 1;
    tied_rows &= tied_rows - (ties[row] == 0 ? 1U : 0U);
  }
}

HWY_INLINE void draw_moves(const MoveTable& table, MoveStreams& streams, std::size_t count,
                           MoveRows& rows) {
  if (table.needs_coins()) {
    if (table.has_nibble_columns()) {
      draw_with_coins<true>(table, streams, count, rows);
    } else {
      draw_with_coins<false>(table, streams, count, rows);
    }
    return;
  }
  for (std::size_t first = 0; first < group_size; first += byte_lanes) {
    VectorStream stream(streams.lanes, first);
    for (std::size_t pair = 0; pair < count; pair += 2) {
      const std::array<Bytes, 2> symbols = nibbles(stream.draw());
      hn::Store(symbols[0], ByteTag(), &rows[pair][first]);
      hn::Store(symbols[1], ByteTag(), &rows[pair + 1][first]);
    }
  }
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
