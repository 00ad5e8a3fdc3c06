#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/geometry.hpp"
#include "sojourn/model/question.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::simulate {

struct Path {
  /// The cells on which the walker stood, from the start on.
  std::vector<model::Point> cells;
  /// The step that killed it, or 0 if it was alive when the path ends.
  std::uint64_t lifetime = 0;
  /// If it died, how.
  std::uint32_t exit = 0;
  /// Whether it was helped to meet a rare goal. It shows a way that is possible, and is no sample.
  bool steered = false;
};

struct PathOptions {
  std::uint64_t seed = 0;
  std::uint64_t count = 0;
  /// The goal, if it is not survival.
  std::optional<ExitQuestion> exit{};
};

/// A few walkers' paths, for a picture. They share no random numbers with an estimate. If the goal
/// is rare, steered paths that meet it follow.
std::vector<Path> sample_paths(const Walk& walk, const PathOptions& options);

}  // namespace sojourn::simulate
