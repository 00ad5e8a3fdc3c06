#pragma once

#include "model/lattice/lattice.hpp"
#include "model/question.hpp"

namespace sojourn::simulate {

/// A linear form of the coordinates, such as x0 + x1, or its remainder, such as x0 % 5.
struct Feature {
  model::Point form{};
  /// 0 for none.
  std::int64_t period = 0;

  [[nodiscard]] std::int64_t at(const model::Point& cell) const {
    const std::int64_t value = model::dot(form, cell);
    return period == 0 ? value : model::Range{0, period - 1}.wrap(value);
  }
  friend bool operator==(const Feature&, const Feature&) = default;
};

/// What alone the chances of a step depend on. Cells on which these agree can be taken as one.
struct Features {
  std::vector<Feature> list{};
  /// The axes that none of them uses.
  std::vector<std::size_t> idle_axes{};
  /// The axes whose sides are passed over as too far away, and a bound on the chance of touching
  /// one.
  std::vector<std::size_t> far_axes{};
  ExtFloat neglected{};
};

/// Nothing if they tell all cells apart. Without `all_sides`, they leave out sides that walkers all
/// but never touch, and absorbing ones that the goal does not name and no formula looks at.
std::optional<Features> find_features(const model::Lattice& rules, const model::Question& question,
                                      bool all_sides);

}  // namespace sojourn::simulate
