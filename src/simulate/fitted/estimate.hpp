// The estimate under a fitted guide, which is frozen, from fresh walkers.
#pragma once

#include "simulate/fitted/fit.hpp"
#include "simulate/sampler.hpp"
#include "simulate/weighted/assessment.hpp"

namespace sojourn::simulate {

/// Null if no guide can be fitted for it. It refers to the walk.
std::shared_ptr<const Goal> goal_of(const Walk& walk, const SimulationOptions& options);

/// Throws an error that names the field unless a guide can be fitted as the options ask.
void check_fitting(const Walk& walk, const SimulationOptions& options);

/// `options` have the budget that is left after the fit.
Plan fitted_plan(const Walk& walk, const SimulationOptions& options, const Fit& fit,
                 const Execution& execution);

/// A value is the mean over the looks of the sum over the alternatives. It refers to the walk.
DrawBatch fitted_batches(const Job& job, const FittedGuide& guide, Kernel kernel);

/// Adds what the parts of the values show to an assessment of the values alone.
void check_parts(const Sample& sample, const Plan& plan, Assessment& found);

/// What would let a guide be fitted for longer.
enum class Remedy : bool { more_steps, finer_precision };

/// The warning for a cause as in a Fit.
std::string distrust(std::string_view cause, Remedy remedy);

std::vector<AlternativeShare> find_alternative_shares(const Sample& sample,
                                                      const FittedGuide& guide);

}  // namespace sojourn::simulate
