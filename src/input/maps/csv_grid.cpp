// Grids of numbers in delimited text, perhaps under a title and a header and beside row names.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.hpp"
#include "input/csv_reader.hpp"
#include "input/maps/number_grid.hpp"

namespace sojourn::input {
namespace {

using Fields = std::vector<std::string_view>;

/// Not a word, though it cannot be read: 1/3 or 1e-400.
bool is_garbled_number(std::string_view field) {
  return !field.empty() && is_digit(field.front()) &&
         field.find_first_not_of("0123456789.,/eE+-") == std::string_view::npos &&
         std::ranges::count_if(field, [](char c) { return c == '/' || c == 'e' || c == 'E'; }) == 1;
}
bool is_word(std::string_view field) { return !parse_entry(field) && !is_garbled_number(field); }
bool is_number(std::string_view field) {
  const auto value = parse_entry(field);
  return value && !std::isnan(*value);
}
bool is_empty(std::string_view field) { return field.empty(); }

/// Whether the fields are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(std::span<const std::string_view> fields) {
  const std::size_t first = !fields.empty() && fields.front() == "1" ? 1 : 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(first + i)) return false;
  }
  return !fields.empty();
}

class CsvGrid {
 public:
  CsvGrid(std::string_view text, NumberGrid& grid, const FileContext& context)
      : body_(text, context.first_line), grid_(grid), context_(context) {
    if (const std::string first = lower(trim(body_.peek().text.substr(0, 16)));
        first.starts_with("sep=") && first.size() <= 5) {  // Excel's way of naming it
      separator_ = first.size() == 5 ? first[4] : '\t';
      body_.next();
    } else {
      separator_ = detect_separator(sample());
    }
    split_ = FieldSplitter(separator_);
  }

  void read() {
    skip_headings();
    survey();
    skip_numbered_header();
    check_for_points();
    std::uint64_t rows = 0;
    const std::size_t first = has_row_names_ ? 1 : 0;
    context_.check_size(0, rows_, width_ - first);
    grid_.begin({static_cast<std::int64_t>(rows_), static_cast<std::int64_t>(width_ - first)});
    for (Lines lines = body_; rows < rows_; ++rows) {
      const std::size_t expected = lines.peek().number;
      const Line line = next_row(lines);
      if (rows > 0 && line.number != expected) {
        if (width_ == 1)
          context_.fail(expected, "this empty line may be a wall or a gap; write NA, or remove it");
        note_left_out("empty lines between rows are");
      }
      if (padded_ && fields_.size() > width_ && fields_.back().empty()) fields_.resize(width_);
      if (fields_.size() != width_) {
        context_.fail(line.number,
                      fmt::format("the grid is ragged: this line has {}, but the first row has {}",
                                  counted(fields_.size(), "value"), width_));
      }

      for (std::size_t i = first; i < width_; ++i) grid_.add(fields_[i], line.number);
    }
  }

 private:
  void note_left_out(std::string_view what) const {
    context_.note(0, fmt::format("{} left out; write {}", what, grid_.blank()));
  }

  /// The first lines, each cut to a length that is plenty to tell the separator.
  [[nodiscard]] std::string sample() const {
    std::string text;
    Lines lines = body_;
    for (int i = 0; i < 50 && !lines.done(); ++i) {
      text.append(lines.next().text.substr(0, 2000)).push_back('\n');
    }
    return text;
  }

  /// Splits the next line that is not blank into fields_, which is left empty at the end.
  Line next_row(Lines& lines) {
    while (!lines.done()) {
      const Line line = lines.next();
      const bool tabs_only = separator_ == '\t' && line.text.find('\t') != std::string_view::npos;
      if (trim(line.text).empty() && !tabs_only) continue;
      split_(line.text, fields_);
      return line;
    }
    fields_.clear();
    return {};
  }

  /// Passes over comments, titles and a header of words. A row that mixes words and numbers is
  /// left to be reported, unless its only word is a row name or it numbers the columns.
  void skip_headings() {
    bool under_title = false;
    for (Lines lines = body_;;) {
      const Line line = next_row(lines);
      if (fields_.empty()) return;
      if (std::ranges::all_of(fields_, is_empty)) {  // a spacer, or else a row of walls
        if (under_title) body_ = lines;
        continue;
      }
      // A spreadsheet's error, such as #DIV/0! or #NAME?, is no comment.
      const bool error = fields_[0].find_first_of(" !?") + 1 == fields_[0].size() &&
                         fields_.size() > 1 && is_number(fields_.back());
      const bool comment = fields_[0].starts_with('#') && is_word(fields_[0]) && !error;
      const auto words = std::ranges::count_if(fields_, is_word);
      const auto numbers = std::ranges::count_if(fields_, is_number);
      const bool title = separator_ == ' ' && words > numbers && is_word(fields_[0]);
      if (!comment && !title && (words == 0 || numbers > 0)) return;
      if (!comment) {
        context_.note(line.number, fmt::format("{} is taken as a heading", quote(trim(line.text))));
      }
      under_title = comment || (words == 1 && !fields_[0].empty());
      header_ = under_title ? Fields{} : fields_;
      body_ = lines;
    }
  }

