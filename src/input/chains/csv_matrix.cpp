// A square matrix in delimited text, perhaps with the states' names above it, beside it or both.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/chains/reader.hpp"
#include "input/csv_reader.hpp"

namespace sojourn::input {
namespace {

using Names = std::vector<std::string>;

bool is_word(std::string_view field) {
  constexpr std::array missing{"", "na", "nan", "n/a", "inf"};
  return !is_number(field) && !field.starts_with('#') &&
         std::ranges::find(missing, lower(field)) == missing.end();
}

/// Whether the names are prefix + first, prefix + (first + 1), ...
bool count_from(const Names& names, std::size_t first, std::string_view prefix = "") {
  return std::ranges::all_of(names, [&](const std::string& name) {
    return model::canonical_name(name) == fmt::format("{}{}", prefix, first++);
  });
}

bool look_like_names(const Names& names) {
  return std::ranges::any_of(names, is_word) ||
         (names.size() > 1 && (count_from(names, 0) || count_from(names, 1)));
}

/// What R and spreadsheets call the columns of a matrix that has no names.
bool are_placeholders(const Names& names) {
  return std::ranges::any_of(std::array{"V", "X", "Column", "Var"},
                             [&](const char* prefix) { return count_from(names, 1, prefix); });
}

/// Only the whole shape tells numbers that are names from entries, so the lines are kept to the
/// end.
class CsvMatrix final : public EdgeReader {
 public:
  CsvMatrix(char separator, const FileContext& context)
      : EdgeReader(context), separator_(separator), split_(separator) {}

  void read(Line line) override {
    split_(line.text, fields_);
    const auto last = std::find_if(fields_.rbegin(), fields_.rend(),
                                   [](std::string_view field) { return !field.empty(); });
    // A spreadsheet's error, such as #DIV/0!, is no comment.
    const bool error = fields_.size() > 1 && fields_[0].size() > 1 && !is_blank(fields_[0][1]) &&
                       std::all_of(fields_.begin() + 1, fields_.end(), is_number);
    if (last == fields_.rend() || (is_comment(trim(line.text)) && !error)) return;
    rows_.push_back({std::string(line.text), line.number, fields_.size(),
                     static_cast<std::size_t>(fields_.rend() - last)});
    bytes_ += 2.0 * static_cast<double>(line.text.size() + sizeof(Row));
    if (rows_.size() % 64 == 0)
      require_memory(bytes_, {.memory_limit = context().memory_limit}, "the matrix",
                     "give it as Matrix Market");
  }

  void finish() override {
    if (rows_.empty()) context().fail(0, "there are no numbers in it");
    skip_titles();
    for (const Row& row : rows_) width_ = std::max(width_, row.used);
    find_names();
    const std::vector<std::uint32_t> columns = number_states();
    for (std::uint32_t state = 0; state < rows_.size(); ++state) {
      const Row& row = rows_[state];
      split_(row.text, fields_);
      for (std::size_t column = 0; column < columns.size(); ++column) {
        const std::string_view field = fields_[width_ - columns.size() + column];
        if (!field.empty()) {
          add_entry(state, columns[column], field, row.line);
        } else if (!std::exchange(has_empty_, true)) {
          context().note(row.line, "empty cells are taken as 0");
        }
      }
    }
  }

 private:
  struct Row {
    std::string text;
    std::size_t line;
    /// Its fields, with and without the empty ones at its end.
    std::size_t size;
    std::size_t used;
  };

  Names fields_of(const Row& row) {
    split_(row.text, fields_);
    return {fields_.begin(), fields_.end()};
  }

  void skip_titles() {
    for (; rows_.size() > 1; rows_.pop_front()) {
      const Names fields = fields_of(rows_.front());
      const std::size_t used = rows_.back().used;
      const bool alone = rows_.front().used == 1 && used > 2;
      const bool prose = separator_ == ' ' && (fields.size() > used || fields.size() + 1 < used ||
                                               rows_.size() > used + 1);
      if (!is_word(fields[0]) || !(alone || (prose && std::ranges::count_if(fields, is_word) > 1)))
        return;
      context().note(rows_.front().line,
                     fmt::format("{} is taken as a title", quote(trim(rows_.front().text))));
    }
  }

