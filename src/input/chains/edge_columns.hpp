#pragma once

#include "input/chains/formats.hpp"
#include "input/table/table.hpp"
#include "sojourn/io/read.hpp"

namespace sojourn::input {

/// What each column of a table of edges is.
struct EdgeLayout : EdgeColumns {
  /// Throws InputError unless it can account for every column.
  EdgeLayout(const Table& table, const ChainKeys& keys, const FileContext& context);

  /// What is known of such tables.
  static TableKind kind(const ChainKeys& keys);

  /// Where NetworkX has written an edge's attributes, as in {'weight': 2}.
  std::optional<std::size_t> attributes;
  /// Whether the file says, as KONECT's do, where its weights are, and that an edge without one
  /// has 1.
  bool weight_is_optional = false;
  /// No row has more.
  std::size_t count = 2;
  /// The name of the weights, if they have one.
  std::string heading;
  /// What the file says of all its edges.
  Orientation orientation = Orientation::directed;

 private:
  /// Takes them out of the columns that are left.
  void find_ends(const Texts& header, std::vector<std::size_t>& rest, const Table& table,
                 const FileContext& context);
};

/// Whether they are headings, among which are from and to by some name.
bool names_both_ends(const Texts& header);

/// Whether a heading can only be that of weights, chances or rates.
bool names_weights(std::string_view heading);

/// What numbers under this heading mean, unless a key says.
EdgeValues values_under(std::string_view heading, const ChainKeys& keys, const FileContext& context,
                        std::size_t line);

}  // namespace sojourn::input
