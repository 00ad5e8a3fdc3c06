#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>

#include "core/ext_float.hpp"
#include "sojourn/stats/interval.hpp"

namespace sojourn::stats {

/// The mean and spread of non-negative values of any magnitude. The spread is a sum of squares
/// (Chan, Golub and LeVeque 1979), so it is never negative, and nothing underflows.
class Moments {
 public:
  static Moments of(std::span<const ExtFloat> values);

  void add(ExtFloat value, std::uint64_t times = 1) {
    if (times == 0) return;
    Moments same;
    same.count_ = times;
    same.zeros_ = value.is_zero() ? times : 0;
    same.largest_ = value;
    same.sum_ = value * ExtFloat(same.size());
    *this += same;
  }

  /// Those of `top` less each value, as far as bounds on their mean need them.
  [[nodiscard]] Moments mirrored(ExtFloat top) const {
    Moments other = *this;
    other.sum_ = gap(top * ExtFloat(size()), sum_);
    other.largest_ = top;
    return other;
  }

  Moments& operator+=(const Moments& other) {
    if (count_ > 0 && other.count_ > 0) {
      const ExtFloat apart = gap(mean(), other.mean());
      squares_ += apart * apart * ExtFloat(size() * other.size() / (size() + other.size()));
    }
    squares_ += other.squares_;
    sum_ += other.sum_;
    count_ += other.count_;
    zeros_ += other.zeros_;
    largest_ = std::max(largest_, other.largest_);
    return *this;
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t zeros() const { return zeros_; }
  [[nodiscard]] ExtFloat mean() const { return sum_ / ExtFloat(size()); }

  [[nodiscard]] ExtFloat largest() const { return largest_; }
  /// Of the distances from the mean.
  [[nodiscard]] ExtFloat sum_of_squares() const { return squares_; }
  /// One value's variance over the squared mean; 0 if that is not defined.
  [[nodiscard]] double relative_variance() const {
    return count_ < 2 || sum_.is_zero() ? 0
                                        : (squares_ / (mean() * mean())).to_double() / (size() - 1);
  }
  /// The squared sum over the sum of squares.
  [[nodiscard]] double effective_size() const {
    return sum_.is_zero() ? 0 : size() / (1 + relative_variance() * (size() - 1) / size());
  }
  [[nodiscard]] double largest_share() const {
    return sum_.is_zero() ? 0 : (largest_ / sum_).to_double();
  }

  /// For storing them.
  static auto fields(auto& self) {
    return std::tie(self.count_, self.zeros_, self.sum_, self.squares_, self.largest_);
  }

 private:
  [[nodiscard]] double size() const { return static_cast<double>(count_); }

  std::uint64_t count_ = 0;
  std::uint64_t zeros_ = 0;
  ExtFloat sum_;
  ExtFloat squares_;
  ExtFloat largest_;
};

/// How an interval allows for the share of walks that no walker took. To cover, it must add it,
/// since a sample that lacks its uncommon values is both off and too steady.
enum class UnseenShare : bool { added, least_margin };

/// Student's interval for the logarithm of a probability whose unbiased estimates these are. It is
/// widened by what `walkers` walkers could all have missed, and it is 0 to 1 without two
/// values and a positive mean. `comparisons` intervals hold together.
Interval mean_interval(const Moments& moments, std::uint64_t walkers, Confidence confidence,
                       std::uint64_t comparisons = 1, UnseenShare rule = UnseenShare::added);

}  // namespace sojourn::stats
