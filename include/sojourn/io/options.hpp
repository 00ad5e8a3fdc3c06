#pragma once

#include <functional>
#include <optional>
#include <string>

namespace sojourn {

/// Hears what was dropped, flattened or guessed, one sentence at a time.
using Notify = std::function<void(const std::string&)>;

enum class DecimalMark : char { point = '.', comma = ',' };

/// What delimited text may leave in doubt. What is not given is told from the content, with a note.
struct CsvLayout {
  /// Whether the first row names the columns.
  std::optional<bool> header{};
  /// Whether the first column names the rows.
  std::optional<bool> row_names{};
  /// The other mark may then separate thousands.
  std::optional<DecimalMark> decimal{};

  friend bool operator==(const CsvLayout&, const CsvLayout&) = default;
};

struct ReadOptions {
  CsvLayout csv{};
  Notify notify{};
};

}  // namespace sojourn
