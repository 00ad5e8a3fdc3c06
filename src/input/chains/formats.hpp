// The files of a chain. Each reader throws InputError with the file and the line.
#pragma once

#include <map>

#include "input/files.hpp"
#include "model/chain/edge_table_builder.hpp"

namespace sojourn::input {

/// What a config, or a caller of the library, says about a chain's file.
struct ChainKeys : ChainLayout {
  /// Whether it was given as `matrix`, and not as `edges`.
  bool is_matrix = false;
  std::optional<Orientation> orientation{};
  std::optional<std::string> remainder{};
  /// The states that the start and the exits name.
  std::vector<std::string> named{};
  /// Whether the start is known to be among those.
  bool names_start = false;

  /// `usual` is what the numbers mean unless a key says. Throws an error that names a key if they
  /// contradict each other.
  [[nodiscard]] model::EdgeRules rules(EdgeValues usual) const;
};

/// For each label, the numbers of its states.
using Labels = std::map<std::string, std::vector<std::uint32_t>>;

/// It tells the format from the content.
Edges parse_chain(LineSource& lines, const ChainKeys& keys, const FileContext& context);
Labels parse_labels(LineSource& lines, const model::StateNames& states, const FileContext& context);

}  // namespace sojourn::input
