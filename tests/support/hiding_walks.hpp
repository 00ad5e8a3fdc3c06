// Seeded random models in which nearly all of a rare chance lies where walkers seldom go.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sojourn/core/probability.hpp"

namespace sojourn::test {

struct HidingWalk {
  std::string family;
  /// A whole config, perhaps with a [question].
  std::string config;
  /// If no table holds the model: a small one with the same answer.
  std::string reduced{};
  /// If there is no such model either.
  std::optional<Probability> truth{};
};

/// Consecutive seeds take the families in turn.
HidingWalk hiding_walk(std::uint64_t seed);
inline constexpr std::uint64_t hiding_families = 29;

}  // namespace sojourn::test
