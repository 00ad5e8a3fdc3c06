// No command destroys a file, and a refusal or a failed write leaves a folder whole.

#include <fmt/format.h>
#include <unistd.h>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

const std::string on_a_map =
    "[walk]\nmap = 'm.txt'\nmoves = 'king'\nsteps = 9\n[simulate]\nwalkers = "
    "1000\n[validate]\nreplications = 20\n";

/// Every file's name and content, less what differs from one run to the next.
std::string listing(const Folder& folder, const std::string& name) {
  constexpr std::string_view script =
      R"(cd {} && find . -type f ! -path './store/*journal' ! -name .sojourn-files | sort >../names && )"
      R"(cat ../names && grep -v '\.html$' ../names | xargs -r grep -aHv '"run":' | cksum)";
  return succeed(folder, fmt::format(script, name)).out;
}

void prepare(const Folder& folder) {
  folder.write("a.toml", on_a_map);
  folder.write("m.txt", "S..\n.X.\n...\n");
  folder.write("t.csv", "lifetime\n1\n1\n2\n");
}

}  // namespace

TEST_CASE("whichever write fails, the folder is as it was or complete", "[heavy]") {
  const auto [before, command] = GENERATE(table<std::string, std::string>({
      {"sojourn exact a.toml --out r", "exact a.toml --steps 5 --out r"},
      {"mkdir r; echo mine >r/law.csv", "exact a.toml --out r"},
      {"sojourn lifetime a.toml --out r", "lifetime a.toml --kill 0.1 --out r"},
      {"sojourn audit a.toml --lifetimes t.csv --out r",
       "audit a.toml --steps 4 --lifetimes t.csv --out r"},
      {"mkdir r", "run a.toml --out r"},
      {"sojourn run a.toml --out r", "run a.toml --walkers 2000 --out r"},
      {"sojourn run a.toml --out r; echo b a >>m.txt", "run a.toml --fresh --out r"},
      {"sojourn validate a.toml --out r", "validate a.toml --replications 24 --out r"},
      {"sojourn run a.toml --out r; rm r/curve.csv", "report r"},
      {"sojourn run a.toml --out r; rm -r r/store r/report.html", "report r"},
      {"sojourn run a.toml --seed 1 --out r; for i in 1 2; do sojourn run a.toml --shard $i/2 "
       "--out $i; done",
       "merge 1 2 --fresh --out r"},
  }));
  // Tens of thousands of files come and go, which is far quicker in memory. A chain's report has
  // the fewest figures.
  const Folder folder(access("/dev/shm", W_OK) == 0 ? "/dev/shm"
                                                    : std::filesystem::temp_directory_path());
  prepare(folder);
  folder.write("a.toml",
               "[chain]\nedges = 'm.txt'\nstart = 'a'\nsteps = 3\n[simulate]\nwalkers = "
               "100\n[validate]\nreplications = 20\n");
  folder.write("m.txt", "a b\nb a\nb c\na c\n");
  escape_rejection(folder, fmt::format("{}; cp -a r before; sojourn {}", before, command));
  const std::string complete = listing(folder, "r");
  const std::string earlier = listing(folder, "before");
  REQUIRE(complete != earlier);
  // A run keeps the work that it has stored, so only its results must be as they were.
  const bool may_store = (command.starts_with("run") || command.starts_with("validate")) &&
                         !contains(command, "--fresh");
  int failures = 0;
  for (int write = 1;; ++write) {
    const Finished done = shell(
        folder,
        fmt::format(
            "rm -r r; cp -a before r; FAILING_WRITE={} LD_PRELOAD='{}' sojourn {} --threads 1",
            write, SOJOURN_FAILING_WRITE, command));
    CAPTURE(command, write, done.err);
    if (!contains(done.err, "made to fail")) break;
    if (done.status == 0 || done.status == 4) {
      REQUIRE(listing(folder, "r") == complete);
      continue;
    }
    ++failures;
    REQUIRE((done.status == 2 || done.status == 3));
    if (shell(folder, "diff -r r before").status == 0) continue;
    REQUIRE(may_store);
    succeed(folder, "diff -r -x store r before");
    escape_rejection(folder, fmt::format("FAILING_WRITE=0 LD_PRELOAD='{}' sojourn {} --threads 1",
                                         SOJOURN_FAILING_WRITE, command));
    REQUIRE(listing(folder, "r") == complete);
  }
  CHECK(failures >= 4);
}

