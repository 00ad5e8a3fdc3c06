// Chooses how weighted walkers are steered, and knows what that leaves unexplored.
#pragma once

#include <functional>
#include <memory>

#include "model/goal.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

struct LearnedGuide;

/// What is known of the ways to the goal that walkers might miss.
struct Exploration {
  /// The most weight that one walker could bring by such a way. Nothing if there is none.
  std::optional<ExtFloat> unexplored_weight{};
  /// Why some were not explored, to end the sentence "The estimate may be far too low, as ...".
  std::string cause{};
  /// If all were: the chance that the guide's pass found, by steps. It only ever casts doubt.
  std::function<ExtFloat(std::uint64_t)> expected{};
  /// A bound on the chance of ways that exploring passed over.
  ExtFloat neglected{};
  /// Whether the interval makes room for unexplored weight that is too small to cast doubt.
  bool widens_interval = true;
};

struct Steering {
  std::shared_ptr<WeightedWalk> walk{};
  model::Goal goal;
  Exploration exploration{};
  /// The regions that were visited and updated in learning, even in vain.
  std::uint64_t cost = 0;
  /// Null unless one was learned.
  std::shared_ptr<const LearnedGuide> guide{};
};

struct SteeringOptions {
  bool guided = true;
  /// What learning a guide may cost.
  std::uint64_t most_updates = 0;
  /// Whether a plain box should have a learned guide too, though its steps are slower.
  bool always_learn = false;
};

Steering steer(const model::Model& model, const model::Goal& goal, const SteeringOptions& options,
               const Execution& execution);

/// The walk that steer() gave for this series. Throws InputError if its guide cannot be had again.
Steering steer_as_in(const Series& series, const model::Model& model, const model::Goal& goal,
                     const Execution& execution);

/// While this is held, the model's guides are learned only once.
std::shared_ptr<void> keep_guides(const model::Model& model);

}  // namespace sojourn::simulate
