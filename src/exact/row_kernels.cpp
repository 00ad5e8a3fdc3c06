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
  HWY_INLINE explicit Gains(const RowStep<double>& step)
      : ids_(step.ids),
        all_(step.gains->data()),
        count_(step.gain_count),
        first_(hn::LoadU(Tag(), all_)) {}

  HWY_INLINE Vector operator()(std::size_t at) const {
    const hn::RebindToSigned<Tag> tag;
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), ids_ + at);
    const auto ids = hn::PromoteTo(tag, hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(), bytes));
    const auto lane = hn::IndicesFromVec(
        Tag(), width >= most_gains ? ids : hn::And(ids, hn::Set(tag, width - 1)));
    Vector gain = hn::TableLookupLanes(first_, lane);
    for (std::size_t first = width; first < std::min(count_, most_gains); first += width) {
      const auto later = hn::Gt(ids, hn::Set(tag, static_cast<std::int64_t>(first) - 1));
      gain = hn::IfThenElse(hn::RebindMask(Tag(), later),
                            hn::TableLookupLanes(hn::LoadU(Tag(), all_ + first), lane), gain);
    }
    return gain;
  }

 private:
  const std::uint8_t* ids_;
  const double* all_;
  std::size_t count_;
  Vector first_;
};

/// Runs along a band, a vector at a time.
template <std::size_t rows, std::size_t spread>
class Cursor {
 public:
  HWY_INLINE explicit Cursor(const Band<double>& band) {
    for (std::size_t row = 0; row < rows; ++row) {
      sources_[row] = band.terms[row].source;
      weights_[row] = hn::Set(Tag(), *band.terms[row].weight);
    }
    if (spread == 0) return;
    before_ = add_rows(0, width);
    here_ = add_rows(0, 0);
  }

  template <bool adds>
  HWY_INLINE Vector next(std::size_t at, Vector sum) {
    if constexpr (spread > 0) {
      constexpr auto lanes = std::make_index_sequence<width>();
      const Vector after = add_rows(at + width, 0);
      const Vector both = hn::Add(straddle<width - spread>(before_, here_, lanes),
                                  straddle<spread>(here_, after, lanes));
      before_ = here_;
      here_ = after;
      return adds ? hn::Add(sum, hn::Mul(weights_[0], both)) : hn::Mul(weights_[0], both);
    }
    for (std::size_t row = 0; row < rows; ++row) {
      const Vector term = hn::Mul(weights_[row], hn::LoadU(Tag(), sources_[row] + at));
      sum = adds || row > 0 ? hn::Add(sum, term) : term;
    }
    return sum;
  }

 private:
  [[nodiscard]] HWY_INLINE Vector add_rows(std::size_t at, std::size_t back) const {
    Vector sum = hn::LoadU(Tag(), sources_[0] + at - back);
    for (std::size_t row = 1; row < rows; ++row)
      sum = hn::Add(sum, hn::LoadU(Tag(), sources_[row] + at - back));
    return sum;
  }

  std::array<const double*, rows> sources_;
  Vector weights_[rows];
  Vector before_ = hn::Zero(Tag());
  Vector here_ = hn::Zero(Tag());
};

/// Stores what `next` gives for each vector in turn, times the gains if this is the last pass.
template <typename Next>
HWY_INLINE void fill_row(const RowStep<double>& step, bool is_last, Next next) {
  double* const out = step.out.data();
  const std::size_t whole = step.out.size() / width * width;
  const std::size_t rest = step.out.size() - whole;
  std::array<double, width> last;
  if (is_last && step.ids != nullptr) {
    const Gains gains(step);
    for (std::size_t at = 0; at < whole; at += width)
      hn::StoreU(hn::Mul(gains(at), next(at)), Tag(), out + at);
    if (rest > 0) hn::StoreU(hn::Mul(gains(whole), next(whole)), Tag(), last.data());
  } else {
    for (std::size_t at = 0; at < whole; at += width) hn::StoreU(next(at), Tag(), out + at);
    if (rest > 0) hn::StoreU(next(whole), Tag(), last.data());
  }
  for (std::size_t i = 0; rest > 0 && i < width; ++i) {
    if (i < rest) out[whole + i] = last[i];
  }
}