  /// Finds the rows, their width, and whether the first column names them.
  void survey() {
    Lines lines = body_;
    const Line first = next_row(lines);
    if (fields_.empty()) context_.fail(0, "there are no numbers in it");
    first_row_ = fields_;
    first_line_ = first.number;
    refuse_bare_digits();

    // Looking only at the two ends of each line keeps this pass cheap.
    const bool numbered =
        header_.empty() && !is_number(first_row_[0]) && counts_up(std::span(first_row_).subspan(1));
    Fields names;
    padded_ = separator_ != ' ' && first_row_.size() > 1;
    std::uint64_t seen = 0;
    const std::string filler{separator_, ' ', '\t', '"'};
    for (lines = body_; !lines.done();) {
      const std::string_view text = lines.next().text;
      const std::string_view end = separator_ == '\t' ? text : trim_end(text);
      if (trim(text).empty() && end.find('\t') == std::string_view::npos) continue;
      ++seen;
      if (text.find_first_not_of(filler) == std::string_view::npos) continue;
      rows_ = seen;
      padded_ = padded_ && end.ends_with(separator_);
      split_(text.substr(0, 200), fields_);
      if (names.size() < 1000 && (seen > 1 || !numbered)) names.push_back(fields_[0]);
    }
    if (rows_ < seen) note_left_out("the empty rows at the end are");

    width_ = first_row_.size();
    if (padded_ && (header_.size() < width_ || header_.back().empty())) {
      --width_;
      note_left_out("the empty last column is");
    } else {
      padded_ = false;
    }
    if (names.empty()) return;
    const bool labelled = counts_up(names) || std::ranges::all_of(names, is_word);
    const bool unnamed = !header_.empty() && (header_[0].empty() || header_.size() + 1 == width_);
    const bool named = !header_.empty() && labelled && (names.size() > 2 || is_word(names[0]));
    has_row_names_ = width_ > 1 && (unnamed || named || (numbered && labelled));
    if (has_row_names_) context_.note(first_line_, "the first column is taken as row names");
    if (has_row_names_ && numbered) drop_first_row();
  }

  /// "0110" may be a row of four cells or the number 110.
  void refuse_bare_digits() const {
    const std::string_view only = first_row_[0];
    if (grid_.use() != GridUse::walls || first_row_.size() > 1 || only.size() < 2) return;
    if (!std::ranges::all_of(only, is_digit)) return;
    context_.fail(first_line_,
                  fmt::format(R"({} may be one number or a row of cells; separate the cells by )"
                              R"(commas, or give legend = {{ 0 = "wall", 1 = "free" }})",
                              quote(only)));
  }

  /// pandas numbers the columns unless it is told not to.
  void skip_numbered_header() {
    if (!header_.empty() || has_row_names_ || rows_ < 2) return;
    if (!counts_up(std::span(first_row_).first(width_))) return;
    const double top = parse_entry(first_row_[width_ - 1]).value_or(0);
    Lines lines = body_;
    next_row(lines);
    double largest = 0;
    for (next_row(lines); !fields_.empty() && largest <= 1; next_row(lines)) {
      for (const auto field : fields_) largest = std::max(largest, parse_entry(field).value_or(0));
    }
    const bool from_zero = first_row_[0] == "0";
    if (grid_.use() == GridUse::resistances) {  // which may well be 1, 2, 3, but never 0
      if (from_zero && width_ > 1) drop_first_row();
      return;
    }
    const bool any_size = !grid_.holds_chances();
    if (top < 2 || (any_size && width_ < 4 && (largest > 1 || !from_zero))) return;
    if (any_size && (largest > 1 || !from_zero)) {
      if (largest > 1 && !from_zero) return;
      context_.fail(first_line_,
                    "this row counts up, so it may be column numbers or cells; delete it if it is "
                    "a header, or put a header of words above it");
    }
    drop_first_row();
  }

  /// A GIS can export a raster as rows of x, y and the value.
  void check_for_points() {
    if (width_ != (has_row_names_ ? 4 : 3)) return;
    const auto names_axis = [](std::string_view name) {
      return std::ranges::count(
                 split("x y lon long longitude lat latitude easting northing row col column", ' '),
                 lower(name)) > 0;
    };
    constexpr std::string_view advice = "gdal_translate makes a GeoTIFF of such a table";
    if (header_.size() >= 3 && names_axis(header_.end()[-3]) && names_axis(header_.end()[-2]))
      context_.fail(first_line_ - 1,
                    fmt::format("this is a table of points, not a grid; {}", advice));
    std::set<std::string> xs;
    std::set<std::string> ys;
    std::set<std::pair<std::string, std::string>> points;
    Lines lines = body_;
    for (next_row(lines); fields_.size() == width_ && points.size() < 1000; next_row(lines)) {
      if (!points
               .emplace(*xs.emplace(fields_.end()[-3]).first, *ys.emplace(fields_.end()[-2]).first)
               .second)
        return;
    }
    if (points.size() >= 6 && xs.size() * ys.size() <= 2 * points.size())
      context_.note(
          first_line_,
          fmt::format(
              "this is read as a grid of 3 columns, but looks like rows of x, y and a value; {}",
              advice));
  }

  void drop_first_row() {
    context_.note(next_row(body_).number, "this row is taken as column numbers");
    --rows_;
  }

  Lines body_;
  NumberGrid& grid_;
  const FileContext& context_;
  char separator_ = ',';
  FieldSplitter split_;
  Fields fields_;
  Fields header_;
  Fields first_row_;
  std::size_t first_line_ = 0;
  std::uint64_t rows_ = 0;
  std::size_t width_ = 0;  // row names included
  bool padded_ = false;    // every line ends with a separator
  bool has_row_names_ = false;
};

}  // namespace

void parse_csv_grid(std::string_view text, NumberGrid& grid, const FileContext& context) {
  CsvGrid(text, grid, context).read();
}

}  // namespace sojourn::input
