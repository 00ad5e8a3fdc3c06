// Netpbm's grey maps, plain (P2) and raw (P5).

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "input/maps/pixel_rule.hpp"

namespace sojourn::input {
namespace {

/// Words between blanks and comments, which run from # to the end of the line.
class Words {
 public:
  explicit Words(std::string_view bytes) : rest_(bytes) {}

  std::string_view next() {
    while (!rest_.empty() && (is_blank(rest_[0]) || rest_[0] == '#')) {
      if (rest_[0] == '#') skip_comment();
      skip_blank();
    }
    const auto* end =
        std::find_if(rest_.begin(), rest_.end(), [](char c) { return is_blank(c) || c == '#'; });
    const std::string_view word(rest_.begin(), end);
    rest_.remove_prefix(word.size());
    return word;
  }

  /// What follows the header: exactly one blank ends it, since the next byte may be a pixel.
  std::string_view raster(std::uint64_t size) {
    if (rest_.starts_with('#')) skip_comment();
    // Unless the size shows that the header was written with Windows line ends.
    if (rest_.starts_with("\r\n") && rest_.size() >= size + 2) skip_blank();
    skip_blank();
    return rest_;
  }

  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  void skip_comment() { rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size())); }
  void skip_blank() {
    if (rest_.empty()) return;
    line_ += rest_[0] == '\n' ? 1U : 0U;
    rest_.remove_prefix(1);
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

}  // namespace

model::Grid parse_pgm(std::string_view bytes, PixelRule& rule, const FileContext& context) {
  Words words(bytes);
  const bool raw = words.next() == "P5";
  const auto header_number = [&](std::string_view what) {
    const std::string_view word = words.next();
    return parse_extent(word, what, words.line(), context);
  };
  const std::uint64_t columns = header_number("the width");
  const std::uint64_t rows = header_number("the height");
  context.check_size(words.line(), rows, columns);
  const std::uint64_t white = header_number("the maximum grey");
  if (white > 65535) {
    context.fail(words.line(), fmt::format("the maximum grey is {}; PGM allows 65535", white));
  }

  const std::uint64_t cells = rows * columns;
  const std::size_t width = white > 255 ? 2 : 1;
  const std::string_view raster = raw ? words.raster(cells * width) : "";
  const auto cut_short = [&](std::size_t line, std::uint64_t found) {
    context.fail(line, fmt::format("the image is cut short: it has {} of its {} x {} pixels",
                                   with_commas(found), columns, rows));
  };
  if (raw && raster.size() < cells * width) cut_short(0, raster.size() / width);

  model::Grid grid;
  grid.rows = static_cast<std::int64_t>(rows);
  grid.columns = static_cast<std::int64_t>(columns);
  for (std::uint64_t i = 0; i < cells; ++i) {
    std::uint64_t grey = 0;
    if (raw) {
      for (const char c : raster.substr(i * width, width)) {
        grey = grey << 8U | static_cast<unsigned char>(c);
      }
    } else {
      const std::string_view word = words.next();
      if (word.empty()) cut_short(words.line(), i);
      const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), grey);
      if (error != std::errc{} || end != word.data() + word.size()) {
        context.fail(words.line(),
                     fmt::format("{} is not a grey from 0 to {}", quote(word), white));
      }
    }
    if (grey > white) {
      context.fail(raw ? 0 : words.line(),
                   fmt::format("the pixel at [{}, {}] is {}, above the maximum grey of {}",
                               i / columns, i % columns, grey, white));
    }
    grid.cells.push_back(rule({static_cast<double>(grey) / static_cast<double>(white)}));
  }
  // A raw file may hold further images; a plain one may not.
  const std::string_view more = raw ? trim(raster.substr(cells * width)) : words.next();
  if (!more.empty() && !(raw && more.starts_with('P'))) {
    context.fail(raw ? 0 : words.line(),
                 fmt::format("there are more pixels than the header's {} x {}", columns, rows));
  }
  return grid;
}

}  // namespace sojourn::input
