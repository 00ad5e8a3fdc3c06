#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "study/checks.hpp"

namespace sojourn::study {

/// Watches lifetimes go by, in constant memory, for signs that rows depend on one another.
class RowOrder {
 public:
  /// A lifetime is one of so many cells, in their order.
  explicit RowOrder(std::size_t cells) : scores_(cells) {}

  void add(std::size_t cell);
  /// After the last.
  void finish();

  /// Whether the rows are sorted, by number or as text, or have the survivors apart. Their order
  /// then says nothing of how they arose.
  [[nodiscard]] bool sorted() const;
  /// Rows against those up to 64 before them.
  [[nodiscard]] Check serial_correlation() const;
  /// Runs of rows that recur. `commonest` is the share of the commonest lifetime seen.
  [[nodiscard]] Check repeats(double commonest) const;

  /// How many copies of each walker would explain what those found: at most two guesses.
  [[nodiscard]] std::vector<double> copies() const;

 private:
  void take(std::size_t cell);

  static constexpr std::size_t lags = 64;
  static constexpr std::uint64_t base = 0x9E3779B97F4A7C15U;

  /// The first rows wait here, until they have ranked the cells from 0 to 1.
  std::vector<std::size_t> waiting_;
  std::vector<double> scores_;
  std::size_t last_cell_ = 0;
  std::uint64_t rows_ = 0;
  bool rises_ = false;
  bool falls_ = false;
  /// How often the lifetime has changed, and how often a survivor and a death were neighbours.
  std::uint64_t changes_ = 0;
  std::uint64_t changes_of_fate_ = 0;
  std::vector<bool> is_seen_ = std::vector<bool>(scores_.size());
  std::array<double, 3> powers_{};         // of the scores, summed
  std::array<double, 2 * lags> recent_{};  // twice over, the latest first
  std::array<double, lags> products_{};
  std::array<double, lags> firsts_{};

  std::vector<std::uint64_t> window_;
  std::uint64_t hash_ = 0;
  std::uint64_t oldest_factor_ = 1;
  std::unordered_map<std::uint64_t, std::uint64_t> anchors_;  // a window's hash, and its first row
  std::array<std::uint64_t, 2> repeat_{};                     // first rows, from 1
};

}  // namespace sojourn::study
