#include "runner/migration.hpp"

#include "runner/procedure.hpp"
#include "simulate/pilot.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::runner {
namespace {

using simulate::Series;

/// Weighted sums are of version 1 if they were drawn under a product guide, and otherwise of 0.
simulate::BatchResult earlier_sums(Hash streams, simulate::BatchRequest request,
                                   const ResultCache& cache) {
  if (request.series.version == Series::latest_version) {
    request.series.version = 1;
    if (simulate::BatchResult found = cache.lookup(streams, request); !found.sums.empty())
      return found;
    request.series.version = 0;
  }
  return cache.lookup(streams, request);
}

/// Whether the job's estimate could have been drawn as this series.
bool fits(const Series& series, const SimulationOptions& options) {
  using simulate::Purpose;
  const auto may_be = [&](Method method, Purpose purpose) {
    return series.purpose == purpose &&
           (options.method == method ||
            (options.method == Method::automatic && method != Method::reference));
  };
  if (series.kind != Series::Kind::runs &&
      (may_be(Method::plain, Purpose::plain) || may_be(Method::leap, Purpose::leap) ||
       may_be(Method::reference, Purpose::reference)))
    return series.curve == (options.exit ? CurveDetail::none : options.curve);
  const bool splits = may_be(Method::splitting, Purpose::splitting) &&
                      options.population.value_or(series.population) == series.population;
  return (splits || may_be(Method::importance, Purpose::importance)) &&
         series.version < Series::latest_version && (options.guide || !series.guided) &&
         series.curve == (options.exit ? CurveDetail::none : options.curve);
}

/// Points that differ only in their method share their streams, so several series may fit. Each
/// gives a sound estimate. They are ranked as a pilot ranks them.
std::optional<simulate::Outcome> earlier_outcome(const simulate::Job& job, Hash streams,
                                                 const ResultCache& cache,
                                                 const Execution& execution) {
  const SimulationOptions& options = job.options;
  const std::vector<std::pair<Series, std::uint64_t>> all = cache.walker_steps_by_series(streams);
  const bool has_pilot =
      options.method == Method::automatic ||
      (options.method == Method::splitting && options.precision && !options.population);
  std::uint64_t pilot_steps = 0;
  for (const auto& [series, steps] : all)
    pilot_steps += has_pilot && series.purpose >= simulate::Purpose::first_pilot ? steps : 0;
  const auto stored = [&](const simulate::BatchRequest& request, const simulate::Sampler&,
                          Progress&) { return cache.lookup(streams, request); };
  const auto rank = [&](const Series& series, const simulate::Outcome& one) {
    const bool was_tried = std::ranges::any_of(all, [&](const auto& other) {
      return other.first.purpose >= simulate::Purpose::first_pilot &&
             other.first.kind == series.kind && other.first.guided == series.guided &&
             other.first.learned_guide == series.learned_guide;
    });
    const double cost =
        series.kind == Series::Kind::plain ? simulate::cost_of_plain_step(job.walk, options) : 1;
    return std::tuple(was_tried != has_pilot && series.kind != Series::Kind::plain, !one.complete,
                      cost * one.estimate.variance_times_cost().value_or(HUGE_VAL));
  };
  std::optional<simulate::Outcome> best;
  std::tuple<bool, bool, double> best_rank;
  for (const auto& [series, steps] : all) {
    if (!fits(series, options)) continue;
    auto outcome =
        simulate::make_estimate(simulate::plan_of_earlier_sums(job, series, pilot_steps, execution),
                                {}, {execution, stored}, true);
    if (!outcome) continue;
    const auto its_rank = rank(series, *outcome);
    if (best && !(its_rank < best_rank)) continue;
    best_rank = its_rank;
    best = std::move(outcome);
  }
  return best;
}

}  // namespace

bool needs_migration(const PlannedPoint& point, const ResultCache& cache) {
  return !cache.is_settled(point.estimate) && cache.has_sums(point.streams) &&
         (cache.find<simulate::Plan>(point.sampling_plan()) == nullptr ||
          cache.has_earlier_sums(point.streams));
}

void migrate(const Experiment& experiment, const Plan& plan, ResultCache& cache,
             const Execution& execution) {
  for (std::size_t number = 0; number < plan.points.size(); ++number) {
    const PlannedPoint& point = plan.points[number];
    if (!needs_migration(point, cache)) continue;
    if (number >= experiment.jobs.size() ||
        plan_point(job_at(experiment, number), Mode::run).estimate != point.estimate)
      throw InputError(
          "the config or a file that it names no longer gives the walk that was sampled");
    auto outcome = earlier_outcome(job_at(experiment, number), point.streams, cache, execution);
    const auto* later = cache.find<simulate::Outcome>(point.estimate);
    if (outcome && (later == nullptr || later->estimate.walkers < outcome->estimate.walkers))
      cache.record({point.estimate, std::move(*outcome)});
  }
}

simulate::BatchResult runs_of_any_release(Hash streams, std::uint64_t replications,
                                          const ResultCache& cache) {
  // Runs that count survivors have one series in every release. The first weighted ones had it too.
  const simulate::BatchRequest weighted = study::request_for_runs(replications, true);
  simulate::BatchResult best{{}, false};
  for (simulate::BatchResult& found :
       std::array{cache.lookup(streams, study::request_for_runs(replications, false)),
                  earlier_sums(streams, weighted, cache), cache.lookup(streams, weighted)}) {
    if (!best.complete && !found.sums.empty()) best = std::move(found);
  }
  return best;
}

}  // namespace sojourn::runner
