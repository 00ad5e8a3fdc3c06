// The product of dense matrices, in which elimination spends its time. However it is cut up, each
// entry gains its terms in one order, so kernels and threads do not change the bits.
#pragma once

#include <cstddef>

#include "core/progress.hpp"
#include "core/thread_pool.hpp"

namespace sojourn::exact {

/// Kernels take columns in groups of this many, so rows need room to be rounded up to one.
inline constexpr std::size_t column_group = 8;
inline constexpr std::size_t row_group = 4;

/// sums[row][column] gains left[k][row] * right[k][column] for each k in turn.
template <typename Number>
struct Product {
  /// The entry [k][i] is at data[k * step + i / group * group_step + i % group].
  struct Operand {
    const Number* data;
    std::size_t step;
    std::size_t group_step;
  };

  Number* sums;
  std::size_t sums_step;
  Operand left;
  Operand right;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
};

template <typename Number>
void multiply_plainly(const Product<Number>& product) {
  const auto& [sums, sums_step, left, right, rows, columns, depth] = product;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < depth; ++k) {
      const Number factor =
          left.data[k * left.step + row / row_group * left.group_step + row % row_group];
      if (factor == Number{}) continue;
      for (std::size_t column = 0; column < columns; ++column)
        sums[row * sums_step + column] +=
            factor * right.data[k * right.step + column / column_group * right.group_step +
                                column % column_group];
    }
  }
}

template <typename Number>
using Multiply = void (*)(const Product<Number>&);

Multiply<double> multiply_kernel(Kernel kernel);

/// For large operands, with the usual group steps: copies them in blocks that fit the caches, and
/// shares those out.
void multiply_in_blocks(const Product<double>& product, Multiply<double> kernel,
                        const ThreadPool& pool, Progress& progress);

}  // namespace sojourn::exact
