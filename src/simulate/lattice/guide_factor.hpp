// A guide that is a product, as the tables that vector code needs.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/limits.hpp"

namespace sojourn::simulate {

/// Rows of ratios are padded with zeros to a multiple of this.
inline constexpr std::size_t moves_per_quad = 4;

constexpr std::size_t padded_moves(std::size_t moves) {
  return (moves + moves_per_quad - 1) / moves_per_quad * moves_per_quad;
}

/// One factor of the product. It depends on a walker through one number, its reading.
struct GuideFactor {
  /// By reading: where its row of ratios starts.
  std::vector<std::uint32_t> rows{};
  /// By period: for each row and move, the factor after the move over that before it. Only a row's
  /// proportions count. It is 0 only for a move that kills at once: the curve counts the doomed
  /// too.
  std::vector<const float*> ratios{};
  /// No other ratio is farther from 1 than this many bits.
  double bits = 0;
  /// The base-2 logarithm of the factor, up to a constant for each period.
  std::function<double(std::uint32_t reading, std::size_t period)> log2_value{};
};

/// A row that changes nothing.
inline constexpr auto flat_ratios = [] {
  std::array<float, limits::moves> ones{};
  ones.fill(1);
  return ones;
}();

/// GuideFactor::bits for these ratios.
double ratio_bits(const std::vector<float>& ratios);

}  // namespace sojourn::simulate
