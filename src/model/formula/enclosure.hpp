// A formula's value to about 30 digits, with a bound on its rounding. It serves where the
// numerators and denominators of a Program grow too long, and is far quicker than fractions.
#pragma once

#include <optional>

#include "model/formula/expression.hpp"

namespace sojourn::model {

/// A number within `radius` of high + low. The radius is NaN if nothing is known.
struct Ball {
  double high = 0;
  double low = 0;
  double radius = 0;

  /// The double that its fraction rounds to, if the ball shows which that is.
  [[nodiscard]] std::optional<double> rounded() const;
  [[nodiscard]] Ball complement() const;
};

class Enclosure {
 public:
  explicit Enclosure(const Node& node);

  [[nodiscard]] Ball at(std::span<const std::int64_t> cell) const;

 private:
  [[nodiscard]] Ball combined(Ball first, std::span<const std::int64_t> cell) const;

  Node::Kind kind_;
  Node::Operator joined_by_;
  std::uint64_t index_;
  Ball number_;
  std::vector<Enclosure> operands_;
};

}  // namespace sojourn::model
