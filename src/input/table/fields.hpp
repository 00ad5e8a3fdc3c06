// The fields of delimited text, and the numbers in them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/file_context.hpp"

namespace sojourn::input {

using Fields = std::vector<std::string_view>;

/// Splits lines into fields, without their quotes or the blanks around them. What Python writes in
/// braces or round brackets is one field.
class FieldSplitter {
 public:
  /// A space stands for any run of blanks.
  explicit FieldSplitter(char separator = ' ') : separator_(separator) {}

  /// False if a quote is still open at the end. The fields last as long as the line, and until the
  /// next call.
  bool operator()(std::string_view line, Fields& fields) &;
  [[nodiscard]] char separator() const { return separator_; }

 private:
  /// Takes a field in quotes or brackets off the line. Nothing if its quote is not closed.
  std::optional<std::string_view> take_enclosed(std::string_view& line);
  [[nodiscard]] const char* end_of_field(std::string_view line) const;

  char separator_;
  std::string unquoted_;
};

/// One of tab ; , | and space: the one that splits most of these lines alike.
char find_separator(std::span<const Line> lines, std::optional<DecimalMark> decimal);

/// A decimal with either mark, a fraction or a percentage.
bool is_number(std::string_view field);
/// Empty, NA, nan and the like.
bool is_missing(std::string_view field);
/// Such as #DIV/0!, or #### for a number that is too wide.
bool is_spreadsheet_error(std::string_view field);
/// None of those three, nor TRUE or FALSE.
bool is_word(std::string_view field);

/// A plain decimal, as std::from_chars reads it.
std::optional<double> to_double(std::string_view text);
/// The same for any spelling in which a lone mark is the decimal one; NaN for all else.
double rough_value(std::string_view field);

/// Respells the numbers of one table plainly, and watches for a mark such as that of 1,000, which
/// may be 1 or a thousand.
class NumberSpelling {
 public:
  NumberSpelling(const FileContext& context, char separator)
      : context_(context), separator_(separator) {}

  /// It is valid until the next call.
  std::string_view plain(std::string_view field, std::size_t line);
  /// Throws InputError if the numbers so far leave a mark in doubt.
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
