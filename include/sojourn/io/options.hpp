#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sojourn/model/chain.hpp"

namespace sojourn {

/// Hears facts that cannot change an answer, one sentence at a time.
using Notify = std::function<void(const std::string&)>;

enum class DecimalMark : char { point = '.', comma = ',' };

/// What delimited text may leave in doubt. What is not given must be clear from the content.
struct CsvLayout {
  /// Whether the first row names the columns.
  std::optional<bool> header{};
  /// Whether the first column names the rows.
  std::optional<bool> row_names{};
  /// The other mark may then separate thousands.
  std::optional<DecimalMark> decimal{};

  friend bool operator==(const CsvLayout&, const CsvLayout&) = default;
};

/// What a chain's table may leave in doubt. The fields follow the config's [chain] table.
struct ChainLayout {
  std::optional<EdgeValues> values{};
  std::optional<FromLines> from{};
  /// Whether a state stays with the chance that its other entries leave over.
  bool diagonal_is_rest = false;
  /// A heading, a column's number from 1, or "none".
  std::optional<std::string> weight_column{};
  /// The number of the first state of a matrix without names: 0 or 1.
  std::optional<unsigned> count_from{};
  /// Whether names that look like misspellings of each other are meant as different states.
  bool distinct_names = false;
};

struct ReadOptions {
  CsvLayout csv{};
  Notify notify{};
  ChainLayout chain{};
};

}  // namespace sojourn
