#pragma once

#include <algorithm>
#include <memory>

#include "exact/banded/band_matrix.hpp"

namespace sojourn::exact {

/// Repeated products with a BandMatrix. An entry's sum has a fixed order, so it does not matter how
/// the rows and the steps are cut up.
template <typename Number>
class BandVector final : public StateVector<Number> {
 public:
  BandVector(const BandLayout& layout, std::shared_ptr<const BandMatrix<Number>> matrix,
             const ThreadPool& pool, RowKernels<Number> kernels)
      : layout_(layout),
        matrix_(std::move(matrix)),
        pool_(pool),
        kernels_(kernels),
        margin_(in_whole_slices(std::max(-layout.offsets.front(), layout.offsets.back()))),
        first_(layout.rows) {
    for (HugeTable<Number>& table : tables_)
      table = HugeTable<Number>(static_cast<std::size_t>(layout.rows + 2 * margin_));
  }

  /// Before the first step.
  void set(std::ptrdiff_t row, const Number& value) {
    values(0)[row] = value;
    first_ = std::min(first_, row / band_lanes * band_lanes);
    end_ = std::max(end_, in_whole_slices(row + 1));
  }
  void set_unit(const Number& unit) { unit_ = unit; }

  void advance(std::uint64_t steps, Progress& progress) override {
    // Several steps are taken while their part of the matrix is in the cache.
    constexpr std::ptrdiff_t cache_bytes = 4 << 20;
    constexpr std::ptrdiff_t most_depth = 16;
    const std::ptrdiff_t width = matrix_->bandwidth;
    const std::ptrdiff_t threads = pool_.size();
    const auto row_bytes =
        static_cast<std::ptrdiff_t>((layout_.offsets.size() + 2) * sizeof(Number));
    for (auto left = static_cast<std::ptrdiff_t>(steps); left > 0;) {
      const std::ptrdiff_t depth = std::clamp<std::ptrdiff_t>(
          std::min(cache_bytes / row_bytes, (end_ - first_) / (2 * threads)) / width, 1,
          std::min(left, most_depth));
      first_ = std::max<std::ptrdiff_t>(0, first_ - depth * width);
      end_ = std::min(layout_.rows, end_ + depth * width);
      constexpr std::ptrdiff_t rows_worth_a_thread = 16'384;
      take_steps(depth, std::min(threads, 1 + depth * (end_ - first_) / rows_worth_a_thread));
      if (depth % 2 == 1) std::swap(tables_[0], tables_[1]);
      left -= depth;
      progress.advance(static_cast<double>(depth * layout_.rows));
    }
  }

  [[nodiscard]] Number at(std::size_t index) const override {
    return tables_[0][index + static_cast<std::size_t>(margin_)];
  }
  [[nodiscard]] Number unit() const override { return unit_; }

  [[nodiscard]] Number total() const override {
    Number sum{};
    for (std::ptrdiff_t first = first_; first < end_; first += summed_block) {
      const Number* row = tables_[0].data() + margin_;
      // Blocks begin at fixed rows, whatever is in use.
      first -= first % summed_block;
      sum += kernels_.sum({row + first, row + std::min(first + summed_block, layout_.rows)});
    }
    return sum;
  }

  std::uint64_t rewrite(const std::function<std::uint64_t(std::span<Number>)>& change) override {
    return change({values(0) + first_, values(0) + end_});
  }

  /// A total is summed in blocks of this many.
  static constexpr std::ptrdiff_t summed_block = 4096;

 private:
  Number* values(std::ptrdiff_t level) {
    return tables_[static_cast<std::size_t>(level % 2)].data() + margin_;
  }

  /// Trapezoidal tiling. Each part takes the steps as far as its own rows suffice, which is a
  /// bandwidth less at each end with every step. Then the triangles between the parts are filled.
  void take_steps(std::ptrdiff_t depth, std::ptrdiff_t parts) {
    const std::ptrdiff_t width = matrix_->bandwidth;
    const auto cut = [&](std::ptrdiff_t part) {
      return first_ + (end_ - first_) / band_lanes * part / parts * band_lanes;
    };
    const auto trapezoid = [&](std::ptrdiff_t part) {
      constexpr std::ptrdiff_t chunk = 64 * band_lanes;
      for (std::ptrdiff_t front = cut(part); front < cut(part + 1) + (depth - 1) * width;
           front += chunk) {
        for (std::ptrdiff_t level = 0, lag = 0; level < depth; ++level, lag += width) {
          multiply(level, std::max(front - lag, cut(part) + (part > 0 ? lag : 0)),
                   std::min(front - lag + chunk, cut(part + 1) - (part + 1 < parts ? lag : 0)));
        }
      }
    };
    const auto triangle = [&](std::ptrdiff_t part) {
      for (std::ptrdiff_t level = 1; level < depth; ++level)
        multiply(level, cut(part + 1) - level * width, cut(part + 1) + level * width);
    };
    if (parts == 1) return trapezoid(0);
    const auto for_each = [&](std::ptrdiff_t count, const auto& body) {
      pool_.for_each(static_cast<std::uint64_t>(count),
                     [&](std::uint64_t part, std::uint64_t end, unsigned) {
                       for (; part < end; ++part) body(static_cast<std::ptrdiff_t>(part));
                     });
    };
    for_each(parts, trapezoid);
    if (depth > 1) for_each(parts - 1, triangle);
  }

  void multiply(std::ptrdiff_t level, std::ptrdiff_t first, std::ptrdiff_t end) {
    if (first >= end) return;
    const Number* const before = values(level);
    Number* const after = values(level + 1);
    kernels_.multiply_bands({{after + first, after + end},
                             before + first,
                             layout_.offsets,
                             matrix_->diagonals.data() + first * std::ssize(layout_.offsets)});
    const auto& others = matrix_->others;
    for (auto entry = std::ranges::lower_bound(others, first, {}, &BandMatrix<Number>::Entry::row);
         entry != others.end() && entry->row < end; ++entry)
      after[entry->row] += entry->chance * before[entry->column];
  }

  const BandLayout& layout_;
  std::shared_ptr<const BandMatrix<Number>> matrix_;
  const ThreadPool& pool_;
  RowKernels<Number> kernels_;
  /// Zeros before the first row and after the last.
  std::ptrdiff_t margin_;
  /// The values now, and room for the next.
  std::array<HugeTable<Number>, 2> tables_;
  /// Outside these rows all values are 0.
  std::ptrdiff_t first_;
  std::ptrdiff_t end_ = 0;
  Number unit_{};
};

}  // namespace sojourn::exact
