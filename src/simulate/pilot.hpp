// Trial runs that choose a method and size its population. They have random streams of their own,
// and nothing from them enters the estimate.
#pragma once

#include <memory>
#include <string>

#include "simulate/batches/executor.hpp"
#include "simulate/steering.hpp"
#include "sojourn/simulate/survival.hpp"

namespace sojourn::simulate {

struct Choice {
  Method method = Method::plain;
  /// Null for plain sampling.
  std::shared_ptr<const Steering> steering{};
  /// For splitting: a replicate's relative variance times its population; 0 if not measured.
  double variance = 0;
  std::string reason{};
  std::uint64_t pilot_steps = 0;
};

/// The method that the options name, with a pilot only where something is left to choose. The pilot
/// takes at most a quarter of what learning a guide leaves of the budget, and that at most three
/// quarters. Nothing if the executor lacks some of its sums.
/// `max_steps` is as the user gave it, where the options may have a default.
std::optional<Choice> choose(const Walk& walk, const SimulationOptions& options,
                             std::optional<std::uint64_t> max_steps, const Executor& executor);

}  // namespace sojourn::simulate
