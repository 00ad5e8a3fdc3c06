#include "simulate/counting.hpp"

#include <algorithm>
#include <utility>

#include "core/kernel_access.hpp"
#include "core/resources.hpp"
#include "model/goal.hpp"
#include "simulate/blocks.hpp"
#include "simulate/fast_paths.hpp"
#include "simulate/leap/leap.hpp"
#include "simulate/plain.hpp"
#include "simulate/reference.hpp"

namespace sojourn::simulate {
namespace {

Series series_for(const SimulationOptions& options, Use use) {
  const bool implied = options.law && options.curve == CurveDetail::none;
  return {
      .use = use, .curve = implied ? CurveDetail::every_step : options.curve, .law = options.law};
}

/// The walkers that have left by the goal's exits. It empties the counts of all exits.
std::uint64_t take_exits(const model::Goal& goal, Tally& tally) {
  std::uint64_t count = 0;
  for (std::size_t exit = 0; exit < tally.exit_counts.size(); ++exit)
    count += goal.includes(exit) ? tally.exit_counts[exit] : 0;
  tally.exit_counts.clear();
  return count;
}

class Counter {
 public:
  Counter(const model::Model& model, const SimulationOptions& options, Use use,
          const Executor& executor)
      : options_(options),
        executor_(executor),
        series_(series_for(options, use)),
        sampler_(block_sampler(model, options, series_, executor.execution)),
        horizon_(std::max<std::uint64_t>(1, model.steps())),
        walkers_(options.precision ? limits::walkers : options.walkers),
        budget_(options.max_steps.value_or(~std::uint64_t{0})),
        total_(model, series_) {}

  Count count_all() {
    BatchRequest request{series_, role(BatchRequest::Role::whole), {0}};
    request.end_after(walkers_);
    Progress progress(executor_.execution, static_cast<double>(walkers_));
    const BatchResult result = executor_.fill(request, sampler_, progress);
    for (const Sum& sum : result.sums) total_ += std::get<Counts>(sum);
    return {std::move(total_), result.complete};
  }

  /// Where it stops depends only on the counts up to each block, never on how they were ordered.
  Count count_until_done() {
    Progress progress(executor_.execution, 1);
    Progress quiet(executor_.execution, 0);
    for (double done = 0; total_.walkers < walkers_;) {
      const BatchResult result = executor_.fill(next_request(), sampler_, quiet);
      for (const Sum& sum : result.sums) {
        const auto& counts = std::get<Counts>(sum);
        // A walk of no steps must end too.
        if (std::max(total_.walker_steps + counts.walker_steps, total_.walkers + counts.walkers) >
            budget_) {
          if (blocks.piece_of(total_.walkers) ==
              blocks.piece_of(total_.walkers + counts.walkers - 1))
            return {std::move(total_)};
          most_walkers_ = counts.walkers / 2;
          break;
        }
        total_ += counts;
        if (reaches_precision()) return {std::move(total_)};
      }
      if (!result.complete) return {std::move(total_), false};
      const double now =
          std::max({done, static_cast<double>(total_.walker_steps) / static_cast<double>(budget_),
                    static_cast<double>(total_.walkers) / static_cast<double>(walkers_),
                    closeness_ < 1 ? closeness_ * closeness_ : 0});
      progress.advance(now - std::exchange(done, now));
    }
    return {std::move(total_)};
  }

 private:
  [[nodiscard]] BatchRequest::Role role(BatchRequest::Role otherwise) const {
    return series_.use < Use::first_pilot ? otherwise : BatchRequest::Role::pilot;
  }

  /// Enough segments to keep the threads busy. Near the budget's end it is only the blocks that
  /// should fit, since a sum that overruns the budget must be drawn again in smaller parts.
  [[nodiscard]] BatchRequest next_request() const {
    const std::uint64_t left = budget_ - total_.walker_steps;
    const std::uint64_t mean_life =
        total_.walkers == 0 ? horizon_ : total_.walker_steps / total_.walkers + 1;
    const std::uint64_t room =
        std::min({std::max(left / horizon_, left / 2 / mean_life), most_walkers_, limits::walkers});
    const std::uint64_t width =
        total_.grid.size() > 10'000 ? 1 : 2 * std::uint64_t{executor_.threads};

    BatchRequest request{
        series_, role(BatchRequest::Role::stage), {blocks.piece_of(total_.walkers)}};
    const std::uint64_t first = request.cuts.front();
    std::uint64_t end = total_.walkers;
    while (end < walkers_ && blocks.piece_of(end) - first < width) {
      const std::uint64_t next = std::min(walkers_, segments.first(segments.piece_of(end) + 1));
      if (next - total_.walkers > room) break;
      if (end > total_.walkers) request.cuts.push_back(blocks.piece_of(end));
      end = next;
    }
    if (end == total_.walkers)
      end = std::min(walkers_, blocks.first(std::max(first + 1, blocks.piece_of(end + room))));
    request.end_after(end - total_.walkers);
    return request;
  }

