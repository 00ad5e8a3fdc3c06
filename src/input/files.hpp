// Reading files as bytes and as text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/file_context.hpp"

namespace sojourn::input {

/// The bytes of a file or a pipe; "-" is standard input, and gzip is unpacked. Throws InputError if
/// it cannot be read, and LimitError, which mentions `limit_name`, if it has more than `limit`
/// bytes.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit,
                      std::string_view limit_name);

/// Text as UTF-8 with \n line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252. Throws InputError,
/// with `name` and the line, if it departs from its encoding.
std::string decode_text(std::string bytes, std::string_view name, std::size_t first_line = 1);

/// The lines of a text, one after another.
class LineSource {
 public:
  /// A file, which is held whole only if it is in UTF-16 or UTF-32.
  explicit LineSource(const std::filesystem::path& file);
  /// Decoded text, which must outlive this.
  static LineSource of(std::string_view text) { return LineSource(Lines(text, 1)); }

  /// False after the last. The line stays valid until the next call.
  bool next(Line& line) {
    if (lines_.done() && !refill()) return false;
    line = lines_.next();
    return true;
  }
  /// The first lines that are not blank, up to a few hundred. It is for use before next().
  std::span<const Line> first_lines();

 private:
  explicit LineSource(Lines lines) : lines_(lines) {}
  bool refill();

  /// Gives more whole lines, from the one with this number on; none at the end.
  std::function<std::string(std::size_t)> read_;
  std::unique_ptr<std::string> piece_ = std::make_unique<std::string>();
  Lines lines_{"", 1};
  std::vector<Line> first_;
};

}  // namespace sojourn::input
