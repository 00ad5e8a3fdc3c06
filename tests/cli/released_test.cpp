// What users of a release rely on: its flags, its JSON fields and its seeded results.

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

using Json = nlohmann::json;

const std::string copy_fixture = "cp -r '" SOJOURN_SOURCE_DIR "/tests/fixtures/release-0.2.0'/* .";

/// Scores a walker by its last column, and spends one of the trial's own random numbers.
class LastColumn final : public Estimator {
 public:
  [[nodiscard]] std::string name() const override { return "last-column"; }
  Probability replicate(Trial& trial) const override {
    Walker walker = trial.start();
    for (std::uint64_t step = 0; step < trial.steps(); ++step) walker.step();
    const auto extra = static_cast<std::int64_t>(trial() % 2);
    return Probability(walker.alive() ? static_cast<double>(walker.cell()[1] + extra) / 8 : 0);
  }
};

}  // namespace

TEST_CASE("the commands of release 0.2.0 give its results") {
  const Folder folder;
  succeed(folder, copy_fixture);
  std::istringstream lines(folder.read("results.jsonl"));
  int commands = 0;
  for (std::string line; std::getline(lines, line); ++commands) {
    const Json pinned = Json::parse(line);
    const std::string command = pinned.at("command");
    const Json found = Json::parse(succeed(folder, "sojourn " + command + " --json").out);
    // Walkers that now follow a new guide give other numbers, which must be compatible.
    Json fields = pinned.at("fields");
    const bool learns = found.value("pilot_steps", 0) != fields.value("/pilot_steps", 0) ||
                        found.value("guided", false) != fields.value("/guided", false);
    fields.erase("/pilot_steps");
    if (contains(command, "--guide false")) fields.erase("/reliable");
    if (learns && fields.contains("/survivors")) fields.erase("/walker_steps");
    if (learns && fields.contains("/guided")) {
      CAPTURE(command);
      CHECK(found.at("lower") < 1.1 * fields.at("/upper").get<double>());
      CHECK(found.at("upper") > 0.9 * fields.at("/lower").get<double>());
      continue;
    }
    for (const auto& [key, wanted] : fields.items()) {
      const Json& value = found.at(Json::json_pointer(key));
      if (contains(key, "error_bound")) {  // it may be tighter, and about as wide is as good
        CAPTURE(command, key);
        CHECK(value <=
              (contains(key, "log10") ? wanted.get<double>() + 0.1 : 1.25 * wanted.get<double>()));
        continue;
      }
      const Json& owner = found.at(Json::json_pointer(key).parent_pointer());
      const bool learned_point =
          &owner != &found && owner.contains("guided") && owner.contains("pilot_steps");
      // Logarithms and quantiles may differ in their last digits on another system.
      const bool same = wanted.is_number_float()
                            ? relative_error(value.get<double>(), wanted.get<double>()) <
                                  (learned_point ? 0.1 : 1e-9)
                            : value == wanted;
      if (!same) FAIL_CHECK(command << ": " << key << " is " << value << ", not " << wanted);
    }
  }
  CHECK(commands > 50);
}

TEST_CASE("folders of release 0.2.0 open with their numbers, whatever their inputs now mean") {
  const Folder folder;
  succeed(folder, copy_fixture);
  for (const std::string name : {"stored/landscape", "stored/chain"}) {
    const auto points = [&](const std::string& results) {
      return Json::parse(folder.read(name + results + "/results.json")).at("points").flatten();
    };
    const Json wanted = points("/finished");
    succeed(folder, "cd " + name + " && sojourn report finished && sojourn merge 1 2 --out merged");
    for (const char* results : {"/finished", "/merged"}) {
      const Json found = points(results);
      for (const auto& [key, value] : wanted.items()) {
        CAPTURE(name, results, key);
        CHECK((value.is_number_float()
                   ? relative_error(found.at(key).get<double>(), value.get<double>()) < 1e-7
                   : found.at(key) == value));
      }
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

TEST_CASE("a user's estimator gets the walkers that it got in release 0.2.0") {
  const Walk walk({.axes = box({8, 8}), .moves = knight_moves(), .start = Cell{3, 3}, .steps = 6});
  const Estimate estimate = simulate_survival(
      walk, {.walkers = 4096, .seed = 7, .estimator = std::make_shared<LastColumn>()});
  CHECK(estimate.walker_steps == 17702);
  CHECK(estimate.survival.to_double() * 4096 * 8 == 4268);
}

}  // namespace sojourn::test
