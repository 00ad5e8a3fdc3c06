// Compaction: moving chosen slots down, in order. Included once for each Highway target.

#if defined(SOJOURN_SIMULATE_PACKING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_PACKING_INL
#undef SOJOURN_SIMULATE_PACKING_INL
#else
#define SOJOURN_SIMULATE_PACKING_INL
#endif

#include <hwy/highway.h>

#include <span>

#include "simulate/lattice/draws-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {

/// For each byte, the positions of its set bits.
inline constexpr auto set_bit_positions = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    std::size_t count = 0;
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

/// The lanes whose bits are set, and then any others.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> compress(Tag tag, hn::Vec<Tag> values, SlotBits bits) {
  // Highway 1.0's own Compress is several times slower: GCC rebuilds its table on every call.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  static_cast<void>(tag);
  if constexpr (sizeof(hn::TFromD<Tag>) == 1) {
    return {_mm512_mask_compress_epi8(values.raw, bits, values.raw)};
  } else {
    return {_mm512_mask_compress_epi32(values.raw, static_cast<__mmask16>(bits), values.raw)};
  }
#else
  const auto order = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), set_bit_positions[bits].data());
  if constexpr (sizeof(hn::TFromD<Tag>) == 1) {
    return hn::TableLookupBytes(values, hn::BitCast(tag, order));
  } else {
    return hn::TableLookupLanes(values, hn::IndicesFromVec(tag, hn::PromoteTo(tag, order)));
  }
#endif
}

#if HWY_TARGET == HWY_AVX2
/// Compresses 32 bytes of each row as four runs of eight, with one shuffle.
template <typename Byte, std::size_t count>
HWY_INLINE void pack_bytes(const std::array<Byte*, count>& rows, std::size_t from, std::size_t to,
                           std::uint32_t bits) {
  const auto order = [bits](unsigned run) {
    return std::bit_cast<std::int64_t>(set_bit_positions[bits >> (8 * run) & 0xFFU]);
  };
  const auto start = [&](unsigned run) {
    return to + static_cast<std::size_t>(std::popcount(bits << (32 - 8 * run)));
  };
  constexpr std::int64_t upper_run = 0x0808080808080808;
  const hn::Full256<Byte> tag;
  const hn::Full128<Byte> half;
  const hn::Full64<Byte> quarter;
  const auto shuffle =
      hn::Add(hn::Vec256<Byte>{_mm256_set_epi64x(order(3), order(2), order(1), order(0))},
              hn::Vec256<Byte>{_mm256_set_epi64x(upper_run, 0, upper_run, 0)});
  for (Byte* const row : rows) {
    const auto runs = hn::TableLookupBytes(hn::LoadU(tag, row + from), shuffle);
    const auto low = hn::LowerHalf(half, runs);
    const auto high = hn::UpperHalf(half, runs);
    hn::StoreU(hn::LowerHalf(quarter, low), quarter, row + to);
    _mm_storeh_pi(reinterpret_cast<__m64*>(row + start(1)), _mm_castsi128_ps(low.raw));
    hn::StoreU(hn::LowerHalf(quarter, high), quarter, row + start(2));
    _mm_storeh_pi(reinterpret_cast<__m64*>(row + start(3)), _mm_castsi128_ps(high.raw));
  }
}
#endif

/// Moves the chosen slots of whole groups to the front, in each row. The slots after them are left
/// undefined.
template <typename T, std::size_t count>
HWY_NOINLINE void pack(std::array<T*, count> rows, std::span<const SlotBits> chosen) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  using Tag = hn::CappedTag<T, group_size>;
#elif HWY_TARGET == HWY_AVX2
  using Tag = hn::Full256<T>;
#else
  using Tag = hn::CappedTag<T, sizeof(T) == 1 ? 8 : 32 / sizeof(T)>;
#endif
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  std::size_t from = 0;
  for (; !chosen.empty() && chosen.front() == ~SlotBits{0}; from += group_size)
    chosen = chosen.subspan(1);
  std::size_t to = from;
  for (const SlotBits group : chosen) {
#pragma GCC unroll 8
    for (std::size_t first = 0; first < group_size; first += lanes, from += lanes) {
      const SlotBits bits = group >> first & ~SlotBits{0} >> (group_size - lanes);
#if HWY_TARGET == HWY_AVX2
      if constexpr (sizeof(T) == 1)
        pack_bytes(rows, from, to, static_cast<std::uint32_t>(bits));
      else
#endif
        for (T* const row : rows)
          hn::StoreU(compress(Tag(), hn::LoadU(Tag(), row + from), bits), Tag(), row + to);
      to += static_cast<std::size_t>(std::popcount(bits));
    }
  }
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
