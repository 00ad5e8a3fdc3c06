// However an experiment is cut up, it gives the results of one unbroken run.

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <random>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

/// Each point is large enough to be shared out, and ends on a piece that is cut short.
const std::string every_method = knight_config(R"(seed = 5
[[sweep.cases]]
walkers = 4_000_037
[[sweep.cases]]
method = ['importance', 'splitting', 'auto']
walkers = 40_001
[[sweep.cases]]
steps = 3
walkers = 100
[[sweep.cases]]
size = [300, 300]
steps = 300
method = ['splitting', 'leap']
walkers = 2001
)");

std::string precision_config() {
  return knight_config(
      "precision = 0.01\nmethod = ['plain', 'importance', 'splitting']\n[sweep]\nsteps = [10]");
}

}  // namespace

TEST_CASE("a run that is killed at 50 random moments gives the same results", "[heavy]") {
  const std::string effort = GENERATE(
      as<std::string>(), "walkers = 600_000_001", "method = 'importance'\nwalkers = 1_500_001",
      "method = 'splitting'\nwalkers = 1e6\npopulation = 300",
      "precision = 0.0003\nmax_steps = 1e12\n[sweep]\nsteps = [10]",
      "precision = 0.001\nmethod = ['importance', 'splitting']\npopulation = 300");
  CAPTURE(effort);
  const Folder folder;
  folder.write("a.toml", knight_config(effort));
  const auto began = std::chrono::steady_clock::now();
  succeed(folder, "sojourn run a.toml --out whole --threads 1");
  const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - began;

  std::mt19937 random(7);
  int killed = 0;
  for (int attempt = 0; killed < 50; ++attempt) {
    REQUIRE(attempt < 500);
    const double moment =
        std::uniform_real_distribution<>(0.001, 0.03 + whole.count() / 20)(random);
    const Finished done = shell(
        folder, fmt::format("timeout -s KILL {:.4f} sojourn run a.toml --out cut --threads {}",
                            moment, 1 + attempt % 3));
    if (done.status == 0) {  // it got to the end, so it starts over
      REQUIRE(results_in(folder, "cut") == results_in(folder, "whole"));
      remove_all(folder.path() / "cut");
    } else {
      REQUIRE(done.status == 128 + 9);
      ++killed;
    }
  }
  succeed(folder, "sojourn run a.toml --out cut");
  CHECK(results_in(folder, "cut") == results_in(folder, "whole"));
}

TEST_CASE("shards merge in any order to the results of one run") {
  const Folder folder;
  folder.write("a.toml", every_method);
  succeed(folder,
          "sojourn run a.toml --out whole && for i in 1 2 3; do sojourn run a.toml --shard $i/3 "
          "--threads $i --json --out $i >$i.json || exit; done");
  std::array order{1, 2, 3};
  do {
    succeed(folder, fmt::format("rm -rf all; sojourn merge {} {} {} --out all", order[0], order[1],
                                order[2]));
    CHECK(results_in(folder, "all") == results_in(folder, "whole"));
  } while (std::next_permutation(order.begin(), order.end()));
  CHECK(folder.read("all/convergence.csv") == folder.read("whole/convergence.csv"));
  // About a third of the plain walkers each: 13xxxxx to 14xxxxx, with the pilot's.
  CHECK(succeed(folder, R"(grep -lE '"walkers_drawn":1[345][0-9]{5}\b' ?.json | wc -l)").out ==
        "3\n");

  succeed(folder, "sojourn run a.toml --out all");
  CHECK(walkers_drawn(folder, "all") == 0);
}

TEST_CASE("shards that overlap, differ or are missing are refused by name") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 5e6"));
  succeed(folder,
          "for s in 1/3 2/3 3/3 2/2; do sojourn run a.toml --shard $s --out s${s%/*}of${s#*/} || "
          "exit; done; "
          "cp -r s1of3 copy; sojourn run a.toml --shard 3/3 --seed 1 --out other; "
          "cp -r s3of3 early; sed -i '$d' early/store/run.journal; mkdir empty");
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"merge s1of3 --out all; sojourn merge s2of3 --out all", "missing: 2/3, 3/3"},
      {"merge s1of3 s2of3 s3of3 copy --out all; sojourn merge s1of3 s2of3 s2of2 --out all",
       "s1of3 and copy overlap"},
      {"merge s1of3 s2of3 other --out all; sojourn merge s1of3 empty --out all",
       "other does not match s1of3"},
      {"merge s1of3 s2of3 early --out all; sojourn merge s1of3 s2of3 s3of3 --out s2of3",
       "shard 3/3 in early"},
      {"run a.toml --shard 2/3 --out s1of3; sojourn report s1of3",
       "holds shard 1/3, not shard 2/3"},
      {"run a.toml --shard 0/3 --out all; sojourn run a.toml --shard 4/3 --out all",
       "\"0/3\" is not I/N"},
  }));
  const Finished done = shell(folder, "sojourn " + command);
  CAPTURE(command, done.err);
  CHECK(done.status == 2);
  CHECK(contains(done.err, message));
  CHECK(occurrences(done.err, "sojourn: error: ") == 2);
  CHECK_FALSE(exists(folder.path() / "all"));
}

