#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "core/huge_pages.hpp"
#include "exact/lifetime/dense.hpp"

namespace sojourn::exact {

/// What a front passes to its parent: for each state of its border, a row like those of
/// FrontMatrix.
template <typename Number>
struct Remainder {
  HugeTable<Number> values;
  std::size_t step = 0;
};

/// The chances between the states of one front, pivots first. Each row has two more columns: its
/// chance of leaving the system, and a right-hand side. Loops are never read, so they may hold
/// anything.
///
/// A pivot is not 1 less the chance of returning but the sum of the chances of leaving (Grassmann,
/// Taksar and Heyman 1985), so no digit is lost however seldom a walker leaves.
template <typename Number>
class FrontMatrix {
 public:
  FrontMatrix(Multiply<Number> kernel, const ThreadPool& pool, Progress& progress)
      : kernel_(kernel), pool_(pool), progress_(progress) {}

  /// Makes it all zero.
  void reset(std::size_t pivots, std::size_t size) {
    pivots_ = pivots;
    size_ = size;
    step_ = room_for(size + 2) + column_group;
    // Every row of a pivot, and then every column.
    if (sides_.size() < 2 * pivots * step_) {
      sides_ = HugeTable<Number>(2 * pivots * step_);
    } else {
      std::fill_n(sides_.data(), 2 * pivots * step_, Number{});
    }
    rest_.step = room_for(size - pivots + 2);
    rest_.values = HugeTable<Number>((size - pivots) * rest_.step);
  }

  /// `positions` are those here of the child's border, in ascending order, and then of the two last
  /// columns.
  void add(const Remainder<Number>& child, std::span<const std::uint32_t> positions) {
    const std::size_t rows = positions.size() - 2;
    const auto on_pivots =
        static_cast<std::size_t>(std::ranges::lower_bound(positions, pivots_) - positions.begin());
    for (std::size_t row = 0; row < rows; ++row) {
      const Number* from = &child.values[row * child.step];
      const std::size_t first = std::min(row, on_pivots);
      const std::size_t shift = row < on_pivots ? 0 : pivots_;
      Number* into = row < on_pivots ? row_of(positions[row])
                                     : &rest_.values[(positions[row] - pivots_) * rest_.step];
      for (std::size_t column = first; column < positions.size(); ++column)
        into[positions[column] - shift] += from[column];
    }
    // The columns of pivots lie the other way, so they go in bands of rows that stay in the cache.
    constexpr std::size_t band = 32;
    for (std::size_t top = 0; top < rows; top += band) {
      for (std::size_t column = 0; column < std::min(on_pivots, top + band); ++column) {
        Number* into = column_of(positions[column]);
        for (std::size_t row = std::max(top, column + 1); row < std::min(top + band, rows); ++row)
          into[positions[row]] += child.values[row * child.step + column];
      }
    }
  }

  /// Reroutes all that goes through the pivots. It sets 1 over each of them.
  Remainder<Number> eliminate(Number* inverses) {
    factor(0, pivots_, inverses);
    multiply(rest_.values.data(), rest_.step, column_of(0) + pivots_, row_of(0) + pivots_,
             size_ - pivots_, size_ - pivots_ + 2, pivots_);
    return std::move(rest_);
  }

  /// After that, from a pivot's position on: where a walker goes from it, and how often it is
  /// visited from there.
  Number* row_of(std::size_t pivot) { return sides_.data() + pivot * step_; }
  Number* column_of(std::size_t pivot) { return sides_.data() + (pivots_ + pivot) * step_; }

 private:
  static std::size_t room_for(std::size_t columns) {
    return (columns + column_group - 1) / column_group * column_group;
  }

  /// The earlier pivots have been applied to these.
  void factor(std::size_t first, std::size_t end, Number* inverses) {
    if (end - first > row_group) {
      const std::size_t middle = first + (end - first + row_group) / (2 * row_group) * row_group;
      factor(first, middle, inverses);
      apply(first, middle, end);
      return factor(middle, end, inverses);
    }
    for (std::size_t pivot = first; pivot < end; ++pivot) {
      apply(first, pivot, pivot + 1);
      std::array<Number, 4> sums{};
      const Number* onward = row_of(pivot);
      std::size_t column = pivot + 1;
      for (; column + 3 <= size_; column += 4) {
        for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += onward[column + lane];
      }
      for (; column <= size_; ++column) sums[0] += onward[column];
      const Number inverse = inverses[pivot] =
          Number(1) / ((sums[0] + sums[1]) + (sums[2] + sums[3]));
      for (Number& chance : std::span(column_of(pivot) + pivot + 1, size_ - pivot - 1))
        chance = chance * inverse;
    }
  }

  /// Applies the pivots from `first` to before `middle` to those from there to before `end`.
  void apply(std::size_t first, std::size_t middle, std::size_t end) {
    if (first == middle) return;
    multiply(row_of(middle) + middle, step_, column_of(first) + middle, row_of(first) + middle,
             end - middle, size_ + 2 - middle, middle - first);
    multiply(column_of(middle) + middle, step_, row_of(first) + middle, column_of(first) + middle,
             end - middle, size_ - middle, middle - first);
  }

  void multiply(Number* sums, std::size_t sums_step, const Number* left, const Number* right,
                std::size_t rows, std::size_t columns, std::size_t depth) {
    const Product<Number> product{
        sums,    sums_step, {left, step_, row_group}, {right, step_, column_group}, rows,
        columns, depth};
    if (rows < 24 || depth < 24 || columns < 128) return kernel_(product);
    if constexpr (std::is_same_v<Number, double>) {
      multiply_in_blocks(product, kernel_, pool_, progress_);
    } else {
      pool_.for_each(rows, [&](std::uint64_t row, std::uint64_t end, unsigned) {
        for (; row < end; ++row, progress_.advance(0))
          kernel_({sums + row * sums_step,
                   sums_step,
                   {left + row, step_, row_group},
                   product.right,
                   1,
                   columns,
                   depth});
      });
    }
  }

  Multiply<Number> kernel_;
  const ThreadPool& pool_;
  Progress& progress_;
  std::size_t pivots_ = 0;
  std::size_t size_ = 0;
  std::size_t step_ = 0;
  HugeTable<Number> sides_;
  Remainder<Number> rest_;
};

}  // namespace sojourn::exact
