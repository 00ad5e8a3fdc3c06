// What the readers of a chain's files share.
#pragma once

#include "input/chains/formats.hpp"
#include "input/table/fields.hpp"

namespace sojourn::input {

/// A file on its way to becoming a chain.
class ChainFile {
 public:
  using Shape = model::EdgeTableBuilder::Shape;

  ChainFile(Shape shape, const ChainKeys& given, const FileContext& file)
      : keys(given), context(file), builder(shape, file.memory_limit) {}

  /// A decimal or a fraction in plain spelling, read exactly.
  model::Weight weight(std::string_view number, std::size_t line);
  /// Adds an entry of a matrix.
  void add_entry(std::uint32_t row, std::uint32_t column, std::string_view number,
                 std::size_t line);
  /// Adds an edge, and its way back if the file calls it undirected and no key says otherwise.
  void add_edge(std::uint32_t from, std::uint32_t to, model::Weight weight, Orientation declared);
  /// A whole number from `least` to `most`.
  [[nodiscard]] std::uint64_t index(std::string_view word, std::string_view what,
                                    std::uint64_t least, std::uint64_t most,
                                    std::size_t line) const;
  /// Numbers so many states without names.
  void number_states(std::uint64_t count, std::size_t line);
  /// Refuses a file whose header states another number of entries than it has.
  void check_count(std::uint64_t stated, std::uint64_t found, std::size_t header_line) const;
  Edges finish(const model::EdgeRules& rules);

  const ChainKeys& keys;
  const FileContext& context;
  model::EdgeTableBuilder builder;
};

inline constexpr std::uint64_t any_count = ~std::uint64_t{0};

/// The words between the blanks of a line.
Fields words_of(std::string_view line);

// `first` is the file's first lines that are not blank.
bool is_tra(std::span<const Line> first, bool is_matrix);
bool is_pajek(std::span<const Line> first);
bool is_adjacency_list(std::span<const Line> first);

Edges read_edge_list(LineSource& lines, const ChainKeys& keys, const FileContext& context);
Edges read_csv_matrix(LineSource& lines, const ChainKeys& keys, const FileContext& context);
Edges read_matrix_market(LineSource& lines, const ChainKeys& keys, const FileContext& context);
Edges read_tra(LineSource& lines, const ChainKeys& keys, const FileContext& context);
Edges read_pajek(LineSource& lines, const ChainKeys& keys, const FileContext& context);
Edges read_adjacency_list(LineSource& lines, const ChainKeys& keys, const FileContext& context);

}  // namespace sojourn::input
