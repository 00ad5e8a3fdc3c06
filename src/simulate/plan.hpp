// All that is settled before the walkers of an estimate are drawn. A simulation goes one way:
//
//     make_plan(job) -> make_sampler(job, plan.series) -> sums -> make_estimate(plan, sums)
#pragma once

#include "simulate/batches/executor.hpp"
#include "simulate/options.hpp"

namespace sojourn::simulate {

/// What is known of the ways to the goal that weighted walkers might miss.
struct Exploration {
  /// The most weight that one walker could bring by such a way.
  ExtFloat unexplored_weight{};
  /// Why some were not explored, to end the sentence "The estimate may be far too low, as ...".
  std::string cause{};
  /// A bound on the chance of ways that exploring passed over.
  ExtFloat neglected{};
  /// If all were explored: the chance that the guide's pass found, for each point of the curve, and
  /// last for the goal. It only ever casts doubt.
  std::vector<ExtFloat> expected{};
  /// Whether the interval makes room for unexplored weight that is too small to cast doubt.
  bool widens_interval = true;
};

/// It is plain data, and is stored. With the sums it gives the estimate, without the model.
struct Plan {
  /// As in an Estimate.
  std::string method{};
  Series series{};
  /// 0 without a horizon.
  std::uint64_t steps = 0;
  std::uint64_t seed = 0;
  std::optional<ExitQuestion> exit{};
  Confidence confidence{};
  IntervalMethod interval = IntervalMethod::clopper_pearson;

  /// How many walkers or replicates to draw; with a precision, how many weighted ones at the least.
  std::uint64_t values = 0;
  std::optional<double> precision{};
  /// In walker-steps, after the pilot. At least one value is drawn, whatever it is.
  std::optional<std::uint64_t> budget{};

  /// False if the series has a curve only for the sake of the law.
  bool has_curve = false;
  /// For the law.
  std::vector<std::string> exit_names{};
  Exploration exploration{};
  std::string reason{};
  std::uint64_t pilot_steps = 0;
  bool first_return = false;
  Probability alive_at_start{1};

  [[nodiscard]] bool has_horizon() const { return !(exit && exit->ever); }
};

/// Which guides a plan may have.
enum class Guides : bool { any, from_geometry };

/// Checks the options, and runs a pilot where something is left to choose. Nothing if the executor
/// lacks some of the pilot's sums.
std::optional<Plan> make_plan(const Job& job, const Executor& executor,
                              Guides guides = Guides::any);

struct Steering;

/// The plans of single methods, for options whose budget is settled.
Plan counting_plan(const Walk& walk, const SimulationOptions& options);
Plan weighted_plan(const Walk& walk, const SimulationOptions& options, const Steering& steering,
                   const Execution& execution);

}  // namespace sojourn::simulate
