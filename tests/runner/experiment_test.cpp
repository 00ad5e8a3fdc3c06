#include "runner/experiment.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/in_memory.hpp"

namespace sojourn::test {
namespace {

runner::Experiment single(const std::string& keys, std::uint64_t walkers) {
  runner::Experiment experiment;
  experiment.jobs = {simulate::Job{walk_from(keys), {.walkers = walkers}}};
  return experiment;
}

const std::string knight = "size = [10, 10]\nmoves = 'knight'\nstart = 'center'\nsteps = 8";

}  // namespace

TEST_CASE("each checkpoint is the run of that many walkers") {
  const records::PointRecord point = run_in_memory(single(knight, 300'000)).points.front();
  REQUIRE(point.convergence.size() == 14);
  for (const simulate::Checkpoint& at : point.convergence) {
    CAPTURE(at.walkers);
    CHECK(at.survivors == simulate_survival(walk_from(knight), {.walkers = at.walkers}).survivors);
    if (at.batches.size() < 32) continue;
    // Chi-square with 32 degrees of freedom leaves this range less than once in 1e6.
    const double chance = point.exact->survival.to_double();
    const double ratio =
        *at.rms_error / std::sqrt(chance * (1 - chance) / static_cast<double>(at.walkers));
    CHECK((ratio > 0.4 && ratio < 1.7));
  }
}

TEST_CASE("a run goes on where the exact answer is out of reach") {
  runner::Experiment experiment = single(knight, 1000);
  experiment.exact_operations = 10;
  const records::PointRecord point = run_in_memory(experiment).points.front();
  CHECK_FALSE(point.exact);
  CHECK(contains(point.exact_missing, "max_operations"));
  CHECK(point.estimate.survivors > 0);
}

TEST_CASE("a sketch shows the board and counts its cells") {
  const records::WalkSummary summarise = records::summarise(
      walk_from("map = ['S.#', 'X.a']\nlegend.a = { name = 'bog', kill = 0.5 }\nmoves = 'king'\n"
                "halfspaces = [{ normal = [1, -1], min = -1 }]\nwalls = [[1, 1]]\nsteps = 9"),
      {.paths = 3});
  CHECK(summarise.picture->rows == std::vector<std::string>{"..~", "X#5"});
  std::string cells;
  for (const records::CellCount& one : summarise.cells) cells += one.count + " " + one.kind + "; ";
  CHECK(cells == "2 free; 1 wall; 1 bog (kills with chance 0.5); 1 trap (kills with chance 1); ");
  REQUIRE(std::ranges::count(summarise.paths, false, &records::SamplePath::steered) == 3);
  CHECK(summarise.paths[0].cells.front() == Cell{0, 0});
}

}  // namespace sojourn::test