TEST_CASE("a refusal changes nothing") {
  const std::string refused =
      GENERATE(as<std::string>(),
               "run a.toml --out r --fresh --method splitting --population 1e9 --replicates 8",
               "run big.toml --out r --memory-limit 1G",
               "run a.toml --out r --fresh --method splitting --population 1e6 --replicates 8 "
               "--memory-limit 50M",
               "validate a.toml --out r --trap-density 0.1 --steps 99",
               "exact a.toml --out r/new/deeper --trap-density 0.1 --steps 99",
               "audit a.toml --out r --lifetimes none.csv");
  const Folder folder;
  prepare(folder);
  const std::string cases =
      on_a_map +
      "[[sweep.cases]]\n[[sweep.cases]]\nmethod = 'splitting'\nreplicates = 8\npopulation = ";
  folder.write("big.toml", cases + "1e9");
  folder.write("mended.toml", cases + "100");
  succeed(folder, "sojourn run a.toml --out r && cp -a r before");
  const Finished done = shell(folder, "sojourn " + refused);
  CAPTURE(refused, done.err);
  CHECK(done.status == 2);
  succeed(folder, "diff -r r before && sojourn run mended.toml --out r");
}

TEST_CASE("a file that another wrote is set aside, and an input stays") {
  const Folder folder;
  prepare(folder);
  for (const char* name : {"r/results.csv", "r/x.1.part", "r/x.csv.1.part", "r/law.csv/notes.txt"})
    folder.write(name, "mine");
  folder.write("r/position.csv", "1,1\n1,0\n");
  const std::string run = "sojourn run a.toml --map r/position.csv --start 0,0 --out r";
  const Finished first = succeed(folder, run);
  CHECK(contains(first.err, "r/results.csv was not written by `sojourn run`"));
  CHECK(contains(first.err, "r/position.csv is an input"));
  CHECK(contains(folder.read("r/results.csv"), "survival"));

  folder.write("r/curve.csv", "mine");
  CHECK(occurrences(succeed(folder, run + " --fresh").err, "is kept as") == 1);
  for (const char* name : {"r/results.kept-1.csv", "r/x.1.part", "r/x.csv.1.part",
                           "r/law.kept-1.csv/notes.txt", "r/curve.kept-1.csv"})
    CHECK(folder.read(name) == "mine");
  CHECK(folder.read("r/position.csv") == "1,1\n1,0\n");

  const std::string law = folder.read("r/law.csv");
  succeed(folder, "sojourn exact a.toml --out r");
  CHECK(folder.read("r/law.kept-2.csv") == law);
  CHECK(succeed(folder, "sojourn exact a.toml --steps 3 --out r").err.empty());
}

TEST_CASE("every command respects a folder's lock") {
  const Folder folder;
  prepare(folder);
  succeed(folder,
          "sojourn run a.toml --out r && sojourn run a.toml --shard 1/1 --out s && cp -a r before");
  for (const std::string command :
       {"exact a.toml --out r", "lifetime a.toml --out r", "audit a.toml --lifetimes t.csv --out r",
        "validate a.toml --out r", "merge s --out r", "report r"}) {
    const Finished done = shell(folder, "flock r/store/lock sojourn " + command);
    CAPTURE(command, done.err);
    CHECK(done.status == 2);
    CHECK(contains(done.err, "is in use by another process"));
  }
  succeed(folder, "diff -r r before");
}

TEST_CASE("a result is printed even if a later table fails") {
  const Folder folder;
  const Finished done = shell(folder,
                              "sojourn exact --size 300x300 --moves nearest --steps 3 --start "
                              "uniform --memory-limit 4M --out x");
  CHECK(done.status == 2);
  CHECK(contains(done.out, "S(3) = 0.99"));
  CHECK_FALSE(exists(folder.path() / "x"));
}

TEST_CASE("a shard's copy of its map outlasts a failed write") {
  const Folder folder;
  prepare(folder);
  std::string map = "S" + std::string(999, '.') + "\n";
  for (int row = 1; row < 60; ++row) map += std::string(1000, '.') + "\n";
  folder.write("m.txt", map);
  succeed(folder, "for i in 1 2; do sojourn run a.toml --shard $i/2 --out $i || exit; done");
  shell(folder, "ulimit -f 40; sojourn run a.toml --shard 1/2 --out 1");
  succeed(folder, "cmp m.txt 1/store/run.maps/* && sojourn merge 1 2 --out all");
}

}  // namespace sojourn::test
