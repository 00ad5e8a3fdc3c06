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

/// Some terms of a sum along a row. Up to two vectors beyond the ends of each may be read.
template <typename Number>
struct Band {
  std::array<Term<Number>, most_rows> terms;
  /// How many of them are set; at least 1.
  std::size_t rows;
  /// If this is not 0, the terms have one weight, and each stands for two: its row at this distance
  /// before and after.
  std::size_t spread;
};

/// One strip's part of a step: the sum of the bands, in order.
template <typename Number>
struct RowStep {
  std::span<Number> out;
  std::span<const Band<Number>> bands;
  /// Unless these are null, out[i] is at last multiplied by gains[ids[i]].
  const std::uint8_t* ids = nullptr;
  const std::array<Number, most_gains>* gains = nullptr;
  std::size_t gain_count = 0;
};

template <typename Number>
void step_plainly(const RowStep<Number>& step) {
  Number part{};
  Number other{};
  for (std::size_t i = 0; i < step.out.size(); ++i) {
    Number& sum = step.out[i];
    sum = Number();
    for (const auto& [terms, rows, spread] : step.bands) {
      if (spread == 0) {
        for (std::size_t row = 0; row < rows; ++row)
          sum += part = *terms[row].weight * terms[row].source[i];
        continue;
      }
      part = *(terms[0].source + i - spread);
      other = terms[0].source[i + spread];
      for (std::size_t row = 1; row < rows; ++row) {
        part += *(terms[row].source + i - spread);
        other += terms[row].source[i + spread];
      }
      part += other;
      sum += other = *terms[0].weight * part;
    }
    if (step.ids != nullptr) sum = (*step.gains)[step.ids[i]] * sum;
  }
}

/// The rows of a slice of a banded matrix.
inline constexpr std::ptrdiff_t band_lanes = 16;

/// Some whole slices of the product of a banded matrix and a vector.
template <typename Number>
struct BandStep {
  std::span<Number> out;
  /// The vector, at the first row of `out`.
  const Number* source;
  /// From a row to the column of each diagonal.
  std::span<const std::ptrdiff_t> offsets;
  /// Slice by slice, and within a slice diagonal by diagonal.
  const Number* weights;
};

template <typename Number>
void multiply_bands_plainly(const BandStep<Number>& step) {
  const Number* weights = step.weights;
  for (std::ptrdiff_t first = 0; first < std::ssize(step.out); first += band_lanes) {
    std::array<Number, band_lanes> sums{};
    for (const std::ptrdiff_t offset : step.offsets) {
      const Number* source = step.source + first + offset;
      for (Number& sum : sums) sum += *weights++ * *source++;
    }
    std::move(sums.begin(), sums.end(), step.out.begin() + first);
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
  /// There must be a band.
  void (*step)(const RowStep<Number>&) = step_plainly<Number>;
  Number (*sum)(std::span<const Number>) = sum_plainly<Number>;

  void (*multiply_bands)(const BandStep<Number>&) = multiply_bands_plainly<Number>;
};

RowKernels<double> row_kernels(Kernel kernel);

}  // namespace sojourn::exact
