#include "runner/migration.hpp"

#include "runner/procedure.hpp"
#include "simulate/steering.hpp"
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

std::optional<simulate::Outcome> earlier_outcome(const simulate::Job& job,
                                                 const simulate::Executor& executor) {
  const std::shared_ptr<void> guides = simulate::keep_guides(model_of(job.walk));
  if (const auto plan = simulate::make_plan(job, executor)) {
    if (auto outcome = simulate::make_estimate(*plan, {}, executor, true)) return outcome;
  }
  // The first stores of the format knew neither exits nor learned guides.
  auto plan = job.options.exit
                  ? std::nullopt
                  : simulate::make_plan(job, executor, simulate::Guides::from_geometry);
  if (!plan) return std::nullopt;
  plan->exploration.cause = "its walkers are from a release that learned no guides";
  plan->exploration.widens_interval = false;
  return simulate::make_estimate(*plan, {}, executor, true);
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
    const auto stored = [&](const simulate::BatchRequest& request, const simulate::Sampler&,
                            Progress&) { return earlier_sums(point.streams, request, cache); };
    auto outcome = earlier_outcome(job_at(experiment, number), {execution, stored});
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
