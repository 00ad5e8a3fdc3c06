#include "input/chains/formats.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "input/chains/reader.hpp"
#include "input/csv_reader.hpp"
#include "input/files.hpp"
#include "sojourn/core/error.hpp"
#include "sojourn/io/read.hpp"

namespace sojourn::input {
namespace {

using Choose = std::function<std::unique_ptr<EdgeReader>(std::span<const Line> sample)>;

std::vector<Line> first_lines(std::string_view text, std::size_t first_number) {
  constexpr std::size_t enough = 200;
  std::vector<Line> sample;
  for (Lines lines(text, first_number); !lines.done() && sample.size() < enough;) {
    if (const Line line = lines.next(); !trim(line.text).empty()) sample.push_back(line);
  }
  return sample;
}

std::unique_ptr<EdgeReader> read_lines(const TextSource& text, const Choose& choose,
                                       const FileContext& context) {
  std::unique_ptr<EdgeReader> reader;
  std::size_t number = 1;
  RowJoiner rows;
  // The builder's limits know nothing of the file.
  const auto locating = [&](const std::function<void()>& action) {
    try {
      action();
    } catch (const LimitError& error) {
      if (std::string_view(error.what()).starts_with(context.name + ":")) throw;
      throw LimitError(context.at(number - 1, error.what()));
    }
  };
  text([&](std::string_view piece) {
    if (!reader) {
      if (piece.find('\0') != std::string_view::npos)
        context.fail(0, "this is not text; save it as CSV, which may be gzipped");
      if (const std::vector<Line> sample = first_lines(piece, number); !sample.empty())
        reader = choose(sample);
    }
    locating([&] {
      rows.take(piece, number, [&](Line line) {
        if (!trim(line.text).empty()) reader->read(line);
      });
    });
  });
  if (!reader) context.fail(0, "the file is empty");
  rows.finish(context);
  locating([&] { reader->finish(); });
  return reader;
}

}  // namespace

Edges parse_edges(const TextSource& text, Orientation orientation, const FileContext& context) {
  const auto choose = [&](std::span<const Line> sample) {
    if (is_matrix_market(sample)) return matrix_market_reader(context);
    // Only a header in words is a sure sign: an edge list may begin with two numbers too.
    const std::string first = lower(trim(sample.front().text));
    if (first.starts_with("# transitions (") ||
        (first.find_first_not_of("cdmpta") == std::string::npos && is_tra(sample)))
      return tra_reader(context);
    return edge_list_reader(sample, context);
  };
  return read_lines(text, choose, context)->builder().finish_list(orientation);
}

Edges parse_matrix(const TextSource& text, const std::optional<std::string>& remainder,
                   const FileContext& context) {
  const auto choose = [&](std::span<const Line> sample) {
    return is_matrix_market(sample) ? matrix_market_reader(context)
           : is_tra(sample)         ? tra_reader(context)
                                    : csv_matrix_reader(sample, context);
  };
  const std::unique_ptr<EdgeReader> reader = read_lines(text, choose, context);
  return reader->builder().finish_matrix(remainder,
                                         [&](std::uint32_t row, const std::string& cause) {
                                           context.fail(reader->line_of(row), cause);
                                         });
}

TextSource open_text(const std::filesystem::path& file, FileContext& context) {
  context.name = printable(file.string());
  return [file](const auto& take) { stream_text(file, take); };
}

}  // namespace sojourn::input

namespace sojourn {

Edges read_edges(const std::filesystem::path& file, Orientation orientation,
                 const ReadOptions& reading) {
  auto context = input::FileContext::from(reading);
  return input::parse_edges(input::open_text(file, context), orientation, context);
}

Edges read_matrix(const std::filesystem::path& file, const std::optional<std::string>& remainder,
                  const ReadOptions& reading) {
  auto context = input::FileContext::from(reading);
  return input::parse_matrix(input::open_text(file, context), remainder, context);
}

}  // namespace sojourn
