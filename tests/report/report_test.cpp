#include <cmath>
#include <numbers>
#include <set>
#include <sstream>

#include "output/csv_writer.hpp"
#include "report/numbers.hpp"
#include "report/prose.hpp"
#include "report/run_report.hpp"
#include "report/scale.hpp"
#include "report/tail.hpp"
#include "runner/experiment.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/in_memory.hpp"
#include "support/random_walks.hpp"

namespace sojourn::test {
namespace {

records::RunRecord run_of(const WalkSpec& spec, std::uint64_t walkers) {
  runner::Experiment experiment;
  experiment.jobs = {simulate::Job{Walk(spec), {.walkers = walkers}}};
  return run_in_memory(experiment);
}

const WalkSpec knight{.axes = box({8, 8}), .moves = knight_moves(), .start = Center{}, .steps = 5};

std::string rounded(double value, double lower, double upper) {
  const auto shown =
      report::round_estimate(Probability(value), Probability(lower), Probability(upper));
  return shown.lower + " " + shown.value + " " + shown.upper;
}

std::string labels(report::ScaleKind kind, double low, double high) {
  std::string text;
  for (const report::Tick& tick : report::make_ticks(kind, low, high, 5)) text += tick.label + " ";
  return text;
}

}  // namespace

TEST_CASE("estimates keep the digits that mean something, and round outwards") {
  CHECK(rounded(0.04746275, 0.04736961, 0.04755603) == "0.047369 0.047463 0.047557");
  CHECK(rounded(1e-6, 2.53e-8, 5.572e-6) == "2.5e-08 1.0e-06 5.6e-06");
  CHECK(rounded(1, 0.99999631, 1) == "0.9999963 1 1");
  CHECK(rounded(0, 0, 0.00368) == "0 0 0.0037");
  CHECK(report::format_exact(Probability(1.0 / 3), 2e-6) == "0.33333");
  CHECK(report::format_exact(Probability(1 - 1e-15), 2e-6) == "1.0000");
  CHECK(report::format_level(Confidence(1 - 1e-9)) == "99.9999999%");
}

TEST_CASE("ticks fall on round values") {
  CHECK(labels(report::ScaleKind::linear, 0.0471, 0.0479) == "0.0472 0.0474 0.0476 0.0478 ");
  CHECK(labels(report::ScaleKind::whole, -0.1, 2.1) == "0 1 2 ");
  CHECK(labels(report::ScaleKind::log, 0.9, 2.1) == "10 20 50 100 ");
  CHECK(labels(report::ScaleKind::log, -380, 5) == "10^−300 10^−200 10^−100 10^0 ");
}

TEST_CASE("the conclusion can be a disagreement") {
  records::RunRecord run = run_of(knight, 10'000);
  CHECK_FALSE(report::conclude(run).alarm);
  run.points[0].p_value = 1e-5;
  CHECK(report::conclude(run).alarm);
  CHECK(contains(report::run_report(run).html(), "disagrees"));
}

TEST_CASE("the tail's law is named, and its interval holds the exact fit") {
  const auto tail_of = [](const std::string& keys) {
    runner::Experiment experiment;
    experiment.jobs = {simulate::Job{walk_from(keys), {.walkers = 200'000}}};
    const auto tail = report::fit_tail(run_in_memory(experiment).points[0]);
    REQUIRE(tail);
    CHECK((tail->lower < *tail->exact && *tail->exact < tail->upper));
    return *tail;
  };
  const report::Tail power =
      tail_of("bounds = [[0, inf]]\nmoves = 'nearest'\nstart = [0]\nsteps = 2000");
  CHECK(power.is_power_law);
  CHECK(std::abs(*power.exact - 0.5) < 0.005);
  const report::Tail rate = tail_of("size = [19]\nmoves = 'nearest'\nstart = [9]\nsteps = 300");
  CHECK_FALSE(rate.is_power_law);
  CHECK(relative_error(*rate.exact, -std::log(std::cos(std::numbers::pi / 20))) < 0.005);
}

TEST_CASE("a rare event gets paths that meet it, and a common one does not") {
  const auto last_path = [](const std::string& keys, const std::optional<ExitQuestion>& exit = {}) {
    return records::summarise(walk_from(keys), {.paths = 2, .exit = exit}).paths.back();
  };
  const std::string board = "size = [8, 8]\nmoves = 'knight'\nstart = [3, 3]\nsteps = ";
  CHECK_FALSE(last_path(board + "3").steered);
  CHECK(last_path(board + "400").cells.size() == 401);
  const records::SamplePath avoiding = last_path(
      "size = [99, 99]\nmoves = 'nearest'\nstart = 'center'\nself_avoiding = true\nsteps = 60");
  CHECK(std::set(avoiding.cells.begin(), avoiding.cells.end()).size() == 61);
  const records::SamplePath uphill =
      last_path("size = [30]\nmoves = [[-1], [1]]\nweights = [3, 1]\nstart = [0]\nsteps = 0",
                ExitQuestion{"axis0-high", true});
  CHECK((uphill.steered && uphill.lifetime > 0 && uphill.cells.back() == Cell{29}));
}

TEST_CASE("an interval that misses is marked") {
  records::RunRecord run = run_of(knight, 100);
  CHECK_FALSE(contains(report::run_report(run).html(), "the interval misses"));
  run.points[0].exact->survival = Probability(0.99);
  CHECK(contains(report::run_report(run).html(), "the interval misses"));
}

TEST_CASE("users' text stays text") {
  WalkSpec spec = knight;
  spec.traps = {{{{0, 0}}, 1, "<script>trap"}};
  records::RunRecord run = run_of(spec, 100);
  run.provenance = {"</title><script>x</script>", "a\".toml", "# <img src=x>", {"--a=<b>"}, "1"};
  run.sweep.axes = {{"map", {{"<script>", "", {}}, {"&", "", {}}}}};
  run.points.push_back(run.points[0]);
  const std::string page = report::run_report(run).html();
  CHECK_FALSE(contains(page, "<script"));
  CHECK_FALSE(contains(page, "<img"));
  CHECK(occurrences(page, "&lt;script&gt;") >= 4);

  std::ostringstream out;
  output::CsvWriter(out).text("a", "=1+1").text("b", "x,\"y\"").real("c", -1).end_row();
  CHECK(out.str() == "a,b,c\n'=1+1,\"x,\"\"y\"\"\",-1\n");
}

TEST_CASE("any walk gives a whole report with finite coordinates") {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    const std::string page =
        report::run_report(run_of(random_walk(seed, {.extreme = seed % 2 == 0, .most_steps = 20}),
                                  1 + seed * seed))
            .html();
    REQUIRE(occurrences(page, "<svg") >= 3);
    for (const char* broken : {"nan,", ",nan", "\"nan", "nan<", "inf,", "\"inf", "inf<", "http"}) {
      CAPTURE(broken);
      REQUIRE_FALSE(contains(page, broken));
    }
  }
}

}  // namespace sojourn::test
