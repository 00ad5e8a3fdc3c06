// Plain sampling that takes many steps at once where nothing is near. sizes.hpp has the method.
#pragma once

#include <optional>
#include <string>

#include "model/question.hpp"
#include "simulate/engine.hpp"

namespace sojourn::simulate {

/// A walker's law is within this of the true one, in total variation.
inline constexpr double leap_distance = 0x1p-50;

/// What keeps walkers of this model from leaping, if anything does.
std::optional<std::string> why_no_leaps(const model::Model& model);

/// It refers to the model. `caution` is that of LeapSizes.
Engine leap_engine(const model::Model& model, const Execution& execution, double caution = 1);

/// A few walkers, on streams of their own.
struct LeapTrial {
  std::uint64_t walkers = 0;
  /// Those that met the goal.
  std::uint64_t successes = 0;
  /// The single steps that would have cost as much.
  std::uint64_t work = 0;
  /// How many times as fast as plain sampling they were, by fixed figures for the costs.
  double gain = 0;
};

/// It goes on until 30 meet the goal, for about a second at most, and within `most_work`.
LeapTrial try_leaps(const model::Model& model, const model::Question& question, std::uint64_t seed,
                    std::uint64_t most_work, const Execution& execution);

}  // namespace sojourn::simulate
