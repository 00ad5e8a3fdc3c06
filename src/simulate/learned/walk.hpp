#pragma once

#include "simulate/learned/guide.hpp"
#include "simulate/paths.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

/// Walkers that take the model's own transitions, drawn in proportion to their chance times the
/// guide's value at their targets. It refers to the model.
std::shared_ptr<WeightedWalk> learned_walk(const model::Model& model, const model::Goal& goal,
                                           std::shared_ptr<const LearnedGuide> guide);

struct PathCount {
  std::size_t paths = 0;
  std::uint64_t most_steps = 0;
};

/// The paths of such walkers, for a picture. Those that die in the wrong way are left out.
std::vector<Path> guided_paths(const model::Model& model, const model::Goal& goal,
                               const LearnedGuide& guide, PathCount count, Xoshiro& random);

}  // namespace sojourn::simulate
