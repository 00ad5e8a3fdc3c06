#include "study/row_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/digest.hpp"
#include "core/text.hpp"
#include "stats/tests.hpp"

namespace sojourn::study {

void RowOrder::add(std::size_t cell) {
  if (!window_.empty()) return take(cell);
  waiting_.push_back(cell);
  if (waiting_.size() == 1U << 16U) finish();
}

void RowOrder::finish() {
  if (waiting_.empty()) return;
  for (const std::size_t cell : waiting_) scores_[cell] += 1 / static_cast<double>(waiting_.size());
  // Two windows this long agree by chance less than once in e^50.
  window_.resize(static_cast<std::size_t>(
      std::clamp(50 / std::max(1e-9, -std::log(std::ranges::max(scores_))), 16.0, 1e6)));
  for (std::size_t i = 0; i < window_.size(); ++i) oldest_factor_ *= base;
  for (double below = 0; double& score : scores_) {
    const double share = std::exchange(score, below + score / 2);
    below += share;
  }
  for (const std::size_t cell : std::exchange(waiting_, {})) take(cell);
}

bool RowOrder::sorted() const {
  const auto distinct =
      static_cast<std::uint64_t>(std::count(is_seen_.begin(), is_seen_.end(), true));
  return !(rises_ && falls_) || changes_of_fate_ == 1 ||
         (changes_ <= 2 * distinct && rows_ > 4 * changes_);
}

std::vector<double> RowOrder::copies() const {
  std::vector<double> guesses;
  if (repeat_[0] != 0)
    guesses.push_back(static_cast<double>(rows_) / static_cast<double>(repeat_[1] - repeat_[0]));
  // Of m copies side by side, all but one follow their like.
  const double copies = 1 / (1 - serial_correlation().value.value_or(0));
  if (copies > 1.8 && std::abs(copies - std::round(copies)) < 0.1 * copies)
    guesses.push_back(std::round(copies));
  return guesses;
}

void RowOrder::take(std::size_t cell) {
  const double score = scores_[cell] - 0.5;
  const std::size_t latest = (lags - rows_ % lags) % lags;
  const double* before = &recent_[(latest + 1) % lags];
  if (rows_ > 0) {
    // A file may write survivors as the horizon, beside a status.
    const std::size_t horizon = scores_.size() - 2;
    const auto [now, then] = std::pair(std::min(cell, horizon), std::min(last_cell_, horizon));
    rises_ = rises_ || now > then;
    falls_ = falls_ || now < then;
    changes_ += now != then ? 1U : 0U;
    changes_of_fate_ += (cell > horizon) != (last_cell_ > horizon) ? 1U : 0U;
  }
  is_seen_[cell] = true;
  last_cell_ = cell;
  for (std::size_t lag = 0; lag < lags; ++lag) products_[lag] += score * before[lag];
  recent_[latest] = recent_[latest + lags] = score;
  if (rows_ < lags) firsts_[rows_] = score;
  powers_ = {powers_[0] + score, powers_[1] + score * score, powers_[2] + score * score * score};

  Digest mixed;
  mixed.add(std::uint64_t{cell});
  std::uint64_t& oldest = window_[rows_ % window_.size()];
  hash_ = hash_ * base + mixed.value() - oldest * oldest_factor_;
  oldest = mixed.value();
  if (++rows_ < window_.size() || repeat_[0] != 0) return;
  const std::uint64_t first = rows_ - window_.size() + 1;
  if (const auto found = anchors_.find(hash_); found != anchors_.end())
    repeat_ = {found->second, first};
  constexpr std::size_t most_anchors = 4096;
  if (rows_ % window_.size() == 0 && anchors_.size() < most_anchors) anchors_.emplace(hash_, first);
}

Check RowOrder::serial_correlation() const {
  const auto rows = static_cast<double>(rows_);
  const double mean = powers_[0] / rows;
  const double variance = powers_[1] / rows - mean * mean;
  Check check{"independence of nearby rows", "the rows are too few or too alike to test"};
  if (rows_ <= 4 * lags || !(variance > 1e-12)) return check;
  const double skewness =
      (powers_[2] / rows - 3 * mean * variance - mean * mean * mean) / std::pow(variance, 1.5);
  double unpaired = 0;  // the first and last scores, which lack partners
  for (std::size_t lag = 1; lag <= lags; ++lag) {
    unpaired += firsts_[lag - 1] + recent_[(lags - (rows_ - lag) % lags) % lags];
    const double pairs = rows - static_cast<double>(lag);
    const double covariance =
        (products_[lag - 1] - mean * (2 * powers_[0] - unpaired)) / pairs + mean * mean;
    const stats::Correlation found =
        stats::test_correlation(covariance / variance, pairs, skewness * skewness);
    if (!found.testable || (check.value && std::abs(found.value) <= std::abs(*check.value)))
      continue;
    check.value = found.value;
    check.error = 1 / std::sqrt(pairs);
    check.p_value = std::min(1.0, found.p_value * lags);
    check.finding =
        fmt::format("the greatest rank correlation up to {} rows apart is {:+.3f}, at {}", lags,
                    found.value, lag);
  }
  check.sensitivity = std::min(0.08, 0.13 / (skewness * skewness));
  return check;
}

Check RowOrder::repeats(double commonest) const {
  const auto length = static_cast<double>(window_.size());
  Check check{"repeated rows", fmt::format("no run of {} rows recurs", window_.size())};
  check.sensitivity = commonest < 1 ? 2 / std::sqrt(length) : 0;
  if (repeat_[0] == 0) return check;
  check.finding = fmt::format("the {} rows from row {} recur from row {}", window_.size(),
                              with_commas(repeat_[0]), with_commas(repeat_[1]));
  check.p_value =
      std::min(1.0, static_cast<double>(rows_ * anchors_.size()) * std::pow(commonest, length));
  return check;
}

}  // namespace sojourn::study
