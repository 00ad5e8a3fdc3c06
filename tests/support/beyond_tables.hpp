// Seeded random models that no table holds, whose rare chances are known by independence or by
// lumping.
#pragma once

#include <cstdint>
#include <string>

#include "input/config.hpp"

namespace sojourn::test {

/// What a whole config asks.
input::Question question_from(const std::string& text);

/// A number that scripts/hiding-walks sets.
std::uint64_t from_environment(const char* name, std::uint64_t otherwise);

struct VastModel {
  std::string family;
  /// A whole config, perhaps with a [question].
  std::string config;
  double truth;
};

/// Consecutive seeds take the families in turn.
VastModel vast_model(std::uint64_t seed);

/// The survival of a declining population, among unlike patches.
VastModel ring_of_patches(int count, double time);
inline constexpr std::uint64_t vast_families = 12;

}  // namespace sojourn::test
