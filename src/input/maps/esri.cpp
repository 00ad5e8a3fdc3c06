// ESRI ASCII grids: a header of keywords, then the values from the top row down.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/text.hpp"
#include "input/csv_reader.hpp"
#include "input/maps/number_grid.hpp"

namespace sojourn::input {
namespace {

const std::vector<std::string>& keywords() {
  // dx and dy are GDAL's replacement for cellsize where cells are not square.
  static const std::vector<std::string> words{"ncols",     "nrows",       "xllcorner", "yllcorner",
                                              "xllcenter", "yllcenter",   "cellsize",  "dx",
                                              "dy",        "nodata_value"};
  return words;
}

bool is_keyword(const std::string& word) {
  return std::ranges::find(keywords(), word) != keywords().end();
}

struct Header {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  double no_data = NumberGrid::usual_no_data;
  /// The other keywords' values, where they are numbers.
  std::map<std::string, double> numbers;

  [[nodiscard]] std::optional<model::Georeference> place() const {
    const auto first_of = [&](const std::string& one, const std::string& other) {
      return numbers.contains(one)     ? numbers.at(one)
             : numbers.contains(other) ? numbers.at(other)
                                       : std::nan("");
    };
    const double width = first_of("dx", "cellsize");
    const double height = first_of("dy", "cellsize");
    const double left =
        first_of("xllcorner", "xllcenter") - (numbers.contains("xllcorner") ? 0 : width / 2);
    const double bottom =
        first_of("yllcorner", "yllcenter") - (numbers.contains("yllcorner") ? 0 : height / 2);
    if (!std::isfinite(left + bottom + width + height)) return std::nullopt;
    return model::Georeference{
        {left, bottom + static_cast<double>(rows) * height}, {width, 0}, {0, -height}};
  }
};

Header read_header(Lines& lines, const FileContext& context) {
  Header header;
  std::set<std::string> seen;
  Line line;
  for (; !lines.done(); lines.next()) {
    line = lines.peek();
    const std::string_view first = take_word(line.text);
    if (first.empty()) continue;
    if (parse_entry(first)) break;
    const std::string word = lower(first);
    const std::string_view value = trim(line.text);
    if (!is_keyword(word)) {
      context.fail(line.number, fmt::format("{} is neither a number nor a keyword. {}",
                                            quote(first), suggest(word, keywords())));
    }
    if (!seen.insert(word).second) context.fail(line.number, word + " is given twice");
    if (word == "ncols") header.columns = parse_extent(value, word, line.number, context);
    if (word == "nrows") header.rows = parse_extent(value, word, line.number, context);
    const auto mark = parse_entry(value);
    if (mark) header.numbers[word] = *mark;
    if (word != "nodata_value") continue;
    if (!mark) context.fail(line.number, fmt::format("{} is not a number", quote(value)));
    header.no_data = *mark;
  }
  if (header.rows == 0 || header.columns == 0) {
    context.fail(line.number, "the header lacks ncols or nrows");
  }
  context.check_size(line.number, header.rows, header.columns);
  return header;
}

}  // namespace

bool is_esri(std::string_view text) {
  const std::string word = lower(take_word(text).substr(0, 16));
  return word.size() > 2 && is_keyword(word);
}

void parse_esri(std::string_view text, NumberGrid& grid, const FileContext& context) {
  Lines lines(text, context.first_line);
  const Header header = read_header(lines, context);
  const std::uint64_t cells = header.rows * header.columns;
  std::optional<model::Georeference> place = header.place();
  if (place) place->well_known_text = context.well_known_text;
  grid.begin(
      {static_cast<std::int64_t>(header.rows), static_cast<std::int64_t>(header.columns), place},
      header.no_data);
  std::uint64_t filled_lines = 0;
  std::size_t last_line = 0;
  std::optional<std::pair<std::size_t, std::uint64_t>> odd;  // the first line that is not one row
  while (!lines.done() && grid.size() <= cells) {
    Line line = lines.next();
    std::uint64_t count = 0;
    for (std::string_view word; !(word = take_word(line.text)).empty(); ++count) {
      if (grid.size() <= cells) grid.add(word, line.number);
    }
    if (count == 0) continue;
    ++filled_lines;
    last_line = line.number;
    if (count != header.columns && !odd) odd = {line.number, count};
  }
  // The format lets rows run on over lines, but a line for each row means one row on each line.
  if (odd && (grid.size() != cells || filled_lines == header.rows)) {
    context.fail(odd->first, fmt::format("the grid is ragged: this line has {}, but ncols is {}",
                                         counted(odd->second, "value"), header.columns));
  }
  if (grid.size() != cells) {
    context.fail(last_line,
                 fmt::format("nrows is {}, but the grid has {}", header.rows,
                             grid.size() > cells ? "more" : counted(filled_lines, "row")));
  }
}

}  // namespace sojourn::input