  /// It looks only at the ends of segments.
  bool reaches_precision() {
    if (!options_.precision || segments.first(segments.piece_of(total_.walkers)) != total_.walkers)
      return false;
    const BinomialCount alive{survivors_among(total_, 0, total_.walkers), total_.walkers};
    const Interval interval = survival_interval(alive, options_);
    const double share = static_cast<double>(alive.successes) / static_cast<double>(alive.trials);
    closeness_ = *options_.precision * share / (interval.upper.to_double() - share);
    return is_precise(Probability(share), interval, *options_.precision);
  }

  const SimulationOptions& options_;
  const Executor& executor_;
  Series series_;
  Sampler sampler_;
  std::uint64_t horizon_;
  std::uint64_t walkers_;
  std::uint64_t budget_;
  Tally total_;
  std::uint64_t most_walkers_ = limits::walkers;
  double closeness_ = 0;
};

}  // namespace

bool stops_adaptively(const Walk& walk, const SimulationOptions& options) {
  return options.precision ||
         (options.max_steps &&
          *options.max_steps / std::max<std::uint64_t>(1, walk.steps()) < options.walkers);
}

Count count_survivors(const Walk& walk, const SimulationOptions& options, Use use,
                      const Executor& executor) {
  Counter counter(model_of(walk), options, use, executor);
  return stops_adaptively(walk, options) ? counter.count_until_done() : counter.count_all();
}

std::uint64_t survivors_among(const Counts& counts, std::uint64_t begin, std::uint64_t end) {
  std::uint64_t survivors = 0;
  for (std::uint64_t i = segments.piece_of(begin); i < segments.pieces(end); ++i) {
    survivors += counts.survivors.at(i);
  }
  return survivors;
}

double nanoseconds_per_walker(const model::Model& model, Method method) {
  if (method == Method::leap) return std::min(5 * static_cast<double>(model.steps()) + 20, 2e5);
  const double per_step = method == Method::reference  ? 100
                          : model.has_memory()         ? 20
                          : model.lattice() != nullptr ? 0.5
                                                       : 3;
  return (static_cast<double>(model.steps()) + 4) * per_step;
}

Sampler block_sampler(const model::Model& model, const SimulationOptions& options,
                      const Series& series, const Execution& execution) {
  const model::Goal goal(model, options.exit);
  Tally empty(model, series);
  empty.by_exit = empty.by_exit || !goal.is_survival();
  constexpr std::size_t sums_waiting = 8;
  const std::size_t per_point =
      sizeof(BandPoint) + (series.law ? 2 * sizeof(StepShare) : 0) +
      sizeof(std::uint64_t) * (sums_waiting + 4 * thread_count(execution));
  require_memory(static_cast<double>(empty.grid.size() * per_point), execution,
                 series.law ? "the law" : "the curve",
                 series.law ? "ask for fewer steps or no law" : "ask for fewer steps or no curve");

  const Method method = series.use == Use::reference ? Method::reference
                        : series.use == Use::leap    ? Method::leap
                                                     : Method::plain;
  const auto draw = [engine = method == Method::reference ? reference_engine(model, execution)
                              : method == Method::leap    ? leap_engine(model, execution)
                                                          : make_engine(model, execution),
                     empty, series, goal,
                     key = StreamKey{options.seed, model.fingerprint(), series.use}](
                        const Span& span, Progress& progress) {
    Tally tally = empty;
    for (std::uint64_t number = span.first; number < span.end(); ++number) {
      Block block(BlockRandom(key, number), Span{number, 1, span.short_size}.values(series),
                  progress);
      std::uint64_t count = engine(block, tally);
      if (!goal.is_survival()) count = take_exits(goal, tally);
      add_at(tally.survivors, segments.piece_of(blocks.first(number)), count);
      tally.walkers += block.walkers();
      block.report(1);
    }
    return Sum(std::move(static_cast<Counts&>(tally)));
  };
  return {draw, nanoseconds_per_walker(model, method) * (is_scalar(execution.kernel) ? 20 : 1)};
}

}  // namespace sojourn::simulate
