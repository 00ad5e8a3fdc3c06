// Maps with one character for each cell: plain text, and the Moving AI Lab's format.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "core/text.hpp"
#include "input/maps/formats.hpp"

namespace sojourn::input {
namespace {

using Legend = decltype(MapOptions::legend);

/// Builds a grid from rows of characters.
class Painter {
 public:
  Painter(Legend defaults, const MapOptions& options, const FileContext& context)
      : context_(context) {
    for (const auto& [character, meaning] : options.legend) defaults[character] = meaning;
    for (const auto& [character, meaning] : defaults) {
      Paint paint{model::first_trap + static_cast<model::CellType>(traps_.size())};
      if (const auto* tile = std::get_if<Tile>(&meaning)) {
        paint = {*tile == Tile::wall ? model::wall_cell : model::free_cell, *tile == Tile::start};
      } else {
        traps_.push_back({std::get<TrapTile>(meaning).name, std::get<TrapTile>(meaning).kill});
      }
      paints_[character] = paint;
      if (character.size() == 1) ascii_.at(static_cast<unsigned char>(character[0])) = paint;
    }
  }

  /// The line without the blanks at its end, unless the legend gives them a meaning.
  [[nodiscard]] std::string_view content(std::string_view line) const {
    while (!line.empty() && is_blank(line.back()) &&
           !ascii_[static_cast<unsigned char>(line.back())]) {
      line.remove_suffix(1);
    }
    return line;
  }

  /// `columns` is the width that a header states; otherwise the first row sets it.
  void add_row(const Line& line, std::optional<std::uint64_t> columns = std::nullopt) {
    std::int64_t column = 0;
    for (std::string_view rest = content(line.text); !rest.empty(); ++column) {
      if (column % 256 == 0) column += add_familiar(rest);
      if (rest.empty()) break;
      const auto first = static_cast<unsigned char>(rest[0]);
      const Paint paint = take_paint(rest, line.number, column);
      if (paint.is_start && grid_.starts.size() < 2) grid_.starts.push_back({grid_.rows, column});
      const model::CellType type = paint.type < model::first_trap ? paint.type : in_use(paint.type);
      grid_.cells.push_back(type);
      if (ascii_[first] && !paint.is_start && type < unfamiliar)
        familiar_[first] = static_cast<std::uint8_t>(type);
    }
    if (grid_.rows == 0) grid_.columns = columns ? static_cast<std::int64_t>(*columns) : column;
    if (column != grid_.columns) {
      context_.fail(line.number,
                    fmt::format("the map is ragged: row {} has {}, but {} {}", grid_.rows,
                                counted(static_cast<std::uint64_t>(column), "cell"),
                                columns ? "the header's width is" : "row 0 has", grid_.columns));
    }
    context_.check_size(line.number, static_cast<std::uint64_t>(++grid_.rows),
                        static_cast<std::uint64_t>(column));
  }

  void reserve(std::size_t cells) {
    grid_.cells.change([&](auto& ids) { ids.reserve(cells); });
  }
  [[nodiscard]] std::uint64_t rows() const { return static_cast<std::uint64_t>(grid_.rows); }

  Map finish() {
    if (grid_.rows == 0) context_.fail(0, "the map has no cells");
    return std::make_shared<const model::Grid>(std::move(grid_));
  }

 private:
  struct Paint {
    model::CellType type = model::free_cell;
    bool is_start = false;
  };

  /// Takes characters off the text, a batch at a time, while all have been met before. Returns how
  /// many.
  std::int64_t add_familiar(std::string_view& rest) {
    std::array<std::uint8_t, 256> types;  // only as many as there are characters are set
    for (std::int64_t added = 0;;) {
      const std::size_t count = std::min(rest.size(), types.size());
      unsigned seen = 0;
      for (std::size_t i = 0; i < count; ++i)
        seen |= types[i] = familiar_[static_cast<unsigned char>(rest[i])];
      if (count == 0 || seen >= unfamiliar) return added;
      grid_.cells.append(std::span(types).first(count));
      rest.remove_prefix(count);
      added += static_cast<std::int64_t>(count);
    }
  }

