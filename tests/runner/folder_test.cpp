// What a results folder keeps, reuses and refuses.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

const std::string on_a_map =
    "[walk]\nmap = 'm.txt'\nmoves = 'king'\nsteps = 9\n[simulate]\nwalkers = 1e4\n[sweep]\nkill = "
    "[0, 0.1]";

std::string fixture(const std::string& name) {
  return fmt::format("'{}/tests/fixtures/{}'", SOJOURN_SOURCE_DIR, name);
}

}  // namespace

TEST_CASE("more walkers and new points reuse what is there") {
  const std::string method = GENERATE("plain", "importance", "splitting");
  const Folder folder;
  const std::string keys = fmt::format("method = '{}'\npopulation = 64\n", method);
  folder.write("a.toml", knight_config(keys + "walkers = 32768\n[sweep]\nsteps = [6, 7]"));
  succeed(folder, "sojourn run a.toml --out grown");
  folder.write("a.toml", "title = 'More'\n" +
                             knight_config(keys + "walkers = 50048\n[sweep]\nsteps = [5, 6, 7]"));
  succeed(folder, "sojourn run a.toml --out grown && sojourn run a.toml --out whole");
  CHECK(results_in(folder, "grown") == results_in(folder, "whole"));
  CHECK(walkers_drawn(folder, "grown") == 3 * 50048 - 2 * 32768);
  succeed(folder, "sojourn run a.toml --out grown --confidence 0.99");
  CHECK(walkers_drawn(folder, "grown") == 0);
}

TEST_CASE("a folder with a different experiment is refused, and left as it was") {
  const Folder folder;
  folder.write("a.toml", on_a_map);
  folder.write("m.txt", "S..\n.X.\n...\n");
  succeed(folder, "sojourn run a.toml --out r && cp -r r before");
  for (const std::string change :
       {"--seed 1", "--steps 10", "--walkers 9999", "--method importance", "--kill 0",
        "--precision 0.1", "--legend '{X={name=\"pit\"}}'", "$(sed -i s/X/#/ m.txt)"}) {
    const Finished done = shell(folder, "sojourn run a.toml --out r " + change);
    CAPTURE(change, done.err);
    CHECK(done.status == 2);
    CHECK(contains(done.err, "r: holds a different experiment"));
    succeed(folder, "diff -r r before");
  }
  succeed(folder, "sojourn run a.toml --out r --fresh && sojourn run a.toml --out new");
  CHECK(results_in(folder, "r") == results_in(folder, "new"));
}

TEST_CASE("results whose store is damaged or gone are still not overwritten") {
  const std::string loss = GENERATE(as<std::string>(), "rm -r r/store", ": >r/store/run.journal",
                                    "sed -i 2s/king/kong/ r/store/run.journal");
  const Folder folder;
  folder.write("a.toml", on_a_map);
  succeed(folder,
          "echo S.X >m.txt && sojourn run a.toml --out r && cp r/results.json . && echo SX. >m.txt "
          "&& " +
              loss);
  CHECK(shell(folder, "sojourn run a.toml --out r").status == 2);
  succeed(folder,
          "cmp results.json r/results.json && echo S.X >m.txt && sojourn run a.toml --out r");
}

TEST_CASE("an extension that was a mistake can be taken back") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 8192"));
  shell(folder,
        "sojourn run a.toml --out r && cp -r r before && timeout 0.3 sojourn run a.toml --out r "
        "--walkers 1e14");
  succeed(folder, "sojourn run a.toml --out r");
  CHECK(results_in(folder, "r") == results_in(folder, "before"));
  CHECK(walkers_drawn(folder, "r") == 0);
}

TEST_CASE("a run whose folder is moved writes no more to its path") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 1e14"));
  const Finished done =
      shell(folder, fmt::format("timeout 100 sojourn run a.toml --out r & {}; mv r old; sojourn "
                                "run a.toml --walkers 99 --steps 2 --out r; cp -r r new; wait $!",
                                await_sums("r")));
  CHECK(done.status == 3);
  CHECK(contains(done.err, "r: was moved or removed"));
  succeed(folder, "diff -r r new");
}

