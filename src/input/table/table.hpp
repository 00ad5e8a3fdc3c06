// The one reader of delimited text, under edge lists, matrices, grids and audits.
#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "input/files.hpp"
#include "input/table/fields.hpp"

namespace sojourn::input {

using Texts = std::vector<std::string>;

/// One of the first rows of a table.
struct Row {
  Texts fields;
  std::size_t line = 0;
  /// Whether its first and its second field are in quotes.
  std::array<bool, 2> quoted{};

  /// Its fields without the empty ones at the end.
  [[nodiscard]] std::size_t used() const;
};

// What a row or a column of labels looks like.

/// Whether they are first, first + 1, ..., each after `prefix`.
bool counts_from(std::span<const std::string> labels, double first, std::string_view prefix = "");
/// Whether there are several, which count up from 0 or from 1.
bool is_index(std::span<const std::string> labels);
/// Whether they are what R and spreadsheets call columns without names, such as V1, V2, ...
bool are_placeholders(std::span<const std::string> labels);
/// Whether none is empty, and none recurs.
bool are_distinct(std::span<const std::string> labels);
/// Whether a heading is one of some words, whatever its case, blanks and punctuation.
bool is_among(std::string_view heading, std::string_view words);

class Table;

/// What the first row, or the first column, of a table can be.
enum class Margin : std::uint8_t { labels, data, either };

/// What a reader knows of its kind of table. It is asked only where neither the keys nor the file
/// have settled the matter.
struct TableKind {
  /// Whether its data may be words.
  bool holds_words = false;
  /// Whether a row of empty fields is data.
  bool keeps_empty_rows = false;
  /// Whether these are surely its headings.
  std::function<bool(const Texts&)> knows_headings = [](const Texts&) { return false; };
  std::function<Margin(const Table&)> first_row;
  /// The header is known by then.
  std::function<Margin(const Table&)> first_column;
};

/// Finds a table's separator, titles, header and row names from its first rows, and then streams
/// its data. It throws InputError, with the deciding key, where two readings are plausible.
class Table {
 public:
  Table(LineSource& lines, const TableKind& kind, const FileContext& context);

  /// The lines that begin with # or % above the data, and the titles there.
  [[nodiscard]] const Texts& comments() const { return comments_; }
  [[nodiscard]] const std::vector<Row>& titles() const { return titles_; }
  /// Over the row names it has a field, which may be empty.
  [[nodiscard]] const std::optional<Row>& header() const { return header_; }
  [[nodiscard]] bool has_row_names() const { return has_row_names_; }
  [[nodiscard]] char separator() const { return split_.separator(); }

  // These are for use before next().

  /// The first rows below the header: up to a thousand, and at least one.
  [[nodiscard]] const std::deque<Row>& head() const { return head_; }
  /// Whether there are no more than those.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// The commonest number of fields in them, without columns at the end that are empty throughout.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] Texts column(std::size_t number, std::size_t first_row = 0) const;
  /// Whether it has a number, and no word.
  [[nodiscard]] bool holds_numbers(std::size_t number, std::size_t first_row = 0) const;

  /// By its heading, or its number from 1.
  [[nodiscard]] std::optional<std::size_t> find_column(const std::string& name) const;
  /// The same, but it fails if there is none.
  [[nodiscard]] std::size_t need_column(const std::string& name) const;
  /// One whose heading is_among() the words; the earlier word wins.
  [[nodiscard]] std::optional<std::size_t> column_among(std::string_view words) const;
  /// `column 2 ("moves")`
  [[nodiscard]] std::string name_column(std::size_t number) const;
  /// What find_column() takes, for a message.
  [[nodiscard]] std::string list_columns() const;

  /// Moves on to the next row of data. False after the last.
  bool next();
  [[nodiscard]] const Fields& fields() const { return fields_; }
  /// Whether this row has a field that is not empty after its first `count`.
  [[nodiscard]] bool is_longer_than(std::size_t count) const {
    return fields_.size() > count && !std::all_of(&fields_[count], fields_.data() + fields_.size(),
                                                  std::mem_fn(&std::string_view::empty));
  }
  [[nodiscard]] std::size_t line() const { return line_; }
  /// The first line between rows that is blank or has only empty fields; 0 if there is none so far.
  [[nodiscard]] std::size_t first_gap() const { return first_gap_; }

  /// A field of this row as a plain number, if it is a number.
  std::string_view plain(std::string_view field) { return numbers_.plain(field, line_); }
  /// Fails for this row, unless a doubtful decimal mark is the likelier cause.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool read_row();
  void read_head();
  void measure();
  [[nodiscard]] bool fits(const Row& row, std::size_t first_row) const;
  [[nodiscard]] bool has_words_over_numbers(std::size_t row) const;
  [[nodiscard]] bool is_title() const;
  void sort_out_comments();
  void find_header();
  void find_row_names();
  bool settle(Margin margin, std::string_view doubt, std::string_view key) const;
  void refuse_marked(std::string_view first_field, std::size_t line) const;

  LineSource& lines_;
  const TableKind& kind_;
  const FileContext& context_;
  FieldSplitter split_;
  NumberSpelling numbers_;

  Texts comments_;
  /// Lines such as #a,b,1, which may be comments or rows.
  std::vector<Row> marked_;
  std::vector<Row> titles_;
  std::optional<Row> header_;
  bool has_row_names_ = false;
  std::deque<Row> head_;
  bool is_whole_ = false;
  std::size_t width_ = 0;

  Row replayed_;
  std::string joined_;
  std::string_view text_;
  Fields fields_;
  std::size_t line_ = 0;
  std::size_t last_row_ = 0;
  std::size_t open_gap_ = 0;
  std::vector<std::size_t> gaps_;
  std::size_t first_gap_ = 0;
};

}  // namespace sojourn::input