  Paint take_paint(std::string_view& rest, std::size_t line, std::int64_t column) const {
    if (const auto& paint = ascii_[static_cast<unsigned char>(rest[0])]) {
      rest.remove_prefix(1);
      return *paint;
    }
    const std::string_view character = rest.substr(0, std::max<std::size_t>(1, utf8_length(rest)));
    rest.remove_prefix(character.size());
    if (const auto found = paints_.find(character); found != paints_.end()) return found->second;
    std::vector<std::string> known;
    known.reserve(paints_.size());
    for (const auto& entry : paints_) known.push_back(quote(entry.first));
    context_.fail(
        line,
        fmt::format("{} in column {} is not in the legend, which has {}; add it, as "
                    "in legend = {{ {} = \"wall\" }}",
                    quote(character), column, abridge(join(known, " "), 200), quote(character)));
  }

  /// The grid lists only the traps that it holds, in order of appearance.
  model::CellType in_use(model::CellType trap) {
    numbers_.resize(traps_.size());
    model::CellType& number = numbers_[trap - model::first_trap];
    if (number == 0) {
      number = model::first_trap + static_cast<model::CellType>(grid_.traps.size());
      grid_.traps.push_back(traps_[trap - model::first_trap]);
    }
    return number;
  }

  const FileContext& context_;
  std::map<std::string, Paint, std::less<>> paints_;
  std::array<std::optional<Paint>, 256> ascii_{};
  static constexpr std::uint8_t unfamiliar = 128;
  std::vector<std::uint8_t> familiar_ = std::vector<std::uint8_t>(256, unfamiliar);
  std::vector<model::TrapKind> traps_;
  std::vector<model::CellType> numbers_;
  model::Grid grid_;
};

Painter plain_painter(const MapOptions& options, const FileContext& context) {
  return {{{".", Tile::free}, {"#", Tile::wall}, {"S", Tile::start}, {"X", TrapTile{}}},
          options,
          context};
}

/// Paints every line but the empty ones before the first row and after the last.
void paint_lines(Lines lines, Painter& painter, std::optional<std::uint64_t> columns) {
  painter.reserve(std::min<std::size_t>(lines.rest().size(), limits::map_cells));
  std::optional<Line> gap;
  while (!lines.done()) {
    const Line line = lines.next();
    if (!painter.content(line.text).empty()) {
      painter.add_row(gap.value_or(line), columns);
    } else if (painter.rows() > 0 && !gap) {
      gap = line;
    }
  }
}

}  // namespace

Map parse_text_rows(std::span<const Line> rows, const MapOptions& options,
                    const FileContext& context) {
  Painter painter = plain_painter(options, context);
  for (const Line& row : rows) painter.add_row(row);
  return painter.finish();
}

Map parse_text_map(std::string_view text, const MapOptions& options, const FileContext& context) {
  Painter painter = plain_painter(options, context);
  paint_lines(Lines(text, context.first_line), painter, std::nullopt);
  return painter.finish();
}

bool is_moving_ai(std::string_view text) {
  std::string_view line = Lines(trim(text), 1).peek().text;
  const std::string word = lower(take_word(line).substr(0, 8));
  return (word == "type" || word == "height" || word == "width") && !take_word(line).empty();
}

Map parse_moving_ai(std::string_view text, const MapOptions& options, const FileContext& context) {
  Lines lines(text, context.first_line);
  std::uint64_t height = 0;
  std::uint64_t width = 0;
  Line line;
  for (std::string word; word != "map";) {
    if (lines.done()) context.fail(line.number, "the header does not end with the line \"map\"");
    line = lines.next();
    word = lower(take_word(line.text));
    if (word == "height" || word == "width") {
      (word == "height" ? height : width) =
          parse_extent(trim(line.text), word, line.number, context);
    } else if (!word.empty() && word != "type" && word != "map") {
      context.fail(line.number,
                   fmt::format("expected type, height, width or map, but found {}", quote(word)));
    }
  }
  if (height == 0 || width == 0) context.fail(line.number, "the header lacks its height or width");
  context.check_size(line.number, height, width);

  Legend legend;
  for (const char c : std::string_view(".GS")) legend[{c}] = Tile::free;
  for (const char c : std::string_view("@OTW")) legend[{c}] = Tile::wall;
  Painter painter(legend, options, context);
  paint_lines(lines, painter, width);
  if (painter.rows() != height) {
    context.fail(line.number + std::min(painter.rows(), height) + 1,
                 fmt::format("the map has {}, but the header's height is {}",
                             counted(painter.rows(), "row"), height));
  }
  return painter.finish();
}

}  // namespace sojourn::input