TEST_CASE("what did not fit in memory is found once there is more") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 100\n[sweep]\nsize = [[200, 200]]"));
  succeed(folder,
          "sojourn run a.toml --out whole && sojourn run a.toml --out r --memory-limit 200K");
  CHECK(results_in(folder, "r") != results_in(folder, "whole"));
  succeed(folder, "sojourn run a.toml --out r");
  CHECK(results_in(folder, "r") == results_in(folder, "whole"));
}

TEST_CASE("a signal stops a run with a partial report, and a second process is refused") {
  const auto [signal, status] = GENERATE(table<std::string, int>({{"INT", 130}, {"TERM", 143}}));
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 1e14\n[sweep]\nsteps = [4, 5]"));
  const Finished done =
      shell(folder, fmt::format("timeout 100 sojourn run a.toml --out r & {}; sojourn run a.toml "
                                "--out r 2>second; kill -{} $!; wait $!",
                                await_sums("r"), signal));
  CHECK(done.status == status);
  CHECK(contains(folder.read("second"), "r: is in use by another process"));
  CHECK(contains(folder.read("r/report.html"), "Partial results"));
  const auto results = nlohmann::json::parse(folder.read("r/results.json"));
  CHECK(results["partial"] == true);
  CHECK(results["points"][0]["finished"] == false);
  CHECK(results["points"][0]["guarantee"] == "anytime");
  CHECK(plausible({results["points"][0]["survivors"], results["points"][0]["walkers"]},
                  results["points"][0]["exact"]["survival"]));
  CHECK_FALSE(results["points"][1].contains("survival"));
}

TEST_CASE("a validation that is stopped does not pass") {
  const Folder folder;
  folder.write("a.toml", knight_config("walkers = 1000\n[validate]\nreplications = 1e6"));
  CHECK(
      shell(folder,
            fmt::format("sojourn validate a.toml --memory-limit 9G --out r & {}; kill $!; wait $!",
                        await_sums("r")))
          .status == 143);
  CHECK(contains(folder.read("r/validation.html"), "Partial results"));
  CHECK(nlohmann::json::parse(folder.read("r/validation.json"))["passed"] == false);
}

TEST_CASE("report needs only the folder, even after a kill") {
  const Folder folder;
  folder.write("a.toml", on_a_map);
  folder.write("m.txt", "S..\n.X.\n...\n");
  shell(folder, fmt::format("sojourn run a.toml --out r; sojourn run a.toml --out killed --walkers "
                            "1e14 & {}; kill -9 $!; wait",
                            await_sums("killed")));
  succeed(folder,
          "rm a.toml m.txt && cp -r r before && rm r/*.* && sojourn report r && diff -r r before");
  const auto partial = nlohmann::json::parse(succeed(folder, "sojourn report killed --json").out);
  CHECK(partial["partial"] == true);
  CHECK(partial["points"][0]["walkers"] > 0);
  CHECK(contains(shell(folder, "sojourn report none").err, "none: there is no such folder"));
}

TEST_CASE("a damaged store keeps all that is whole") {
  const Folder folder;
  folder.write(
      "a.toml",
      knight_config("walkers = 3000\nmethod = ['plain', 'importance']\n[sweep]\nsteps = [3, 4]"));
  succeed(folder, "sojourn run a.toml --out whole");
  const std::string journal = folder.read("whole/store/run.journal");
  std::mt19937 random(3);
  for (int trial = 0; trial < 12; ++trial) {
    std::string damaged = journal;
    const std::size_t at =
        trial < 3 ? 30 * static_cast<std::size_t>(trial) : random() % journal.size();
    const bool cut = trial % 3 == 0;
    if (cut) damaged.resize(at);
    if (!cut) damaged[at] = static_cast<char>(damaged[at] ^ 4);
    remove_all(folder.path() / "r");
    folder.write("r/store/run.journal", damaged);
    CAPTURE(trial, at);
    const int redrawn = shell(folder, "sojourn report r").status;
    CHECK((redrawn == 0 || redrawn == 2));
    CHECK(contains(succeed(folder, "sojourn run a.toml --out r").err, "r/store/run.journal"));
    CHECK(results_in(folder, "r") == results_in(folder, "whole"));
    // An estimate and its sums each stand in for the other.
    if (!cut) CHECK(walkers_drawn(folder, "r") == 0);
    CHECK_FALSE(contains(succeed(folder, "sojourn run a.toml --out r").err, "run.journal"));
  }
}

