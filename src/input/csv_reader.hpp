// Delimited text as spreadsheets, R, NumPy and pandas write it.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/file_context.hpp"

namespace sojourn::input {

/// One of , ; tab and |, or a space for "any run of blanks". `sample` is some lines of the file.
char detect_separator(std::string_view sample);

/// Splits lines into fields, without their quotes or the blanks around them.
class FieldSplitter {
 public:
  explicit FieldSplitter(char separator = ',') : separator_(separator) {}

  /// The fields stay valid as long as the line and this object do.
  void operator()(std::string_view line, std::vector<std::string_view>& fields);

 private:
  void split_quoted(std::string_view line, std::vector<std::string_view>& fields);

  char separator_;
  std::deque<std::string> unquoted_;
};

/// A number with a decimal point or comma, a percentage, or TRUE or FALSE. NaN for the ways of
/// saying that there is no value: empty, NA, nan and the like. Nothing for any other text.
std::optional<double> parse_entry(std::string_view field);

/// Such as #DIV/0! or #NV.
bool is_spreadsheet_error(std::string_view field);

/// Whether a row that begins so is a comment.
inline bool begins_comment(std::string_view field) {
  return field.starts_with('#') && !is_spreadsheet_error(field);
}

/// Makes one row of the lines that a quoted field runs over.
class RowJoiner {
 public:
  /// Passes on the rows that end in this text. `number` is that of its first line, and then of the
  /// next.
  template <typename Visit>
  void take(std::string_view text, std::size_t& number, Visit visit) {
    const bool has_quotes = !open_.empty() || text.find('"') != std::string_view::npos;
    for (Lines lines(text, number); !lines.done();) {
      Line line = lines.next();
      ++number;
      if (!has_quotes || join(line)) visit(line);
    }
  }
  /// Throws InputError if a quote is still open.
  void finish(const FileContext& context) const;

 private:
  /// False if the row goes on. Otherwise `line` is the whole row, until the next call.
  bool join(Line& line);

  std::string open_;
  std::string whole_;
  std::size_t first_number_ = 0;
};

/// Watches a file's numbers for a mark such as that of 1,000, which may be 1 or a thousand.
class ThousandsMarks {
 public:
  ThousandsMarks(const FileContext& context, char separator)
      : context_(context), separator_(separator) {}

  /// The field, without such marks if the decimal mark is known. It is valid until the next call.
  std::string_view read(std::string_view field, std::size_t line);
  /// Throws InputError if the numbers so far leave the marks in doubt.
  void check() const;

 private:
  struct Uses {
    std::size_t first_doubtful_line = 0;
    std::string example{};
    bool is_decimal = false;
  };

  const FileContext& context_;
  char separator_;
  Uses commas_;
  Uses points_;
  std::string plain_;
};

}  // namespace sojourn::input
