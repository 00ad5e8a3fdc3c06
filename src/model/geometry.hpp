// Points and boxes of the lattice.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/limits.hpp"

namespace sojourn::model {

/// Coordinates beyond the walk's axes are zero.
using Point = std::array<std::int64_t, limits::axes>;

/// Stands for a missing bound: far beyond any walker, yet safe to add to.
inline constexpr std::int64_t unbounded = std::int64_t{1} << 61U;

inline Point to_point(std::span<const std::int64_t> coordinates) {
  Point point{};
  std::copy(coordinates.begin(), coordinates.end(), point.begin());
  return point;
}

inline Point shifted(Point point, const Point& by) {
  for (std::size_t axis = 0; axis < point.size(); ++axis) point[axis] += by[axis];
  return point;
}

inline std::int64_t dot(const Point& left, const Point& right) {
  std::int64_t sum = 0;
  for (std::size_t axis = 0; axis < left.size(); ++axis) sum += left[axis] * right[axis];
  return sum;
}

struct PointHash {
  std::size_t operator()(const Point& point) const {
    std::uint64_t hash = 0;
    for (const std::int64_t value : point) {
      hash = hash * 0x9E3779B97F4A7C15U + static_cast<std::uint64_t>(value);
    }
    return hash;
  }
};

/// Inclusive at both ends.
struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;

  [[nodiscard]] std::int64_t size() const { return high - low + 1; }
  [[nodiscard]] bool contains(std::int64_t value) const { return low <= value && value <= high; }
  [[nodiscard]] bool contains(Range other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] bool is_bounded() const { return low != -unbounded && high != unbounded; }
  /// The largest absolute value.
  [[nodiscard]] std::int64_t magnitude() const { return std::max(-low, high); }
  [[nodiscard]] Range within(Range other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  [[nodiscard]] Range including(std::int64_t value) const {
    return {std::min(low, value), std::max(high, value)};
  }
  /// Where a value of this range can be after `times` shifts, each within `shift`.
  [[nodiscard]] Range grown(Range shift, std::int64_t times = 1) const {
    return {low + shift.low * times, high + shift.high * times};
  }
  /// The value in this range that is congruent to `value`.
  [[nodiscard]] std::int64_t wrap(std::int64_t value) const {
    if (contains(value)) return value;
    const std::int64_t rest = (value - low) % size();
    return low + (rest < 0 ? rest + size() : rest);
  }
  /// The shortest shift that equals `shift` when this range wraps.
  [[nodiscard]] std::int64_t shortest(std::int64_t shift) const {
    return Range{-(size() - 1) / 2, size() / 2}.wrap(shift);
  }

  friend bool operator==(Range, Range) = default;
};

/// A product of ranges. Its cells are numbered with the last axis running fastest.
struct Box : std::array<Range, limits::axes> {
  static Box of(const Point& point) {
    Box box{};
    for (std::size_t axis = 0; axis < point.size(); ++axis) box[axis] = {point[axis], point[axis]};
    return box;
  }

  /// A double, as the count can be far beyond 2^64. Zero if the box is empty.
  [[nodiscard]] double cells() const {
    double count = 1;
    for (const Range range : *this) count *= std::max(0.0, static_cast<double>(range.size()));
    return count;
  }

  [[nodiscard]] bool contains(const Point& point) const {
    for (std::size_t axis = 0; axis < size(); ++axis) {
      if (!(*this)[axis].contains(point[axis])) return false;
    }
    return true;
  }

  [[nodiscard]] Box within(const Box& other) const {
    Box box{};
    for (std::size_t axis = 0; axis < size(); ++axis) box[axis] = (*this)[axis].within(other[axis]);
    return box;
  }

  [[nodiscard]] Box including(const Point& point) const {
    Box box{};
    for (std::size_t axis = 0; axis < size(); ++axis)
      box[axis] = (*this)[axis].including(point[axis]);
    return box;
  }

  [[nodiscard]] Box grown(const Box& shift, std::int64_t times = 1) const {
    Box box{};
    for (std::size_t axis = 0; axis < size(); ++axis) {
      box[axis] = (*this)[axis].grown(shift[axis], times);
    }
    return box;
  }

  /// The values of normal . cell. The box must be bounded wherever the normal is not zero.
  [[nodiscard]] Range along(const Point& normal) const {
    Range values;
    for (std::size_t axis = 0; axis < size(); ++axis) {
      const std::int64_t one = normal[axis] * (*this)[axis].low;
      const std::int64_t other = normal[axis] * (*this)[axis].high;
      values = values.grown({std::min(one, other), std::max(one, other)});
    }
    return values;
  }

  /// The cell numbered `index` is the one for which dot(strides(), cell - cell(0)) = index.
  [[nodiscard]] Point strides() const {
    Point result{};
    std::int64_t stride = 1;
    for (std::size_t axis = size(); axis-- > 0;) {
      result[axis] = stride;
      stride *= (*this)[axis].size();
    }
    return result;
  }

  [[nodiscard]] std::uint64_t index(const Point& point) const {
    std::int64_t number = 0;
    for (std::size_t axis = 0; axis < size(); ++axis) {
      number = number * (*this)[axis].size() + (point[axis] - (*this)[axis].low);
    }
    return static_cast<std::uint64_t>(number);
  }

  [[nodiscard]] Point cell(std::uint64_t index) const {
    Point point{};
    for (std::size_t axis = size(); axis-- > 0;) {
      const auto length = static_cast<std::uint64_t>((*this)[axis].size());
      point[axis] = (*this)[axis].low;
      if (length == 1) continue;
      point[axis] += static_cast<std::int64_t>(index % length);
      index /= length;
    }
    return point;
  }

  /// Moves to the next cell, looking at the first `axes` axes only. False after the last one.
  bool advance(Point& point, std::size_t axes = limits::axes) const {
    for (std::size_t axis = axes; axis-- > 0;) {
      if (++point[axis] <= (*this)[axis].high) return true;
      point[axis] = (*this)[axis].low;
    }
    return false;
  }

  /// Calls visit(cell) for every cell in order, looking at the first `axes` axes only.
  template <typename Visit>
  void for_each(std::size_t axes, Visit&& visit) const {
    if (cells() == 0) return;
    Point point = cell(0);
    do {
      visit(point);
    } while (advance(point, axes));
  }
};

/// "[1, -2]"
std::string format_cell(std::span<const std::int64_t> coordinates);
inline std::string format_cell(const Point& point, std::size_t axes) {
  return format_cell(std::span(point).first(axes));
}
/// "0 to 7", "0 to inf"
std::string format_range(Range range);

}  // namespace sojourn::model
