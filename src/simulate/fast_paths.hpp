// The one place in the simulator that picks fast paths by the kind of model. Each choice depends on
// the model alone, as it is part of every seeded result. Each result refers to the model.
#pragma once

#include "model/question.hpp"
#include "simulate/engine.hpp"
#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {

Engine make_engine(const model::Model& model, const Execution& execution);
/// What that gives for a model whose states are too many to list.
Engine tableless_engine(const model::Model& model, const Execution& execution);

/// A guess at the time for a plain step.
double nanoseconds_per_step(const model::Model& model);

/// Particles under the guide from a lattice's geometry. Nothing if there is none.
std::optional<ParticleSampler> by_geometry(const model::Model& model,
                                           const model::Question& question,
                                           const Execution& execution);
/// Particles that at most avoid the next death.
ParticleSampler without_guide(const model::Model& model, const model::Question& question,
                              const Execution& execution);

/// For an exit without a horizon. Those that it returns as survivors are still alive after
/// `longest_walk` steps. Where the states can be listed, a run of stays is one step.
Engine endless_engine(const model::Model& model, std::uint64_t longest_walk,
                      const Execution& execution);

}  // namespace sojourn::simulate
