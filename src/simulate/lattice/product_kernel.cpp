#include "simulate/lattice/product_kernel.hpp"

#include <algorithm>
#include <cstring>

#include "core/kernel_access.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/lattice/product_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simulate/lattice/draws-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, ProductProposal::walkers_per_draw>;
using Floats = hn::Vec<Tag>;
using WholeTag = hn::RebindToSigned<Tag>;
constexpr std::size_t lanes = hn::MaxLanes(Tag());

/// A draw is one of this many whole numbers.
constexpr float outcomes = 0x1p24F;

/// The work on up to a group of walkers. `fixed_pitch` is the padded number of moves, or 0 for any.
template <std::size_t fixed_pitch>
class ProductGroup {
 public:
  explicit ProductGroup(const ProductProposal& proposal) : proposal_(proposal) {}

  HWY_INLINE void draw(std::size_t first, LaneStream& stream, std::span<double> weights,
                       std::int32_t* moves) {
    multiply<true>(proposal_.pairs.front(), first, weights.size());
    for (const ProductProposal::Pair& pair : std::span(proposal_.pairs).subspan(1))
      multiply<false>(pair, first, weights.size());
    draw_bits(stream, weights.size());
    for (std::size_t lane = 0; lane < weights.size(); lane += lanes) add_up(lane);
    for (std::size_t lane = 0; lane < weights.size(); lane += lanes) choose(lane, moves + lane);
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] *= double{outcomes} / double{widths_[i]};
  }

 private:
  static constexpr std::size_t most_moves = fixed_pitch > 0 ? fixed_pitch : limits::moves;
  [[nodiscard]] std::size_t pitch() const {
    return fixed_pitch > 0 ? fixed_pitch : proposal_.chances.size();
  }

  template <bool is_first>
  HWY_INLINE void multiply(const ProductProposal::Pair pair, std::size_t first,
                           std::size_t walkers) {
    const hn::CappedTag<float, moves_per_quad> tag;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < walkers; ++i) {
      const float* const one = pair.ratios[0] + pair.rows[0][pair.readings[first + i][0]];
      const float* const other = pair.ratios[1] + pair.rows[1][pair.readings[first + i][1]];
      for (std::size_t move = 0; move < pitch(); move += hn::MaxLanes(tag)) {
        float* const out =
            &products_[move / moves_per_quad][i * moves_per_quad + move % moves_per_quad];
        const auto product = hn::Mul(hn::LoadU(tag, one + move), hn::LoadU(tag, other + move));
        hn::Store(is_first ? product : hn::Mul(product, hn::Load(tag, out)), tag, out);
      }
    }
  }

  HWY_INLINE void draw_bits(LaneStream& generators, std::size_t walkers) {
    auto* const bytes = reinterpret_cast<std::uint8_t*>(bits_.data());
    constexpr std::size_t size = sizeof(LaneStream::Draw);
    const std::size_t draws = walkers / ProductProposal::walkers_per_draw;
#if HWY_TARGET == HWY_SCALAR
    for (std::size_t i = 0; i < draws; ++i)
      std::memcpy(bytes + i * size, generators.draw().data(), size);
#else
    for (std::size_t first = 0; first < size; first += byte_lanes) {
      VectorStream stream(generators, first);
      for (std::size_t i = 0; i < draws; ++i)
        hn::Store(stream.draw(), ByteTag(), bytes + i * size + first);
    }
#endif
  }

  /// Finds the running sums of the terms.
  HWY_INLINE void add_up(std::size_t lane) {
    const Tag tag;
    Floats terms[most_moves];
    Floats total = hn::Zero(tag);
    for (std::size_t move = 0; move < pitch(); move += moves_per_quad) {
      Floats* const quad = terms + move;
      hn::LoadInterleaved4(tag, &products_[move / moves_per_quad][lane * moves_per_quad], quad[0],
                           quad[1], quad[2], quad[3]);
      for (std::size_t i = 0; i < moves_per_quad; ++i)
        quad[i] = hn::Mul(quad[i], hn::Set(tag, proposal_.chances[move + i]));
      total = hn::Add(total, hn::Add(hn::Add(quad[0], quad[1]), hn::Add(quad[2], quad[3])));
    }
    Floats sum = hn::Zero(tag);
    for (std::size_t move = 0; move < pitch(); ++move) {
      const Floats raised =
          hn::Max(terms[move], hn::Mul(total, hn::Set(tag, proposal_.floors[move])));
      sum = hn::Add(sum, hn::IfThenZeroElse(hn::Eq(terms[move], hn::Zero(tag)), raised));
      hn::Store(sum, tag, &sums_[move][lane]);
    }
    // A little over, so that rounding leaves no outcome past the last sum.
    const Floats scale = hn::Div(hn::Set(tag, outcomes + 4), hn::Max(sum, hn::Set(tag, 0x1p-100F)));
    hn::Store(scale, tag, &scales_[lane]);
  }

  /// The move is the number of scaled sums that the outcome reaches. Its width is the number of
  /// outcomes that lead to it.
  HWY_INLINE void choose(std::size_t lane, std::int32_t* moves) {
    const Tag tag;
    const hn::RebindToUnsigned<Tag> bits_tag;
    const Floats outcome = hn::ConvertTo(
        tag, hn::BitCast(WholeTag(), hn::ShiftRight<8>(hn::Load(bits_tag, &bits_[lane]))));
    const Floats scale = hn::Load(tag, &scales_[lane]);
    Floats low = hn::Zero(tag);
    Floats high = hn::Set(tag, outcomes);
    auto move = hn::Zero(WholeTag());
    for (std::size_t i = 0; i < pitch(); ++i) {
      const Floats sum = hn::Mul(hn::Load(tag, &sums_[i][lane]), scale);
      const auto reached = hn::Le(sum, outcome);
      low = hn::IfThenElse(reached, sum, low);
      high = hn::IfThenElse(reached, high, hn::Min(high, sum));
      move = hn::Sub(move, hn::BitCast(WholeTag(), hn::VecFromMask(tag, reached)));
    }
    const auto is_stuck = hn::Eq(hn::Load(tag, &sums_[pitch() - 1][lane]), hn::Zero(tag));
    hn::Store(hn::IfThenElse(is_stuck, hn::Inf(tag), hn::Sub(hn::Ceil(high), hn::Ceil(low))), tag,
              &widths_[lane]);
    hn::Store(move, WholeTag(), moves);
  }

  template <typename T>
  using Column = std::array<T, group_size>;

  /// By quad of moves, walker, and move of the quad.
  alignas(64) std::array<std::array<float, group_size * moves_per_quad>,
                         most_moves / moves_per_quad> products_;
  alignas(64) std::array<Column<float>, most_moves> sums_;
  alignas(64) Column<float> scales_;
  alignas(64) Column<float> widths_;
  alignas(64) Column<std::uint32_t> bits_;
  const ProductProposal& proposal_;
};

template <std::size_t fixed_pitch>
HWY_NOINLINE void draw_groups(const ProductProposal& proposal, LaneStream& stream,
                              std::span<double> weights, std::int32_t* moves) {
  ProductGroup<fixed_pitch> group(proposal);
  for (std::size_t first = 0; first < weights.size(); first += group_size)
    group.draw(first, stream, weights.subspan(first, std::min(group_size, weights.size() - first)),
               moves + first);
}

void draw_product_moves(const ProductProposal& proposal, LaneStream& stream,
                        std::span<double> weights, std::int32_t* moves) {
  const std::size_t pitch = proposal.chances.size();
  (pitch == 4   ? draw_groups<4>
   : pitch == 8 ? draw_groups<8>
                : draw_groups<0>)(proposal, stream, weights, moves);
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(draw_product_moves);

ProductKernel product_kernel(Kernel kernel) { return SOJOURN_DISPATCH(draw_product_moves, kernel); }

}  // namespace sojourn::simulate
#endif