  void find_names() {
    Names top = fields_of(rows_.front());
    top.resize(std::min(top.size(), width_));
    Names side;
    for (const Row& row : rows_) {
      if (row.size < width_ && !(&row == &rows_.front() && row.size + 1 == width_)) {
        context().fail(row.line,
                       fmt::format("the matrix is ragged: this line has {}, but another has {}",
                                   counted(row.size, "value"), width_));
      }
      side.push_back(fields_of(row)[0]);
    }
    const std::size_t height = rows_.size();
    // R leaves out the corner, or leaves it empty.
    if (top.size() + 1 == width_ ||
        (top.back().empty() && height == width_ && look_like_names({top.begin(), top.end() - 1}) &&
         is_word(side.back()))) {
      top.insert(top.begin(), "");
      top.resize(width_);
    }
    const Names top_rest(top.begin() + 1, top.end());
    const Names side_rest(side.begin() + 1, side.end());
    const bool corner = !is_number(top[0]);
    if (const CsvLayout& given = context().csv; given.header || given.row_names) {
      const bool above = given.header.value_or(height + (given.row_names == true ? 1 : 0) > width_);
      const bool beside = given.row_names.value_or(width_ + (above ? 1 : 0) > height);
      if (height + (beside ? 1 : 0) != width_ + (above ? 1 : 0) || height == (above ? 1 : 0))
        context().fail(
            rows_.front().line,
            fmt::format("with header = {} and row_names = {}, its {} of {} make no square", above,
                        beside, counted(height, "line"), counted(width_, "value")));
      if (above) column_names_ = beside ? top_rest : top;
      if (beside) row_names_ = above ? side_rest : side;
    } else if (height == width_ && height > 1 && corner &&
               (std::ranges::is_permutation(top_rest, side_rest) || look_like_names(top_rest) ||
                is_word(top[0]))) {
      column_names_ = top_rest;
      row_names_ = side_rest;
    } else if (height == width_ + 1 && look_like_names(top)) {
      column_names_ = top;
    } else if (height + 1 == width_ && look_like_names(side) &&
               std::ranges::none_of(top_rest, is_word)) {
      row_names_ = side;
    } else if (height != width_ || rows_.front().size < width_) {
      context().fail(
          rows_.front().line,
          fmt::format("the matrix must be square, apart from names, but it has {} of {}{}",
                      counted(height, "line"), counted(width_, "value"),
                      width_ <= 3 ? "; a list of from, to and weight goes under `edges`" : ""));
    }
    if (column_names_.empty()) return;
    header_line_ = rows_.front().line;
    rows_.pop_front();
  }

  /// Returns each column's state.
  std::vector<std::uint32_t> number_states() {
    if (are_placeholders(column_names_) && row_names_ != column_names_) {
      column_names_.clear();
      if (row_names_.empty() || count_from(row_names_, 1)) {
        row_names_.clear();
        context().note(header_line_, "these headings name no states, so the states count from 0");
      }
    }
    std::vector<std::uint32_t> columns(rows_.size());
    std::iota(columns.begin(), columns.end(), 0);
    if (row_names_.empty() && column_names_.empty()) {
      builder().number_states(rows_.size());
      return columns;
    }
    model::StateNames& states = builder().names();
    for (std::uint32_t state = 0; state < rows_.size(); ++state) {
      const std::string& name = (row_names_.empty() ? column_names_ : row_names_)[state];
      if (!name.empty() && states.intern(name) == state) continue;
      context().fail(row_names_.empty() ? header_line_ : rows_[state].line,
                     name.empty() ? "a state's name is empty"
                                  : fmt::format("the state {} is named twice", quote(name)));
    }
    // pandas numbers whichever side has no names.
    if (column_names_.empty() ||
        (count_from(column_names_, 0) && std::ranges::all_of(row_names_, is_word)))
      return columns;
    if (!row_names_.empty() && std::ranges::all_of(column_names_, is_word) &&
        (count_from(row_names_, 0) || count_from(row_names_, 1))) {
      row_names_.clear();
      states = model::StateNames();
      return number_states();
    }
    std::vector<bool> taken(columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::optional<std::uint32_t> state = states.find(column_names_[column]);
      if (!state || taken[*state]) {
        context().fail(
            header_line_,
            fmt::format("the column {} {}; rows and columns must have the same names",
                        quote(column_names_[column]), state ? "is there twice" : "has no row"));
      }
      taken[columns[column] = *state] = true;
    }
    return columns;
  }

  char separator_;
  FieldSplitter split_;
  Fields fields_;
  std::deque<Row> rows_;
  double bytes_ = 0;
  std::size_t width_ = 0;  // row names included
  std::size_t header_line_ = 0;
  Names row_names_;
  Names column_names_;
  bool has_empty_ = false;
};

}  // namespace

std::unique_ptr<EdgeReader> csv_matrix_reader(std::span<const Line> sample,
                                              const FileContext& context) {
  return std::make_unique<CsvMatrix>(find_separator(sample), context);
}

}  // namespace sojourn::input