TEST_CASE("a full disk gives a clear message, and the run resumes") {
  const Folder folder;
  folder.write(
      "a.toml",
      knight_config("walkers = 3000\n[sweep]\nsteps = [3, 4, 5, 6]\nseed = [1, 2, 3, 4, 5]"));
  succeed(folder, "sojourn run a.toml --out whole");
  for (const int blocks : {1, 20, 60}) {
    const Finished done =
        shell(folder, fmt::format("ulimit -f {}; sojourn run a.toml --out r", blocks));
    CAPTURE(done.err);
    CHECK(done.status == 3);
    CHECK(contains(done.err, "cannot be written: File too large"));
    CHECK(contains(done.err, "the same command resumes"));
  }
  succeed(folder, "sojourn run a.toml --out r");
  CHECK(results_in(folder, "r") == results_in(folder, "whole"));
}

TEST_CASE("folders of format 1 open whole") {
  const Folder folder;
  succeed(folder, fmt::format("cp -r {}/* .", fixture("format-1")));

  succeed(folder,
          "sojourn report finished && sojourn merge shard-2 shard-1 --out merged && sojourn run "
          "experiment.toml --out killed");
  CHECK(contains(folder.read("finished/validation.json"), "\n  \"verdict\": \"inconclusive\""));
  const auto wanted = nlohmann::json::parse(folder.read("expected.json")).flatten();
  for (const std::string name : {"finished", "merged", "killed"}) {
    const auto found = nlohmann::json::parse(folder.read(name + "/results.json")).flatten();
    for (const auto& [key, value] : wanted.items()) {
      if (key.starts_with("/run/") || key == "/version") continue;
      // Its unfinished points go on with other random numbers.
      const bool is_drawn = (key.starts_with("/points/") && !contains(key, "/exact/")) ||
                            key.starts_with("/walk/paths/");
      if (name == "killed" && is_drawn) continue;
      if (name == "merged" && key.ends_with("/reason")) continue;  // shards store no words
      // What is worked out afresh may differ in its last digits on another system.
      const bool same = value.is_number_float() ? relative_error(found.at(key).get<double>(),
                                                                 value.get<double>()) < 1e-7
                                                : found.at(key) == value;
      if (!same) FAIL(name << key << " is " << found.at(key) << ", not " << value);
    }
  }
  CHECK(walkers_drawn(folder, "killed") < 1'000'000);
  succeed(folder, "sojourn run experiment.toml --out new");
  const auto point = [&](const std::string& name, std::size_t number) {
    return nlohmann::json::parse(folder.read(name + "/results.json"))["points"][number];
  };
  CHECK(point("killed", 0).at("walkers") == point("finished", 0).at("walkers"));
  CHECK(point("killed", 0).at("p_value") > 1e-6);
  for (const std::size_t number : {1U, 2U, 3U})
    CHECK(point("killed", number).at("survival") == point("new", number).at("survival"));

  succeed(folder, "sed -i '1s/.*/7be2304a sojourn-store 2/' finished/store/run.journal");
  CHECK(contains(shell(folder, "sojourn report finished").err, "format 2, from a later Sojourn"));
}

TEST_CASE("results without a store can be redrawn, and are not overwritten") {
  const Folder folder;
  folder.write("a.toml",
               on_a_map + "\nmethod = ['plain', 'splitting']\nstart = [[0, 0], 'uniform']");
  folder.write("m.txt", "S..\n.X.\n...\n");
  succeed(folder,
          "sojourn run a.toml --out r && rm -r r/store && mv r/report.html . && sojourn report r");
  // The JSON rounds what the figures are drawn from.
  const auto words = [&](const std::string& page) {
    return succeed(folder, "sed '/<svg/,/<.svg>/d' " + page).out;
  };
  CHECK(contains(words("report.html"), "Over the sweep"));
  CHECK(words("r/report.html") == words("report.html"));
  CHECK(shell(folder, "sojourn run a.toml --out r --seed 1").status == 2);
  CHECK(contains(
      shell(folder, "cp -r r cut; truncate -s 5000 cut/results.json; sojourn report cut").err,
      "cut/results.json: is damaged"));
  succeed(folder, "sojourn run a.toml --out r");
}

}  // namespace sojourn::test
