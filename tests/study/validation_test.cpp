// Planted faults. docs/validation.md lists the sample size that each is run at.

#include "study/validation.hpp"

#include <cmath>
#include <random>

#include "input/lifetimes.hpp"
#include "study/audit.hpp"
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

/// One walker's lifetime on the right walk. Unless `strict`, the board is checked only at the end.
std::uint64_t lifetime(std::mt19937_64& random, bool strict = true) {
  std::array<int, 2> cell{2, 3};
  std::uint64_t left_at = 0;
  for (std::uint64_t step = 1; step <= 12 && !(strict && left_at > 0); ++step) {
    const std::uint64_t move = random() % 4;
    cell.at(move / 2) += move % 2 == 0 ? -1 : 1;
    const bool on_board = cell[0] >= 0 && cell[0] < 6 && cell[1] >= 0 && cell[1] < 6;
    left_at = on_board ? 0 : left_at > 0 ? left_at : step;
  }
  return left_at > 0 ? left_at : 13;
}

study::Audit audit_of(const std::vector<std::uint64_t>& rows) {
  return study::audit(walk_from(right),
                      [&](const input::LifetimeSink& sink) {
                        for (const std::uint64_t row : rows) sink(row, std::nullopt);
                      },
                      0.001, {});
}

std::vector<std::uint64_t> lifetimes(std::size_t count, bool strict = true) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> rows(count);
  for (std::uint64_t& row : rows) row = lifetime(random, strict);
  return rows;
}

}  // namespace

TEST_CASE("right estimators pass, and too few replications are inconclusive") {
  for (const Method method : {Method::plain, Method::importance, Method::splitting}) {
    const study::Judgement judgement = judge(
        run_traced, 500, {.walkers = 512, .interval = IntervalMethod::wilson, .method = method});
    CHECK(rejections(judgement).empty());
    CHECK(judgement.count(study::Verdict::passed) >= 5);
  }
  const study::Check coverage = judge(run_traced, 20, plain(512)).checks.front();
  CHECK(coverage.verdict == study::Verdict::inconclusive);
  CHECK(coverage.needed > 300);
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

TEST_CASE("an audit passes right lifetimes, sorted or not, and names familiar faults") {
  std::vector<std::uint64_t> rows = lifetimes(20'000);
  CHECK(audit_of(rows).judgement.count(study::Verdict::passed) == 4);
  const auto cause = [](std::vector<std::uint64_t> data,
                        const std::function<std::uint64_t(std::size_t)>& row) {
    for (std::size_t i = 0; i < data.size(); ++i) data[i] = row(i);
    const study::Audit audit = audit_of(data);
    return audit.judgement.passed() ? "passed" : audit.causes.at(0);
  };
  const std::vector<std::uint64_t> few(2000);
  CHECK(contains(cause(few, [&](std::size_t i) { return rows[i] - 1; }), "Counting from 0"));
  CHECK(contains(cause(few, [&](std::size_t i) { return rows[i] + 1; }), "One step too many"));
  CHECK(contains(cause(few, [&](std::size_t i) { return std::min<std::uint64_t>(rows[i], 12); }),
                 "horizon itself"));
  CHECK(contains(cause(few, [&](std::size_t i) { return rows[i % 777]; }), "share a seed"));
  CHECK(contains(cause(few, [&](std::size_t i) { return rows[i / 4]; }), "share a seed"));
  CHECK(contains(audit_of(lifetimes(2000, false)).causes.at(0), "come back"));

  std::sort(rows.begin(), rows.end());
  CHECK(audit_of(rows).judgement.passed());
  CHECK(contains(audit_of(rows).notes.at(0), "sorted"));
}

TEST_CASE("lifetimes are read as R, NumPy, pandas and spreadsheets write them") {
  const Folder folder;
  const auto read = [&](const std::string& text, const std::optional<std::string>& column = {}) {
    std::string seen;
    input::read_lifetimes({folder.write("t.csv", text), column, 4},
                          [&](std::uint64_t value, std::optional<std::uint64_t> count) {
                            seen += std::string(count.value_or(1), static_cast<char>('0' + value));
                          });
    return seen;
  };
  for (const char* text :
       {"3\n3\n1\n5\n", "\xEF\xBB\xBFT\r\n3.0\r\n3\r\n1\r\ninf\r\n\r\n",
        "# lifetime\n3.0e+00\n3.0e+00\n1.0e+00\n9.9e+01",
        "\"\",\"x\"\n\"1\",3\n\"2\",3\n\"3\",1\n\"4\",Inf\n",
        "\"x\"\n\"1\" 3\n\"2\" 3\n\"3\" 1\n\"4\" 7\n", ",0\n0,3\n1,3\n2,1\n3,alive\n",
        "My run;\nwalker;Lifetime\n1;3,0\n2;3,0\n3;1,0\n4;ALIVE\n",
        "lifetime,count\n3,2\n1,1\nalive,1\n", "3,2\n1,1\n5,1\n", "0\n3\n3\n1\n5\n",
        "id,lifetime,note\n-,steps,-\n1,3,a\n2,3,b\n3,1,c\n4,5,d\n", "0,3\n1,3\n2,1\n3,inf\n"}) {
    CAPTURE(text);
    CHECK(read(text) == "3315");
  }
  CHECK(read("a,b,c\n1,2,3\n", "B") == "2");
  CHECK(read("1,2,3\n", "3") == "3");
  CHECK(contains(error_of([&] { read("a,b,c\n1,2,3\n"); }), "--column"));
  CHECK(contains(error_of([&] { read("1,2\n2,2\n"); }), "may be an index"));
  CHECK(contains(error_of([&] { read("1\n2.5\n"); }), "t.csv:2: \"2.5\" is not a lifetime"));
  CHECK(contains(error_of([&] { read("T\n"); }), "no rows below"));
}

}  // namespace sojourn::test
