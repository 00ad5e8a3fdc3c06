// What users of a release rely on: its flags, its JSON fields and its folders.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

using Json = nlohmann::json;

const std::string copy_fixture = "cp -r '" SOJOURN_SOURCE_DIR "/tests/fixtures/release-0.2.0'/* .";

const std::string copy_latest = "cp -r '" SOJOURN_SOURCE_DIR "/tests/fixtures/release-61404c5'/* .";

/// Requires all that `wanted` has. Logarithms and quantiles may differ in their last digits on
/// another system.
void check_fields(const Json& found, const Json& wanted) {
  const Json all = found.flatten();
  const Json fields = wanted.flatten();
  for (const auto& [key, value] : fields.items()) {
    const bool same = value.is_number_float()
                          ? relative_error(all.at(key).get<double>(), value.get<double>()) < 1e-7
                          : all.at(key) == value;
    if (!same) FAIL(key << " is " << all.at(key) << ", not " << value);
  }
}

/// Only a finished point was stored with the words of its pilot.
Json without_reasons(Json points) {
  for (Json& point : points) point.erase("reason");
  return points;
}

Json points_in(const Folder& folder, const std::string& results) {
  return Json::parse(folder.read(results + "/results.json")).at("points");
}

}  // namespace

TEST_CASE("the commands of release 0.2.0 give its fields, and its exact answers") {
  const Folder folder;
  succeed(folder, copy_fixture);
  std::istringstream lines(folder.read("commands.jsonl"));
  int commands = 0;
  for (std::string line; std::getline(lines, line); ++commands) {
    const Json pinned = Json::parse(line);
    const std::string command = pinned.at("command");
    CAPTURE(command);
    const Finished done = shell(folder, "sojourn " + command + " --json");
    const Json found = Json::parse(done.out);
    const bool is_blind = contains(command, "--guide false");  // and so it has no estimate
    CHECK(done.status == (is_blind || found.value("verdict", "") == "inconclusive" ? 4 : 0));
    for (const std::string key : pinned.at("present")) {
      CAPTURE(key);
      CHECK(found.contains(Json::json_pointer(key)));
    }
    for (const auto& [key, wanted] : pinned.at("fields").items()) {
      const Json& value = found.at(Json::json_pointer(key));
      CAPTURE(key, value, wanted);
      if (contains(key, "error_bound")) {  // it may be tighter, and about as wide is as good
        CHECK(value <=
              (contains(key, "log10") ? wanted.get<double>() + 0.1 : 1.25 * wanted.get<double>()));
      } else if (found.value("interval", "") == "betting" && wanted.is_string() &&
                 key != "/method") {
        CHECK(found.at("evidence") ==
              (is_blind ? "none" : "proof"));  // in place of an asymptotic interval
      } else {
        check_fields(value, wanted);
      }
    }
  }
  CHECK(commands > 50);
}

TEST_CASE("folders without plans open with their numbers, for every method") {
  const Folder folder;
  succeed(folder, copy_latest + " && sojourn merge shard-2 shard-1 --out merged");
  const Json expected = Json::parse(folder.read("expected.json"));
  for (const auto& [name, points] : expected.items()) {
    CAPTURE(name);
    succeed(folder, "sojourn report " + name);
    check_fields(points_in(folder, name), name == "finished" ? points : without_reasons(points));
  }
  CHECK(expected.size() == 7);
  check_fields(points_in(folder, "merged"), without_reasons(expected.at("finished")));

  succeed(folder, "sojourn run experiment.toml --out finished");
  CHECK(walkers_drawn(folder, "finished") == 0);
  check_fields(points_in(folder, "finished"), expected.at("finished"));

  escape_rejection(folder,
                   "sojourn report study && sojourn merge study-1 study-2 --out whole && "
                   "cut -d, -f1-7 expected-replications.csv >wanted && for f in study whole; do "
                   "cut -d, -f1-7 $f/replications.csv | cmp - wanted || exit; done");
}

TEST_CASE(
    "a killed run without a plan keeps its counted walkers, and draws its weighted ones again") {
  const std::string method =
      GENERATE(as<std::string>(), "plain", "reference", "leap", "importance", "splitting", "auto");
  CAPTURE(method);
  const Folder folder;
  succeed(folder, copy_latest);
  const Json before = Json::parse(folder.read("expected.json")).at("killed/" + method).at(0);
  const std::uint64_t walkers = before.at("walkers").get<std::uint64_t>() + 65'536;
  succeed(folder, fmt::format("sojourn run one.toml --method {0} --walkers {1} --out killed/{0}",
                              method, walkers));
  const Json after = points_in(folder, "killed/" + method).at(0);
  CHECK(after.at("walkers") == walkers);
  CHECK(relative_error(after.at("survival").get<double>(),
                       after.at("exact").at("survival").get<double>()) <
        6 * after.at("relative_standard_error").get<double>() + 1e-6);
  if (method == "plain" || method == "reference" || method == "leap") {
    CHECK(walkers_drawn(folder, "killed/" + method) <= 65'536);
    CHECK(after.at("survivors") >= before.at("survivors"));
  } else {
    CHECK(walkers_drawn(folder, "killed/" + method) >= walkers);
  }
}

TEST_CASE("folders of release 0.2.0 open with their numbers, whatever their inputs now mean") {
  const Folder folder;
  succeed(folder, copy_fixture);
  for (const std::string name : {"stored/landscape", "stored/chain"}) {
    const Json wanted = points_in(folder, name + "/finished");
    succeed(folder, "cd " + name + " && sojourn report finished && sojourn merge 1 2 --out merged");
    for (const char* results : {"/finished", "/merged"}) {
      CAPTURE(name, results);
      check_fields(points_in(folder, name + results), wanted);
    }
  }
}

TEST_CASE("the flags of release 0.2.0 are all there") {
  const Folder folder;
  succeed(folder, copy_fixture);
  std::istringstream lines(folder.read("flags.txt"));
  for (std::string command, flags; lines >> command && std::getline(lines, flags);) {
    const std::string help = succeed(folder, "sojourn " + command + " --help").out;
    std::istringstream words(flags);
    for (std::string flag; words >> flag;) {
      CAPTURE(command, flag);
      CHECK(contains(help, "  " + flag + " "));
    }
  }
}

}  // namespace sojourn::test
