#pragma once

#include "input/table/table.hpp"

namespace sojourn::input {

/// A column of two values beside lifetimes, such as 0 and 1, which tells deaths from survivors.
/// Whoever ends before the horizon has died, so the data show which value is which.
class StatusColumn {
 public:
  StatusColumn(Table& table, std::uint64_t horizon)
      : table_(table), horizon_(static_cast<double>(horizon)) {}

  /// One that is named so, or that the first rows show to be one.
  static std::optional<std::size_t> find(const Table& table, std::uint64_t horizon);

  void choose(std::optional<std::size_t> column, std::size_t lifetimes);
  /// Unless one was chosen: follows a column that later rows may show to be one.
  void watch_others(std::size_t lifetimes, std::optional<std::size_t> counts);
  [[nodiscard]] std::optional<std::size_t> column() const {
    return is_chosen_ ? column_ : std::nullopt;
  }

  /// For the table's present row.
  bool marks_survivor(double lifetime) { return column_ && read(lifetime); }
  /// Throws InputError if the column that was only watched has proved to be one.
  void finish(const FileContext& context) const;

 private:
  bool read(double lifetime);

  Table& table_;
  double horizon_;
  std::optional<std::size_t> column_;
  bool is_chosen_ = false;
  bool death_ = true;
  std::uint64_t survivors_ = 0;
};

}  // namespace sojourn::input
