#include "input/file_context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::input {

FileContext FileContext::from(const ReadOptions& options, const std::filesystem::path& file) {
  const auto companion = [file](const std::string& name) {
    std::error_code error;
    const std::filesystem::path path = file.parent_path() / name;
    return is_regular_file(path, error) ? std::optional(path) : std::nullopt;
  };
  return {.memory_limit = sojourn::memory_limit({}),
          .notify = options.notify,
          .name = printable(file.string()),
          .csv = options.csv,
          .file_name = file.filename(),
          .companion = companion};
}

std::string FileContext::at(std::size_t line, std::string_view cause) const {
  return line == 0 ? fmt::format("{}: {}", name, cause)
                   : fmt::format("{}:{}: {}", name, line, cause);
}

void FileContext::fail(std::size_t line, std::string_view cause) const {
  throw InputError(at(line, cause));
}

void FileContext::note(std::size_t line, std::string_view remark) const {
  if (notify) notify(at(line, remark));
}

void FileContext::check_size(std::size_t line, std::uint64_t rows, std::uint64_t columns) const {
  if (rows == 0 || columns == 0) fail(line, "the map has no cells");
  if (rows > limits::map_cells / columns) {
    throw LimitError(at(line, fmt::format("{} rows of {} columns are past the limit of 2^28 cells "
                                          "for a map",
                                          with_commas(rows), with_commas(columns))));
  }
  if (rows * columns <= memory_limit) return;
  require_memory(static_cast<double>(rows * columns), {.memory_limit = memory_limit},
                 at(line, "the map"), "use a smaller one");
}

std::string_view take_word(std::string_view& text) {
  const auto* start = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* end = std::find_if(start, text.end(), is_blank);
  const std::string_view word(start, end);
  text = std::string_view(end, text.end());
  return word;
}

}  // namespace sojourn::input
