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
bool is_label(std::string_view field) { return is_word(field) && !field.starts_with('#'); }
bool is_empty(std::string_view field) { return field.empty(); }

/// The step between them, if they are numbers that go up or down evenly; otherwise 0.
double even_step(std::span<const std::string_view> fields) {
  const auto at = [&](std::size_t i) { return parse_entry(fields[i]).value_or(NAN); };
  if (fields.size() < 2 || !std::isfinite(at(1) - at(0))) return 0;
  for (std::size_t i = 2; i < fields.size(); ++i) {
    if (!(std::abs((at(i) - at(i - 1)) / (at(1) - at(0)) - 1) < 1e-3)) return 0;
  }
  return at(1) - at(0);
}

/// Whether the fields are whole numbers that count up by 1, as an index does.
bool counts_up(std::span<const std::string_view> fields) {
  const auto is_whole = [](std::string_view field) {
    return !field.empty() && std::ranges::all_of(field, is_digit);
  };
  return std::ranges::all_of(fields, is_whole) &&
         (fields.size() == 1 ? fields[0] == "0" || fields[0] == "1" : even_step(fields) == 1);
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
    find_labels();
    if (!context_.csv.header) skip_numbered_header();
    check_for_points();
    std::uint64_t rows = 0;
    const std::size_t first = has_row_names_ ? 1 : 0;
    context_.check_size(0, rows_, width_ - first);
    grid_.begin({static_cast<std::int64_t>(rows_), static_cast<std::int64_t>(width_ - first)});
    ThousandsMarks marks(context_, separator_);
    const bool sizes_matter = grid_.use() != GridUse::walls && !grid_.holds_chances();
    for (Lines lines = body_; rows < rows_; ++rows) {
      skip_comments(lines);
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

      for (std::size_t i = first; i < width_; ++i)
        grid_.add(sizes_matter ? marks.read(fields_[i], line.number) : fields_[i], line.number);
    }
    marks.check();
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

  /// A spreadsheet shows a number that is too wide as ####, which is no comment among other values.
  [[nodiscard]] bool is_comment(std::string_view line) const {
    line = trim(line);
    const std::string_view first = line.substr(0, line.find(separator_));
    const bool too_wide = first.size() > 1 && first.size() < line.size() && separator_ != ' ' &&
                          first.find_first_not_of('#') == std::string_view::npos;
    return begins_comment(first) && !too_wide;
  }
  void skip_comments(Lines& lines) const {
    while (!lines.done() && is_comment(lines.peek().text)) lines.next();
  }

  /// Splits the next line that is no comment and not blank into fields_, which is left empty at the
  /// end.
  Line next_row(Lines& lines) {
    while (!lines.done()) {
      const Line line = lines.next();
      if (is_comment(line.text)) continue;
      const bool tabs_only = separator_ == '\t' && line.text.find('\t') != std::string_view::npos;
      if (trim(line.text).empty() && !tabs_only) continue;
      split_(line.text, fields_);
      return line;
    }
    fields_.clear();
    return {};
  }

  /// Passes over titles and a header of words. A row that mixes words and numbers is
  /// left to be reported, unless its only word is a row name or it numbers the columns.
  void skip_headings() {
    bool under_title = is_comment(body_.peek().text);
    for (Lines lines = body_; context_.csv.header != false;) {
      const Line line = next_row(lines);
      if (fields_.empty()) return;
      if (std::ranges::all_of(fields_, is_empty)) {  // a spacer, or else a row of walls
        if (under_title) body_ = lines;
        continue;
      }
      const auto words = std::ranges::count_if(fields_, is_word);
      const auto numbers = std::ranges::count_if(fields_, is_number);
      const bool title = separator_ == ' ' && words > numbers && is_word(fields_[0]);
      const bool is_text = title || (words > 0 && numbers == 0 &&
                                     !std::ranges::any_of(fields_, is_spreadsheet_error));
      if (!is_text && (context_.csv.header != true || !header_.empty())) return;
      if (is_text && !context_.csv.header)
        context_.note(line.number, fmt::format("{} is taken as a heading", quote(trim(line.text))));
      under_title = is_text && words == 1 && !fields_[0].empty() &&
                    (fields_.size() > 1 || !context_.csv.header);

      header_ = under_title ? Fields{} : fields_;
      body_ = lines;
    }
  }

  /// Finds the rows and their width.
  void survey() {
    Lines lines = body_;
    const Line first = next_row(lines);
    if (fields_.empty()) context_.fail(0, "there are no numbers in it");
    first_row_ = fields_;
    first_line_ = first.number;
    refuse_bare_digits();

    // Looking only at the two ends of each line keeps this pass cheap.

    padded_ = separator_ != ' ' && first_row_.size() > 1;
    std::uint64_t seen = 0;
    const std::string filler{separator_, ' ', '\t', '"'};
    for (lines = body_; !lines.done();) {
      const std::string_view text = lines.next().text;
      const std::string_view end = separator_ == '\t' ? text : trim_end(text);
      if ((trim(text).empty() && end.find('\t') == std::string_view::npos) || is_comment(text))
        continue;
      ++seen;
      if (text.find_first_not_of(filler) == std::string_view::npos) continue;
      rows_ = seen;
      padded_ = padded_ && end.ends_with(separator_);
      split_(text.substr(0, 200), fields_);
      if (first_column_.size() < 1000) first_column_.push_back(fields_[0]);
      names_are_quoted_ = names_are_quoted_ && trim(text).starts_with('"') && !end.ends_with('"');
    }
    if (rows_ < seen) note_left_out("the empty rows at the end are");

    width_ = first_row_.size();
    if (padded_ && (header_.size() < width_ || header_.back().empty())) {
      --width_;
      note_left_out("the empty last column is");
    } else {
      padded_ = false;
    }
  }

  /// Decides whether the first column names the rows, and whether numbers beside an empty corner
  /// name the columns.
  void find_labels() {
    const CsvLayout& given = context_.csv;
    const std::span<const std::string_view> top = std::span(first_row_).first(width_).subspan(1);
    const std::span<const std::string_view> side =
        std::span(first_column_).subspan(std::min<std::size_t>(1, first_column_.size()));
    const auto are_labels = [](std::span<const std::string_view> fields) {
      return !fields.empty() &&
             (counts_up(fields) || (fields.size() > 2 && even_step(fields) != 0) ||
              std::ranges::all_of(fields, is_label));
    };
    const bool has_corner = header_.empty() && !given.header && width_ > 1 &&
                            !is_number(first_row_[0]) && given.row_names != false &&
                            !is_spreadsheet_error(first_row_[0]);
    if (has_corner && are_labels(top) && (given.row_names || are_labels(side))) {
      if (!given.row_names && grid_.use() != GridUse::walls && side.size() > 1 && top.size() > 1 &&
          second_row_is_even())
        context_.fail(first_line_,
                      "the first row and column may be labels or cells; say which, with header and "
                      "row_names = true or false");
      has_row_names_ = true;
      drop_first_row();
    } else if (given.row_names) {
      has_row_names_ = *given.row_names;
    } else if (width_ > 1 && !header_.empty()) {
      has_row_names_ =
          header_[0].empty() || header_.size() + 1 == width_ ||
          (are_labels(first_column_) &&
           (counts_up(first_column_) ? first_column_.size() > 2 : is_word(first_column_[0])));
    } else if (width_ > 1) {
      const bool counts = first_column_.size() > 2 && counts_up(first_column_);
      has_row_names_ = (names_are_quoted_ && are_labels(first_column_)) ||
                       (counts && grid_.use() != GridUse::resistances && largest_after(0, 1) <= 1);
      if (counts && !has_row_names_ && first_column_.size() > 3)
        context_.note(first_line_,
                      "the first column counts up, but is taken as cells; if it names the rows, "
                      "say row_names = true");
    }
    if (has_row_names_ && !given.row_names)
      context_.note(
          first_line_,
          "the first column is taken as row names; if it is cells, say row_names = false");
  }

  /// Whether the second row goes up or down evenly from its first field on, as on a slope.
  bool second_row_is_even() {
    Lines lines = body_;
    next_row(lines);
    next_row(lines);
    return even_step(fields_) != 0;
  }

  /// The greatest value outside the first so many rows and columns, or the first that is above 1.
  double largest_after(std::size_t rows, std::size_t columns) {
    Lines lines = body_;
    for (std::size_t row = 0; row < rows; ++row) next_row(lines);
    double largest = 0;
    for (next_row(lines); !fields_.empty() && largest <= 1; next_row(lines)) {
      for (std::size_t i = columns; i < fields_.size(); ++i)
        largest = std::max(largest, parse_entry(fields_[i]).value_or(0));
    }
    return largest;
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
    const double largest = largest_after(1, 0);
    const bool from_zero = first_row_[0] == "0";
    if (grid_.use() == GridUse::resistances) {  // which may well be 1, 2, 3, but never 0
      if (from_zero && width_ > 1) return drop_first_row();
      return note_counting_row();
    }
    const bool any_size = !grid_.holds_chances();
    if (top < 2 || (any_size && width_ < 4 && (largest > 1 || !from_zero))) return;
    if (any_size && (largest > 1 || !from_zero)) {
      if (largest > 1 && !from_zero) return note_counting_row();
      context_.fail(first_line_,
                    "this row counts up, so it may be column numbers or cells; say which, with "
                    "header = true or false");
    }
    drop_first_row();
  }

  /// A GIS can export a raster as rows of x, y and the value.
  void check_for_points() {
    if (width_ != (has_row_names_ ? 4 : 3) || context_.csv.header) return;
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

  void note_counting_row() const {
    if (width_ > 3)
      context_.note(
          first_line_,
          "this row counts up, but is taken as cells; if it names the columns, say header = true");
  }

  void drop_first_row() {
    context_.note(next_row(body_).number,
                  "this row is taken as column numbers; if it is cells, say header = false");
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
  /// Its first 1,000 fields.
  Fields first_column_;
  bool names_are_quoted_ = true;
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
