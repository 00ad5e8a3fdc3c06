// Draws the moves of many walkers under a guide that is a product of tables.
#pragma once

#include <span>

#include "simulate/lattice/guide_factor.hpp"
#include "simulate/random.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::simulate {

/// Factors go in twos, which halves the passes over the walkers.
using ReadingPair = std::array<std::uint32_t, 2>;

/// The proposal of one step. A move's term is its chance times its ratio in each factor. Unless
/// that is 0, it is raised to the move's floor times the sum of the terms.
struct ProductProposal {
  /// Walkers come in multiples of this.
  static constexpr std::size_t walkers_per_draw = sizeof(LaneStream::Draw) / sizeof(std::uint32_t);
  /// With smaller floors, rounding could lose a move.
  static constexpr double least_floor = 0x1p-19;

  /// No positive term may be farther from 1 than this many bits.
  static constexpr double most_bits = 100;

  struct Pair {
    /// As in GuideFactor, for this period.
    std::array<const float*, 2> ratios;
    std::array<const std::uint32_t*, 2> rows;
    /// By walker.
    const ReadingPair* readings;
  };

  std::vector<Pair> pairs;
  /// By move, padded with zeros.
  std::vector<float> chances;
  std::vector<float> floors;
};

/// Draws each walker's move, and divides its weight by the chance of that draw. That chance is a
/// multiple of 2^-24 and is known exactly, so single precision brings no bias. A walker whose terms
/// are all 0 gets a weight of 0, and the move after the padding.
using ProductKernel = void (*)(const ProductProposal&, LaneStream&, std::span<double> weights,
                               std::int32_t* moves);

/// All give the same bits.
ProductKernel product_kernel(Kernel kernel);

}  // namespace sojourn::simulate
