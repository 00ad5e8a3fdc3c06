#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sojourn/core/rational.hpp"

namespace sojourn {

namespace model {
class Expression;
}

/// The numbers that names in a formula stand for.
using Parameters = std::map<std::string, Rational, std::less<>>;

/// Exact arithmetic on parameters and on the coordinates x0, x1, ... of a cell, such as
/// "2 * min(x0, servers)". Immutable and cheap to copy.
class Formula {
 public:
  /// Throws InputError, which points to the place in the text.
  explicit Formula(std::string_view text, const Parameters& parameters = {});

  /// The value on a cell. Throws InputError if it has none there.
  [[nodiscard]] Rational at(const std::vector<std::int64_t>& cell) const;

 private:
  friend class model::Expression;
  explicit Formula(std::shared_ptr<const model::Expression> expression)
      : expression_(std::move(expression)) {}

  std::shared_ptr<const model::Expression> expression_;
};

}  // namespace sojourn
