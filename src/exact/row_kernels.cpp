#include "exact/row_kernels.hpp"

#include <utility>

#include "core/kernel_access.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exact/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sojourn::exact::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

RowKernels<double> vector_kernels() { return {}; }

#else

using Tag = hn::CappedTag<double, sum_lanes / 2>;
using Vector = hn::Vec<Tag>;
constexpr std::size_t width = hn::MaxLanes(Tag());

/// The lanes from `first` on of two vectors in a row. A load that straddles two cache lines costs
/// several times as much as this, and Highway 1.0 cannot do it across a whole vector.
template <std::size_t first, std::size_t... lane>
HWY_INLINE Vector straddle(Vector low, Vector high, std::index_sequence<lane...> /*lanes*/) {
  return Vector{__builtin_shufflevector(low.raw, high.raw, (first + lane)...)};
}

/// Looks up the gains of a vector of cells.
class Gains {
 public:
  HWY_INLINE explicit Gains(std::span<const double> gains) : count_(gains.size()) {
    std::copy(gains.begin(), gains.end(), all_.begin());
  }

  HWY_INLINE Vector operator()(const std::uint8_t* ids) const {
    const hn::RebindToSigned<Tag> tag;
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), ids);
    const auto here = hn::PromoteTo(tag, hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(), bytes));
    const auto lane = hn::IndicesFromVec(
        Tag(), width >= most_gains ? here : hn::And(here, hn::Set(tag, width - 1)));
    Vector gain = hn::TableLookupLanes(hn::LoadU(Tag(), all_.data()), lane);
    for (std::size_t first = width; first < std::min(count_, most_gains); first += width) {
      const auto later = hn::Gt(here, hn::Set(tag, static_cast<std::int64_t>(first) - 1));
      gain = hn::IfThenElse(hn::RebindMask(Tag(), later),
                            hn::TableLookupLanes(hn::LoadU(Tag(), &all_[first]), lane), gain);
    }
    return gain;
  }

 private:
  std::array<double, most_gains> all_{};
  std::size_t count_;
};

template <std::size_t rows, std::size_t spread, bool adds, bool scales>
void pass_with(const RowPass<double>& pass) {
  std::array<const double*, rows> sources;
  std::array<Vector, rows> weights;
  for (std::size_t row = 0; row < rows; ++row) {
    sources[row] = pass.terms[row].source;
    weights[row] = hn::Set(Tag(), *pass.terms[row].weight);
  }
  const auto add_rows = [&](std::size_t at, std::size_t back = 0) HWY_ATTR {
    Vector sum = hn::LoadU(Tag(), sources[0] + at - back);
    for (std::size_t row = 1; row < rows; ++row)
      sum = hn::Add(sum, hn::LoadU(Tag(), sources[row] + at - back));
    return sum;
  };
  Vector before = spread > 0 ? add_rows(0, width) : hn::Zero(Tag());
  Vector here = spread > 0 ? add_rows(0) : before;
  double* const out = pass.out.data();
  const std::uint8_t* const ids = pass.ids;
  const Gains gains(scales ? pass.gains : std::span<const double>());

  const auto next = [&](std::size_t at) HWY_ATTR {
    Vector sum;
    if constexpr (spread > 0) {
      constexpr auto lanes = std::make_index_sequence<width>();
      const Vector after = add_rows(at + width);
      sum = hn::Mul(weights[0], hn::Add(straddle<width - spread>(before, here, lanes),
                                        straddle<spread>(here, after, lanes)));
      before = here;
      here = after;
    } else {
      sum = hn::Mul(weights[0], hn::LoadU(Tag(), sources[0] + at));
    }
    if (adds) sum = hn::Add(hn::LoadU(Tag(), out + at), sum);
    for (std::size_t row = 1; spread == 0 && row < rows; ++row)
      sum = hn::Add(sum, hn::Mul(weights[row], hn::LoadU(Tag(), sources[row] + at)));
    return scales ? hn::Mul(gains(ids + at), sum) : sum;
  };
  const std::size_t whole = pass.out.size() / width * width;
#pragma GCC unroll 2
  for (std::size_t at = 0; at < whole; at += width) hn::StoreU(next(at), Tag(), out + at);
  if (whole == pass.out.size()) return;
  std::array<double, width> last;
  hn::StoreU(next(whole), Tag(), last.data());
  for (std::size_t i = 0; i < width; ++i) {
    if (whole + i < pass.out.size()) out[whole + i] = last[i];
  }
}

template <std::size_t... kind>
constexpr auto list_passes(std::index_sequence<kind...> /*kinds*/) {
  return std::array{&pass_with<kind / 4 % most_rows + 1, kind / 4 / most_rows, kind / 2 % 2 == 1,
                               kind % 2 == 1>...};
}

void pass_vectors(const RowPass<double>& pass) {
  static constexpr auto passes =
      list_passes(std::make_index_sequence<(widest_spread + 1) * most_rows * 4>());
  const std::size_t shape = pass.spread * most_rows + pass.terms.size() - 1;
  passes[4 * shape + (pass.adds ? 2 : 0) + (pass.ids != nullptr ? 1 : 0)](pass);
}

/// Returns where it got to.
template <std::size_t count>
HWY_INLINE std::size_t add_terms_by(std::span<double> out, std::span<const Term<double>> terms,
                                    std::size_t first) {
  for (; first + count * width <= out.size(); first += count * width) {
    std::array<Vector, count> sums;
    for (std::size_t i = 0; i < count; ++i) sums[i] = hn::LoadU(Tag(), &out[first + i * width]);
    for (const Term<double>& term : terms) {
      const Vector weight = hn::Set(Tag(), *term.weight);
      for (std::size_t i = 0; i < count; ++i)
        sums[i] =
            hn::Add(sums[i], hn::Mul(weight, hn::LoadU(Tag(), term.source + first + i * width)));
    }
    for (std::size_t i = 0; i < count; ++i) hn::StoreU(sums[i], Tag(), &out[first + i * width]);
  }
  return first;
}

void add_term_vectors(std::span<double> out, std::span<const Term<double>> terms,
                      std::size_t first) {
  add_terms_plainly(out, terms, add_terms_by<1>(out, terms, add_terms_by<8>(out, terms, first)));
}

double sum_vectors(std::span<const double> values) {
  const Tag tag;
  std::array<Vector, sum_lanes / width> sums;
  for (Vector& sum : sums) sum = hn::Zero(tag);
  for (; values.size() >= sum_lanes; values = values.subspan(sum_lanes)) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = hn::Add(sums[i], hn::LoadU(tag, values.data() + i * width));
    }
  }
  std::array<double, sum_lanes> lanes{};
  for (std::size_t i = 0; i < sums.size(); ++i) hn::StoreU(sums[i], tag, lanes.data() + i * width);
  return finish_sum(lanes, values);
}

RowKernels<double> vector_kernels() { return {pass_vectors, sum_vectors, add_term_vectors}; }

#endif

}  // namespace sojourn::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::exact {

HWY_EXPORT(vector_kernels);

RowKernels<double> row_kernels(Kernel kernel) {
  if (is_scalar(kernel)) return {};
  return SOJOURN_DISPATCH(vector_kernels, kernel)();
}

}  // namespace sojourn::exact
#endif
