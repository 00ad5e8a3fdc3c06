// A matrix in delimited text, perhaps with the states' names above it, beside it or both.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "input/chains/chain_file.hpp"
#include "input/chains/edge_columns.hpp"

namespace sojourn::input {
namespace {

bool is_total(std::string_view name) {
  return is_among(name, "total totals grandtotal rowtotal sum all summe gesamt");
}

bool are_the_same(const Texts& top, const Texts& side) {
  return are_distinct(side) &&
         std::ranges::is_permutation(top, side, {}, model::canonical_name, model::canonical_name);
}

/// A matrix is square, so its shape tells names from entries.
Margin judge_first_row(const Table& table) {
  const Row& top = table.head().front();
  const Texts all(top.fields.begin(), top.fields.begin() + static_cast<std::ptrdiff_t>(top.used()));
  const std::size_t height = table.head().size();
  if (height == 1 || all.empty()) return Margin::data;
  const Texts rest(all.begin() + 1, all.end());
  const Texts side = table.column(0, 1);
  if (!is_number(all[0]) && are_distinct(side) && are_distinct(rest) &&
      (are_the_same(rest, side) || is_index(rest) || std::ranges::any_of(rest, is_word)))
    return Margin::labels;
  if (all.size() + 1 == table.width() && (are_the_same(all, side) || top.quoted[0]))
    return Margin::labels;
  if (is_index(all) && (!table.is_whole() || height == table.width() + 1)) return Margin::labels;
  // Counts may well be 1, 2, 3, but not under a corner that is a name.
  return is_word(all[0]) && std::ranges::none_of(side, is_word) ? Margin::labels : Margin::data;
}

Margin judge_first_column(const Table& table) {
  const Texts side = table.column(0);
  const std::optional<Row>& header = table.header();
  const bool is_square = table.is_whole() && side.size() == table.width();
  if (std::ranges::all_of(side, is_word) || is_total(side.back()) ||
      (!is_square && std::ranges::any_of(side, is_word)))
    return Margin::labels;
  if (is_square || !are_distinct(side)) return Margin::data;
  if (!header) return is_index(side) ? Margin::labels : Margin::data;
  const auto is_heading = [&](const std::string& name) {
    return std::ranges::count(header->fields, model::canonical_name(name), model::canonical_name) >
           0;
  };
  return is_index(side) || std::ranges::all_of(side, is_heading) ||
                 header->used() + 1 == table.width()
             ? Margin::labels
             : Margin::data;
}

/// What R makes of a name when it heads a column of a data frame.
std::string as_in_r(std::string name) {
  const auto is_letter = [](char c) {
    return (c & 0x80) != 0 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  if (!is_letter(name[0]) && name[0] != '.') name.insert(name.begin(), 'X');
  std::ranges::replace_if(
      name, [&](char c) { return !is_letter(c) && !is_digit(c) && c != '_'; }, '.');
  return name;
}

class CsvMatrix : ChainFile {
 public:
  CsvMatrix(LineSource& lines, const ChainKeys& given, const FileContext& file)
      : ChainFile(Shape::matrix, given, file), table_(lines, kind_, file) {}

  Edges read() {
    const model::EdgeRules rules = keys.rules(EdgeValues::chances);
    if (const std::optional<Row>& header = table_.header()) {
      if (names_both_ends(header->fields) &&
          !std::ranges::is_permutation(std::span(header->fields).subspan(1), table_.column(0)))
        context.fail(header->line, "this is a list of edges; give it as `edges`");
      // Without row names below it, a short header is a title.
      if (header->used() >= table_.width())
        column_names_.assign(header->fields.begin() + first_,
                             header->fields.begin() + static_cast<std::ptrdiff_t>(header->used()));
      header_line_ = header->line;
    }
    width_ = column_names_.empty() ? table_.width() - static_cast<std::size_t>(first_)
                                   : column_names_.size();
    // The last column of a matrix without names may be all empty.
    if (column_names_.empty() && table_.is_whole() && table_.head().size() > width_)
      width_ = std::min(table_.head().size(),
                        table_.head()[0].fields.size() - static_cast<std::size_t>(first_));
    const bool has_totals = find_totals();
    while (table_.next()) {
      const std::string_view name = table_.fields()[0];
      if (is_total(name) && !column_names_.empty() &&
          std::ranges::count(column_names_, name) + std::ranges::count(keys.named, name) == 0)
        continue;
      read_row(has_totals, rules);
    }
    if (row_lines_.empty()) context.fail(header_line_, "there are only totals below this header");
    if (first_empty_ > 0 && has_zeros_ &&
        (rules.values == EdgeValues::weights || rules.remainder || rules.diagonal_is_rest))
      context.fail(first_empty_,
                   "this line has an empty cell, though others have 0; write its number");
    name_states();
    return finish(rules);
  }

 private:
  /// Whether the last column sums the others, as in a cross table with margins.
  bool find_totals() {
    if (column_names_.size() < 3 || first_ == 0) return false;
    const bool sums = std::ranges::all_of(table_.head(), [&](const Row& row) {
      double sum = 0;
      for (std::size_t i = 1; i < std::min(width_, row.fields.size()); ++i)
        sum += row.fields[i].empty() ? 0 : rough_value(row.fields[i]);
      return width_ < row.fields.size() &&
             std::abs(sum - rough_value(row.fields[width_])) <= 1e-3 * sum;
    });
    const Texts side = table_.column(0);
    if (!is_total(column_names_.back())) {
      if (sums && side.size() > 2 && keys.values == EdgeValues::weights && !context.csv.header)
        context.fail(header_line_, fmt::format("the column {} sums the others; call it total, or "
                                               "if it is a state, say header = true",
                                               quote(column_names_.back())));
      return false;
    }
    if (!sums && std::ranges::count(side, column_names_.back()) == 0)
      context.fail(header_line_, fmt::format("the column {} is not the sum of the others; remove "
                                             "it, or if it is a state, rename it",
                                             quote(column_names_.back())));
    if (sums) column_names_.resize(--width_);
    return sums;
  }

  void read_row(bool has_totals, const model::EdgeRules& rules) {
    const Fields& fields = table_.fields();
    const std::size_t size = static_cast<std::size_t>(first_) + width_ + (has_totals ? 1 : 0);
    if (fields.size() < size || table_.is_longer_than(size))
      table_.fail(fmt::format("the matrix is ragged: this line has {}, but others have {}",
                              counted(fields.size(), "value"), size));
    const auto row = static_cast<std::uint32_t>(row_lines_.size());
    row_lines_.push_back(table_.line());
    if (first_ > 0) row_names_.emplace_back(fields[0]);
    for (std::uint32_t column = 0; column < width_; ++column) {
      std::string_view field = fields[static_cast<std::size_t>(first_) + column];
      const bool is_diagonal =
          first_ > 0 && !column_names_.empty() && column_names_[column] == fields[0]
              ? true
              : row == column;
      if (field.empty() || (is_diagonal && rules.diagonal_is_rest && !is_number(field))) {
        if (first_empty_ == 0 && !is_diagonal) first_empty_ = table_.line();
        continue;
      }
      if (rules.values == EdgeValues::percent && field.ends_with('%'))
        field = trim(field.substr(0, field.size() - 1));
      const std::uint64_t before = builder.edges();
      add_entry(row, column, table_.plain(field), table_.line());
      has_zeros_ = has_zeros_ || (builder.edges() == before && !is_diagonal);
    }
  }

  void name_states() {
    const std::size_t height = row_lines_.size();
    // pandas and R number a side that has no names.
    const bool rows_are_words = !row_names_.empty() && std::ranges::all_of(row_names_, is_word);
    if ((are_placeholders(column_names_) && row_names_ != column_names_) ||
        (rows_are_words && is_index(column_names_)))
      column_names_.clear();
    if (is_index(row_names_) && !column_names_.empty() &&
        std::ranges::all_of(column_names_, is_word) && column_names_[0] != as_in_r(row_names_[0]))
      row_names_.clear();
    if ((row_names_.empty() || column_names_.empty()) && height != width_)
      context.fail(
          row_lines_.front(),
          fmt::format("the matrix must be square, or have names above and beside it, but it has {} "
                      "of {}; {}",
                      counted(height, "line"), counted(width_, "value"),
                      height == width_ + 1 ? "if the first names the columns, say header = true"
                      : height + 1 == width_
                          ? "if the first value names the row, say row_names = true"
                          : "a list of from, to and weight goes under `edges`"));
    if (row_names_.empty() && column_names_.empty()) return number_states(height, 0);
    if (keys.count_from == 1)
      context.fail(header_line_, "count_from is for a matrix without names, and this has them");

    model::StateNames& states = builder.names();
    for (std::uint32_t state = 0; state < height; ++state) {
      const std::string& name = (row_names_.empty() ? column_names_ : row_names_)[state];
      if (!name.empty() && states.intern(name) == state) continue;
      context.fail(row_names_.empty() ? header_line_ : row_lines_[state],
                   name.empty() ? "a state's name is empty"
                                : fmt::format("the state {} is named twice", quote(name)));
    }
    if (!row_names_.empty() && !column_names_.empty()) match_columns();
  }

  void match_columns() {
    model::StateNames& states = builder.names();
    const std::size_t height = row_names_.size();
    std::map<std::string, std::uint32_t> mangled;
    for (std::uint32_t state = 0; state < height; ++state)
      mangled.emplace(as_in_r(row_names_[state]), state);
    std::vector<std::uint32_t> columns;
    std::vector<bool> lacks_column(height + width_, true);
    for (const std::string& name : column_names_) {
      if (name.empty()) context.fail(header_line_, "a state's name is empty");
      const bool is_mangled = !states.find(name) && mangled.contains(name);
      if (!states.find(name) && is_among(name, "index unnamed0 level0"))
        context.fail(header_line_,
                     fmt::format("the column {} is no state; remove it", quote(name)));
      const std::uint32_t state =
          columns.emplace_back(is_mangled ? mangled[name] : states.intern(name));
      if (!lacks_column[state])
        context.fail(header_line_, fmt::format("the column {} is there twice", quote(name)));
      lacks_column[state] = false;
    }
    if (states.size() == height + width_ && height > 1)
      context.fail(header_line_, "no column has the name of a row; name them alike");
    // A row that nothing leads to, across from a column that leads nowhere.
    for (std::size_t i = 0; height == width_ && height > 1 && i < height && !keys.distinct_names;
         ++i) {
      if (columns[i] >= height && lacks_column[i] &&
          std::ranges::count(keys.named, row_names_[i]) == 0)
        context.fail(row_lines_[i], fmt::format("the row {} and the column {} may be one state; "
                                                "spell them alike, or say distinct_names = true",
                                                quote(row_names_[i]), quote(column_names_[i])));
    }
    builder.renumber_targets(columns);
    std::vector<bool> lacks_row(states.size(), true);
    std::fill_n(lacks_row.begin(), height, false);
    lacks_column.resize(states.size());
    if (states.size() > std::min(height, width_))
      builder.set_lacking(std::move(lacks_row), std::move(lacks_column));
  }

  const TableKind kind_{.first_row = judge_first_row, .first_column = judge_first_column};
  Table table_;
  /// The first column of entries, and their number.
  std::ptrdiff_t first_ = table_.has_row_names() ? 1 : 0;
  std::size_t width_ = 0;
  std::size_t header_line_ = 0;
  Texts row_names_;
  Texts column_names_;
  std::vector<std::size_t> row_lines_;
  std::size_t first_empty_ = 0;
  bool has_zeros_ = false;
};

}  // namespace

Edges read_csv_matrix(LineSource& lines, const ChainKeys& keys, const FileContext& context) {
  return CsvMatrix(lines, keys, context).read();
}

}  // namespace sojourn::input