TEST_CASE("a point with a precision goes whole to one shard, or is refused") {
  const Folder folder;
  folder.write("a.toml", precision_config());
  const Finished refused = shell(folder, "sojourn run a.toml --method plain --shard 1/3 --out one");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "cannot be sharded"));
  const Finished done =
      succeed(folder,
              "sojourn run a.toml --out whole && for i in 1 2 3; do sojourn run a.toml --shard "
              "$i/3 --out $i || exit; done; sojourn merge 3 1 2 --out all");
  CHECK(contains(done.err, "cannot be sharded"));
  CHECK(results_in(folder, "all") == results_in(folder, "whole"));
}

TEST_CASE("a validation can be extended, sharded and redrawn") {
  const Folder folder;
  folder.write("a.toml",
               knight_config("walkers = 300\nmethod = ['plain', 'splitting']\n[sweep]\nsteps = "
                             "[5]\n[validate]\nreplications = 270"));
  escape_rejection(
      folder,
      "sojourn validate a.toml --out whole && sojourn validate a.toml --out more "
      "--replications 100 && "
      "sojourn validate a.toml --out more && sojourn validate a.toml --shard 1/2 --out 1 && "
      "sojourn validate a.toml --shard 2/2 --out 2 && sojourn merge 2 1 --out all && "
      "cp -r whole again && rm again/*.* && sojourn report again && sojourn run a.toml --out "
      "whole");
  for (const std::string other : {"more", "all", "again"}) {
    CHECK(without_run(folder, other + "/validation.json") ==
          without_run(folder, "whole/validation.json"));
    CHECK(folder.read(other + "/replications.csv") == folder.read("whole/replications.csv"));
  }
  CHECK(contains(folder.read("more/validation.json"),
                 "\"walkers_drawn\":101490"));  // 170 x (300 + 297)
  CHECK(folder.read("again/validation.html") == folder.read("whole/validation.html"));
}

TEST_CASE("three MPI ranks give the results of one process", "[mpi]") {
  const Folder folder;

  folder.write("a.toml", GENERATE(true, false) ? every_method : precision_config());
  const Finished done = succeed(folder, "sojourn run a.toml --out whole --quiet >/dev/null && " +
                                            mpirun(3) + " run a.toml --out ranks");
  CHECK(occurrences(done.out, "Report: ") == 1);
  CHECK(contains(folder.read("ranks/results.json"), "\"ranks\":3"));
  CHECK(results_in(folder, "ranks") == results_in(folder, "whole"));
}

TEST_CASE("a run begun on three ranks resumes on one", "[mpi][heavy]") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 2e9"));
  // The launcher would hold a signal back for a second, so it goes straight to one of the ranks.
  const std::string rank = "sh -c 'echo $$ >>ranks; exec sojourn \"$@\"' sh";
  shell(folder, fmt::format("{} run a.toml --out cut & {}; kill $(tail -n 1 ranks); wait",
                            mpirun(3, rank), await_sums("cut")));
  CHECK(contains(folder.read("cut/results.json"), "\"partial\": true"));
  succeed(folder, "sojourn run a.toml --out cut && sojourn run a.toml --out whole");
  CHECK(walkers_drawn(folder, "cut") < 2'000'000'000);
  CHECK(results_in(folder, "cut") == results_in(folder, "whole"));
}

TEST_CASE("under MPI an error is told once, and ends every rank", "[mpi]") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 1e14"));
  const auto [flags, message] = GENERATE(table<std::string, std::string>({
      {"--size 0 --out a", "size"},
      {"--out a : -n 1 sojourn run a.toml --seed 1", "ranks read different experiments"},
      {"--out a : -n 1 sojourn run a.toml --out b", "--no-mpi"},
      {"--out a --shard 1/2 : -n 1 sojourn run a.toml --out a --shard 2/2",
       "different folders or shards"},
      {"--out a : -n 1 sojourn run none.toml", "on rank 2: none.toml"},
  }));
  const Finished done = shell(folder, "timeout 60 " + mpirun(2) + " run a.toml " + flags);
  CAPTURE(done.err);
  CHECK(done.status == 2);
  CHECK(occurrences(done.err, "sojourn: error: ") == 1);
  CHECK(contains(done.err, message));
  CHECK_FALSE(exists(folder.path() / "a"));
}

TEST_CASE("tasks under a launcher can each do a shard", "[mpi]") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 1e7"));
  succeed(folder, mpirun(1) +
                      " run a.toml --shard 1/2 --out 1 --no-mpi : -n 1 sojourn run a.toml --shard "
                      "2/2 --out 2 --no-mpi && sojourn merge 1 2 --out all");
}

}  // namespace sojourn::test
