// Chooses how weighted walkers are steered, and knows what that leaves unexplored.
#pragma once

#include <memory>

#include "model/question.hpp"
#include "simulate/plan.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

struct LearnedGuide;

struct Steering {
  ParticleSampler particles{};
  /// Without its `expected`.
  Exploration exploration{};
  /// Null unless one was learned.
  std::shared_ptr<const LearnedGuide> guide{};
  /// Whether the pass that learned it took in every way to the goal.
  bool knows_the_chance = false;
  /// The regions that were visited and updated in learning, even in vain.
  std::uint64_t cost = 0;
};

struct SteeringOptions {
  bool guided = true;
  /// What learning a guide may cost. Nothing if none is to be tried.
  std::optional<std::uint64_t> most_updates{};
  /// Whether a plain box should have a learned guide too, though the one from geometry is good.
  bool always_learn = false;
};

Steering steer(const model::Model& model, const model::Question& question,
               const SteeringOptions& options, const Execution& execution);

/// The particles that steer() gave for this series. Throws InputError if its guide cannot be had
/// again.
ParticleSampler particles_of(const Series& series, const model::Model& model,
                             const model::Question& question, const Execution& execution);

/// While this is held, the model's guides are made only once.
std::shared_ptr<void> keep_guides(const model::Model& model);

}  // namespace sojourn::simulate