/// One band, which is added to the row unless it is the first.
template <std::size_t rows, std::size_t spread, bool adds>
HWY_FLATTEN void pass(const RowStep<double>& step, std::size_t band) {
  Cursor<rows, spread> cursor(step.bands[band]);
  const double* const out = step.out.data();
  fill_row(step, band + 1 == step.bands.size(), [&](std::size_t at) HWY_ATTR {
    return cursor.template next<adds>(at, adds ? hn::LoadU(Tag(), out + at) : hn::Zero(Tag()));
  });
}

/// The first two bands at once, where the second's spread is one more.
template <std::size_t rows, std::size_t spread, std::size_t more_rows>
HWY_FLATTEN void double_pass(const RowStep<double>& step) {
  Cursor<rows, spread> one(step.bands[0]);
  Cursor<more_rows, spread + 1> other(step.bands[1]);
  fill_row(step, step.bands.size() == 2, [&](std::size_t at) HWY_ATTR {
    return other.template next<true>(at, one.template next<false>(at, hn::Zero(Tag())));
  });
}

/// The registers hold no more.
constexpr std::size_t most_more_rows = 3;

template <std::size_t... kind>
constexpr auto list_passes(std::index_sequence<kind...> /*kinds*/) {
  return std::array{&pass<kind / 2 % most_rows + 1, kind / 2 / most_rows, kind % 2 == 1>...};
}

template <std::size_t... kind>
constexpr auto list_double_passes(std::index_sequence<kind...> /*kinds*/) {
  return std::array{&double_pass<kind / most_more_rows % most_rows + 1,
                                 kind / most_more_rows / most_rows, kind % most_more_rows + 1>...};
}

void step_vectors(const RowStep<double>& step) {
  static constexpr auto passes =
      list_passes(std::make_index_sequence<(widest_spread + 1) * most_rows * 2>());
  static constexpr auto double_passes =
      list_double_passes(std::make_index_sequence<widest_spread * most_rows * most_more_rows>());
  const std::span bands = step.bands;
  const auto shape = [&](std::size_t band) {
    return bands[band].spread * most_rows + bands[band].rows - 1;
  };
  std::size_t band = 0;
  if (bands.size() > 1 && bands[1].spread == bands[0].spread + 1 &&
      bands[1].rows <= most_more_rows) {
    double_passes[shape(0) * most_more_rows + bands[1].rows - 1](step);
    band = 2;
  }
  for (; band < bands.size(); ++band) passes[2 * shape(band) + (band > 0 ? 1 : 0)](step, band);
}

double sum_vectors(std::span<const double> values) {
  const Tag tag;
  Vector sums[sum_lanes / width];
  for (Vector& sum : sums) sum = hn::Zero(tag);
  for (; values.size() >= sum_lanes; values = values.subspan(sum_lanes)) {
    for (std::size_t i = 0; i < std::size(sums); ++i) {
      sums[i] = hn::Add(sums[i], hn::LoadU(tag, values.data() + i * width));
    }
  }
  std::array<double, sum_lanes> lanes{};
  for (std::size_t i = 0; i < std::size(sums); ++i)
    hn::StoreU(sums[i], tag, lanes.data() + i * width);
  return finish_sum(lanes, values);
}

void multiply_band_vectors(const BandStep<double>& step) {
  const Tag tag;
  const double* weights = step.weights;
  for (std::size_t first = 0; first < step.out.size(); first += band_lanes) {
    Vector sums[band_lanes / width];
    for (Vector& sum : sums) sum = hn::Zero(tag);
    for (const std::ptrdiff_t offset : step.offsets) {
      const double* source = step.source + first + offset;
      for (std::size_t i = 0; i < std::size(sums); ++i, weights += width)
        sums[i] =
            hn::Add(sums[i], hn::Mul(hn::LoadU(tag, weights), hn::LoadU(tag, source + i * width)));
    }
    for (std::size_t i = 0; i < std::size(sums); ++i)
      hn::StoreU(sums[i], tag, &step.out[first + i * width]);
  }
}

RowKernels<double> vector_kernels() { return {step_vectors, sum_vectors, multiply_band_vectors}; }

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
