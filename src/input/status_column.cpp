#include "input/status_column.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace sojourn::input {
namespace {

constexpr std::string_view death_words =
    "status event dead died death observed delta absorbed killed isdead";
constexpr std::string_view survival_words = "alive survived survivor censored censor isalive";

std::optional<bool> flag_in(std::string_view field) {
  if (field == "0" || field == "1") return field == "1";
  if (const double value = rough_value(field); value == 0 || value == 1) return value == 1;
  if (is_among(field, "true yes dead died")) return true;
  return is_among(field, "false no alive survived censored") ? std::optional(false) : std::nullopt;
}

/// What the first rows show of a column beside another that may hold lifetimes.
struct Tally {
  Tally(const Table& table, std::size_t column, std::size_t lifetimes, double horizon) {
    for (const Row& row : table.head()) {
      const bool is_whole = row.fields.size() > std::max(column, lifetimes);
      const std::optional<bool> flag = is_whole ? flag_in(row.fields[column]) : std::nullopt;
      has_only_flags = flag.has_value();
      if (!flag) return;
      ++(rough_value(row.fields[lifetimes]) < horizon ? early : late).at(*flag ? 1 : 0);
    }
  }

  /// The one value that rows before the horizon have.
  [[nodiscard]] std::optional<bool> death() const {
    return has_only_flags && (early[0] == 0) != (early[1] == 0) ? std::optional(early[1] > 0)
                                                                : std::nullopt;
  }

  bool has_only_flags = true;
  /// By value.
  std::array<std::size_t, 2> early{};
  std::array<std::size_t, 2> late{};
};

}  // namespace

std::optional<std::size_t> StatusColumn::find(const Table& table, std::uint64_t horizon) {
  if (table.width() < 2 || table.width() > 100) return std::nullopt;
  for (const std::string_view words : {death_words, survival_words}) {
    const std::optional<std::size_t> column = table.column_among(words);
    // A column of that name with other values may count walkers, or name their exits.
    if (column && (Tally(table, *column, *column, 0).has_only_flags ||
                   std::ranges::all_of(table.column(*column), [](const std::string& field) {
                     return field == "1" || field == "2";
                   })))
      return column;
  }
  for (std::size_t column = 0; column < table.width(); ++column) {
    for (std::size_t other = 0; other < table.width(); ++other) {
      const Tally seen(table, column, other, static_cast<double>(horizon));
      if (!seen.has_only_flags) break;
      if (other == column || !seen.death() || is_index(table.column(other))) continue;
      if (seen.early[0] + seen.early[1] >= 20 && seen.late.at(*seen.death() ? 0 : 1) > 0)
        return column;
    }
  }
  return std::nullopt;
}

void StatusColumn::choose(std::optional<std::size_t> column, std::size_t lifetimes) {
  column_ = column;
  is_chosen_ = column.has_value();
  if (!column) return;
  const bool by_name = table_.column_among(survival_words) != column;
  death_ = Tally(table_, *column, lifetimes, horizon_).death().value_or(by_name);
}

void StatusColumn::watch_others(std::size_t lifetimes, std::optional<std::size_t> counts) {
  for (std::size_t column = 0; !column_ && column < table_.width(); ++column) {
    const std::optional<bool> death = Tally(table_, column, lifetimes, horizon_).death();
    if (column == lifetimes || column == counts || !death) continue;
    column_ = column;
    death_ = *death;
  }
}

bool StatusColumn::read(double lifetime) {
  const std::string_view field = table_.fields()[*column_];
  const std::optional<bool> flag = flag_in(field);
  if (!is_chosen_) {
    if (!flag || (flag != death_ && lifetime < horizon_)) column_.reset();
    survivors_ += flag != death_ && lifetime == horizon_ ? 1U : 0U;
    return false;
  }
  if (!flag)
    table_.fail(fmt::format("{} is not a status: 0 or 1. To pass over {}, say --status none",
                            quote(field), table_.name_column(*column_)));
  if (flag != death_ && lifetime < horizon_)
    table_.fail(fmt::format(
        "by {}, this walker is still alive when it is last seen, at step {}. Give steps of "
        "at most that, or --status none",
        table_.name_column(*column_), lifetime));
  return flag != death_;
}

void StatusColumn::finish(const FileContext& context) const {
  if (is_chosen_ || !column_ || survivors_ == 0) return;
  context.fail(0,
               fmt::format("{} may tell deaths from survivors; say --status {}, or --status none",
                           table_.name_column(*column_), *column_ + 1));
}

}  // namespace sojourn::input
