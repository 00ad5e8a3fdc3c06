#include "exact/lifetime/dense.hpp"

#include <algorithm>

#include "core/kernel_access.hpp"
#include "core/table.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exact/lifetime/dense.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sojourn::exact::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, column_group>;
constexpr std::size_t width = hn::MaxLanes(Tag());

/// The sums of some rows and vectors of columns stay in registers for the whole depth.
template <std::size_t rows, std::size_t vectors>
HWY_INLINE void multiply_tile(const Product<double>& product, std::size_t row, std::size_t column) {
  const Tag tag;
  double* const corner = product.sums + row * product.sums_step + column;
  const double* left =
      product.left.data + row / row_group * product.left.group_step + row % row_group;
  const double* right =
      product.right.data + column / column_group * product.right.group_step + column % column_group;
  const std::size_t next_vector = width == column_group ? product.right.group_step : width;
  hn::Vec<Tag> sums[rows][vectors];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < rows * vectors; ++i)
    sums[i / vectors][i % vectors] =
        hn::LoadU(tag, corner + i / vectors * product.sums_step + i % vectors * width);
  for (std::size_t k = 0; k < product.depth;
       ++k, left += product.left.step, right += product.right.step) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows * vectors; ++i) {
      hn::Vec<Tag>& sum = sums[i / vectors][i % vectors];
      sum = hn::Add(sum, hn::Mul(hn::Set(tag, left[i / vectors]),
                                 hn::LoadU(tag, right + i % vectors * next_vector)));
    }
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < rows * vectors; ++i)
    hn::StoreU(sums[i / vectors][i % vectors], tag,
               corner + i / vectors * product.sums_step + i % vectors * width);
}

template <std::size_t vectors>
HWY_INLINE void multiply_columns(const Product<double>& product, std::size_t column) {
  std::size_t row = 0;
  for (; row + row_group <= product.rows; row += row_group)
    multiply_tile<row_group, vectors>(product, row, column);
  if (row + 2 <= product.rows) multiply_tile<2, vectors>(product, row, column);
  if (product.rows % 2 == 1) multiply_tile<1, vectors>(product, product.rows - 1, column);
}

void multiply_vectors(const Product<double>& given) {
  const Product<double> product = given;  // so that no store can change it
  std::size_t column = 0;
  for (; column + width < product.columns; column += 2 * width)
    multiply_columns<2>(product, column);
  if (column < product.columns) multiply_columns<1>(product, column);
}

}  // namespace sojourn::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::exact {
namespace {

/// Copies some groups of an operand so that each lies in one piece.
template <std::size_t group>
Product<double>::Operand pack(const double* data, std::size_t step, std::size_t count,
                              std::size_t depth, double* into) {
  constexpr std::size_t rows_at_once = 8;
  for (std::size_t first = 0; first < depth; first += rows_at_once) {
    for (std::size_t i = 0; i < count; i += group) {
      for (std::size_t k = first; k < std::min(first + rows_at_once, depth); ++k)
        std::copy_n(data + k * step + i, group, into + i * depth + k * group);
    }
  }
  return {into, group, group * depth};
}

}  // namespace

HWY_EXPORT(multiply_vectors);

Multiply<double> multiply_kernel(Kernel kernel) {
  return is_scalar(kernel) ? multiply_plainly<double> : SOJOURN_DISPATCH(multiply_vectors, kernel);
}

void multiply_in_blocks(const Product<double>& product, Multiply<double> kernel,
                        const ThreadPool& pool, Progress& progress) {
  constexpr std::size_t most_depth = 192;
  constexpr std::size_t most_rows = 96;
  constexpr std::size_t most_columns = 256;
  pool.for_each((product.columns - 1) / most_columns + 1, [&](std::uint64_t block,
                                                              std::uint64_t end, unsigned) {
    const auto buffer = std::make_unique_for_overwrite<double[]>(
        std::min(most_depth, product.depth) * (most_rows + most_columns));
    for (; block < end; ++block) {
      const std::size_t column = block * most_columns;
      const std::size_t columns = std::min(most_columns, product.columns - column);
      for (std::size_t k = 0; k < product.depth; k += most_depth) {
        const std::size_t depth = std::min(most_depth, product.depth - k);
        const auto right = pack<column_group>(product.right.data + k * product.right.step + column,
                                              product.right.step, columns, depth, buffer.get());
        for (std::size_t row = 0; row < product.rows; row += most_rows) {
          const std::size_t rows = std::min(most_rows, product.rows - row);
          const auto left =
              pack<row_group>(product.left.data + k * product.left.step + row, product.left.step,
                              rows, depth, buffer.get() + depth * most_columns);
          kernel({product.sums + row * product.sums_step + column, product.sums_step, left, right,
                  rows, columns, depth});
        }
        progress.advance(0);
      }
    }
  });
}

}  // namespace sojourn::exact
#endif
