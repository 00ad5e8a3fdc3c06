// Planted faults. docs/validation.md lists the sample size that each is run at.

#include "study/validation.hpp"

#include <cmath>
#include <random>

#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/in_memory.hpp"

namespace sojourn::test {
namespace {

using simulate::Outcome;
using study::run_traced;

const std::string moves = "moves = 'nearest'\nstart = [2, 3]\n";
const std::string right = moves + "size = [6, 6]\nsteps = 12";

std::string rejections(const study::Judgement& judgement) {
  std::string names;
  for (const study::Check& check : judgement.checks) {
    if (check.verdict == study::Verdict::rejected) names += check.name + "; ";
  }
  return names;
}

study::Judgement judge(const study::Simulator& runner, std::uint64_t replications,
                       const SimulationOptions& options, const std::string& keys = right) {
  runner::Experiment experiment;
  experiment.replications = replications;
  experiment.jobs = {simulate::Job{walk_from(keys), options}};
  experiment.simulator = runner;
  return validate_in_memory(experiment).judgement;
}

SimulationOptions plain(std::uint64_t walkers) {
  return {.walkers = walkers, .interval = IntervalMethod::wilson};
}

study::Simulator on_walk(const std::string& keys) {
  return [wrong = walk_from(keys)](const Walk&, const SimulationOptions& options,
                                   const Execution& execution) {
    return run_traced(wrong, options, execution);
  };
}

template <typename Spoil>
study::Simulator spoiled(Spoil spoil) {
  return [=](const Walk& walk, const SimulationOptions& options, const Execution& execution) {
    Outcome outcome = run_traced(walk, options, execution);
    spoil(outcome);
    return outcome;
  };
}

}  // namespace

TEST_CASE("right estimators pass, and too few replications are inconclusive") {
  for (const Method method : {Method::plain, Method::importance, Method::splitting}) {
    const study::Judgement judgement = judge(
        run_traced, 520, {.walkers = 512, .interval = IntervalMethod::wilson, .method = method});
    CHECK(judgement.passed());
    CHECK(judgement.count(study::Verdict::passed) >= 5);
  }
  const study::Check coverage = judge(run_traced, 20, plain(512)).checks.front();
  CHECK(coverage.verdict == study::Verdict::inconclusive);
  CHECK(coverage.needed > 300);
  CHECK(judge(run_traced, 200, plain(512)).verdict == study::Verdict::inconclusive);
  for (const char* keys : {"size = [1]\nmoves = [[1]]\nstart = [0]\nsteps = 1",
                           "size = [1]\nmoves = [[0]]\nstart = [0]\nsteps = 3"}) {
    for (const Method method : {Method::plain, Method::splitting}) {
      const study::Judgement judgement =
          judge(run_traced, 500, {.walkers = 64, .method = method}, keys);
      CHECK(judgement.count(study::Verdict::passed) == judgement.checks.size());
    }
  }
}

TEST_CASE("a simulator of the wrong walk is rejected") {
  CHECK(contains(
      rejections(judge(on_walk(right + "\nweights = [1.02, 1, 1, 1]"), 400, plain(100'000))),
      "lifetime law"));
  CHECK(contains(rejections(judge(on_walk(moves + "size = [7, 6]\nsteps = 12"), 10, plain(1000))),
                 "bias"));
  CHECK(contains(rejections(judge(on_walk(moves + "size = [6, 6]\nsteps = 13"), 10, plain(1000))),
                 "bias"));
  CHECK(contains(rejections(judge(on_walk(right + "\nkill = 0.001"), 1000, plain(1000))), "bias"));
}

TEST_CASE("shared streams are rejected") {
  const auto pairs_of_seeds = [](const Walk& walk, SimulationOptions options,
                                 const Execution& execution) {
    options.seed /= 2;
    return run_traced(walk, options, execution);
  };
  CHECK(contains(rejections(judge(pairs_of_seeds, 200, plain(512))), "neighbouring seeds"));
  // Every block repeats the first.
  const auto one_stream = spoiled([](Outcome& outcome) {
    for (auto& at : outcome.checkpoints) at.survival = outcome.checkpoints.front().survival;
    outcome.estimate.survival = outcome.checkpoints.front().survival;
  });
  const std::string found = rejections(judge(one_stream, 200, plain(512)));
  CHECK(contains(found, "streams"));
  CHECK(contains(found, "convergence slope"));
  CHECK(contains(found, "standard error"));
}

TEST_CASE("dropping extinct replicates is rejected") {
  const auto dropping = [](const Walk& walk, const SimulationOptions& options,
                           const Execution& execution) {
    Outcome outcome = run_traced(walk, options, execution);
    double sum = 0;
    double kept = 0;
    for (std::uint64_t replicate = 0; replicate < 16; ++replicate) {
      const Estimate one =
          simulate_survival(walk, {.walkers = 2, .seed = 16 * options.seed + replicate}, execution);
      sum += one.survival.to_double();
      kept += one.survivors > 0 ? 1 : 0;
    }
    outcome.estimate.survival = Probability(sum / std::max(1.0, kept));
    return outcome;
  };
  CHECK(contains(rejections(judge(dropping, 30, {.walkers = 512, .method = Method::splitting})),
                 "bias"));
}

TEST_CASE("faulty intervals are rejected") {
  const auto narrow = spoiled([](Outcome& outcome) {
    const double middle = outcome.estimate.survival.to_double();
    Interval& interval = outcome.estimate.interval;
    interval.lower = Probability(std::lerp(middle, interval.lower.to_double(), 0.8));
    interval.upper = Probability(std::lerp(middle, interval.upper.to_double(), 0.8));
  });
  CHECK(contains(rejections(judge(narrow, 1500, plain(512))), "coverage"));

  const study::Judgement wald =
      judge(run_traced, 20, {.walkers = 1000, .interval = IntervalMethod::wald},
            "size = [8, 8]\nmoves = 'knight'\nstart = [0, 0]\nsteps = 30");
  CHECK(rejections(wald).starts_with("coverage; exact coverage"));
  CHECK(std::abs(*wald.checks[1].value - 0.056) < 0.001);

  // It looks at a fixed-size interval after every walker, and stops when that is tight.
  const auto peeking = [](const Walk&, const SimulationOptions& options, const Execution&) {
    std::mt19937_64 random(options.seed);
    Estimate estimate;
    for (double width = 1;
         estimate.walkers < 10 || width > 2 * *options.precision * estimate.survival.to_double();) {
      estimate.survivors += random() % 10 > 0 ? 1U : 0U;
      estimate.interval =
          binomial_interval({estimate.survivors, ++estimate.walkers}, {}, IntervalMethod::wald);
      estimate.survival = Probability(static_cast<double>(estimate.survivors) /
                                      static_cast<double>(estimate.walkers));
      width = estimate.interval.upper.to_double() - estimate.interval.lower.to_double();
    }
    return Outcome{estimate, {}};
  };
  const std::string nine_in_ten = "size = [1]\nmoves = [[0]]\nstart = [0]\nkill = 0.1\nsteps = 1";
  CHECK(contains(rejections(judge(peeking, 50, {.precision = 0.05}, nine_in_ten)),
                 "coverage under stopping"));
  CHECK(rejections(judge(run_traced, 200, {.precision = 0.05}, nine_in_ten)).empty());
}

}  // namespace sojourn::test
