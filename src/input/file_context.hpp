// What every reader of data files needs: lines, and a way to report on them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "sojourn/io/options.hpp"

namespace sojourn::input {

struct FileContext {
  std::uint64_t memory_limit = 0;
  Notify notify{};
  /// Where to find a file by the name that was typed, in place of its usual path; empty if it is
  /// gone.
  std::function<std::filesystem::path(const std::string&)> locate{};
  std::string name{};
  std::size_t first_line = 1;
  CsvLayout csv{};
  /// The file's own name, and where to find another that lies beside it, if there is one.
  std::string file_name{};
  std::function<std::optional<std::filesystem::path>(const std::string&)> companion{};

  /// For a caller of the library.
  static FileContext from(const ReadOptions& options, const std::filesystem::path& file = {});

  /// "name:line: cause", or without the line if that is 0.
  [[nodiscard]] std::string at(std::size_t line, std::string_view cause) const;
  [[noreturn]] void fail(std::size_t line, std::string_view cause) const;
  /// Whether the file is a copy in a results folder. It was accepted when the work began, perhaps
  /// by another release, and the model's hash shows whether it is read as it was then.
  [[nodiscard]] bool is_stored() const { return locate != nullptr; }
  /// Fails because the file has two plausible readings, unless it is stored.
  void doubt(std::size_t line, std::string_view cause) const {
    if (!is_stored()) fail(line, cause);
  }
  /// For a fact that cannot change the answer.
  void note(std::size_t line, std::string_view remark) const;
  /// Refuses a map's size if it is empty, past the limit or too large for memory.
  void check_size(std::size_t line, std::uint64_t rows, std::uint64_t columns) const;
};

struct Line {
  std::string_view text;
  std::size_t number = 0;
};

/// Takes a text apart line by line.
class Lines {
 public:
  Lines(std::string_view text, std::size_t first_number) : rest_(text), number_(first_number) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] Line peek() const { return {rest_.substr(0, rest_.find('\n')), number_}; }
  Line next() {
    const Line line = peek();
    rest_.remove_prefix(std::min(rest_.size(), line.text.size() + 1));
    ++number_;
    return line;
  }

 private:
  std::string_view rest_;
  std::size_t number_;
};

/// Takes the first word off the text; empty if there is none.
std::string_view take_word(std::string_view& text);
}  // namespace sojourn::input
