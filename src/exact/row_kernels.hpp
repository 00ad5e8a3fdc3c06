// The loops in which the solver spends its time. The vector versions add in the same order as
// the plain ones here, so they give the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sojourn/core/execution.hpp"

namespace sojourn::exact {

template <typename Number>
struct Term {
  const Number* source;
  const Number* weight;
};

inline constexpr std::size_t most_rows = 4;
inline constexpr std::size_t widest_spread = 2;
inline constexpr std::size_t most_gains = 8;

/// One pass along a strip. It may read up to two vectors beyond the ends of any row.
template <typename Number>
struct RowPass {
  std::span<Number> out;
  /// From 1 to most_rows.
  std::span<const Term<Number>> terms;
  /// If this is not 0, the terms have one weight, and each stands for two: its row at this distance
  /// before and after.
  std::size_t spread = 0;
  /// Whether `out` is added to, or replaced.
  bool adds = false;
  /// Unless this is null, out[i] is at last multiplied by gains[ids[i]].
  const std::uint8_t* ids = nullptr;
  std::span<const Number> gains{};
};

template <typename Number>
void pass_plainly(const RowPass<Number>& pass) {
  Number part{};
  Number other{};
  const auto add_rows = [&](Number& sum, std::size_t at, std::size_t back) {
    sum = *(pass.terms.front().source + at - back);
    for (const Term<Number>& term : pass.terms.subspan(1)) sum += *(term.source + at - back);
  };
  for (std::size_t i = 0; i < pass.out.size(); ++i) {
    Number& sum = pass.out[i];
    if (!pass.adds) sum = Number();
    if (pass.spread == 0) {
      for (const Term<Number>& term : pass.terms) sum += part = *term.weight * term.source[i];
    } else {
      add_rows(part, i, pass.spread);
      add_rows(other, i + pass.spread, 0);
      part += other;
      sum += other = *pass.terms.front().weight * part;
    }
    if (pass.ids != nullptr) sum = pass.gains[pass.ids[i]] * sum;
  }
}

/// out[i] gains weight * source[i] for each term in turn, from i = `first` on.
template <typename Number>
void add_terms_plainly(std::span<Number> out, std::span<const Term<Number>> terms,
                       std::size_t first) {
  for (std::size_t i = first; i < out.size(); ++i) {
    Number sum = out[i];
    for (const Term<Number>& term : terms) sum += *term.weight * term.source[i];
    out[i] = sum;
  }
}

/// A row is summed in this many interleaved parts, whatever the vector width.
inline constexpr std::size_t sum_lanes = 16;

/// Adds the values, from the first lane on, to the lanes' sums, and returns the total.
template <typename Number>
Number finish_sum(std::array<Number, sum_lanes>& lanes, std::span<const Number> values) {
  for (std::size_t i = 0; i < values.size(); ++i) lanes[i % sum_lanes] += values[i];
  for (std::size_t half = sum_lanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  }
  return lanes.front();
}

template <typename Number>
Number sum_plainly(std::span<const Number> values) {
  std::array<Number, sum_lanes> lanes{};
  return finish_sum(lanes, values);
}

template <typename Number>
struct RowKernels {
  void (*pass)(const RowPass<Number>&) = pass_plainly<Number>;
  Number (*sum)(std::span<const Number>) = sum_plainly<Number>;
  void (*add_terms)(std::span<Number>, std::span<const Term<Number>>,
                    std::size_t) = add_terms_plainly<Number>;
};

RowKernels<double> row_kernels(Kernel kernel);

}  // namespace sojourn::exact
