#include "input/config.hpp"

#include "core/rational_math.hpp"
#include "core/text.hpp"
#include "model/lattice/lattice.hpp"
#include "runner/experiment.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

using Flags = std::vector<std::pair<std::string, std::string>>;

const std::string knight = "[walk]\nsize = [8, 8]\nmoves = \"knight\"\nstart = [0, 0]\nsteps = 3\n";

std::unique_ptr<input::Config> config_of(const std::string& text, const Flags& flags = {}) {
  std::vector<input::Override> overrides;
  for (const auto& [key, value] : flags) overrides.push_back({input::find_key(key), value});
  return std::make_unique<input::Config>(input::ConfigText{"a.toml", text}, overrides,
                                         input::FileContext{.memory_limit = 1U << 30U});
}

simulate::Job job_of(const std::string& text, const Flags& flags = {}) {
  const auto config = config_of(text, flags);
  return runner::read_job(*config, config->settings());
}

std::uint64_t fingerprint(const std::string& text, const Flags& flags = {}) {
  return model_of(config_of(text, flags)->walk()).fingerprint();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string repeated(const std::string& part, int times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

}  // namespace

TEST_CASE("bad input is told with its line and cause") {
  const auto with = [](const std::string& from, const std::string& to) {
    return replaced(knight, from, to);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {with("steps", "stpes"), R"(a.toml:5: walk: unknown key "stpes". Did you mean "steps"?)"},
      {with("[walk]", "[wlak]"), R"(a.toml:1: unknown key "wlak". Did you mean "walk"?)"},
      {with("[walk]", ""), "a.toml:2: size: this key belongs under [walk]"},
      {with("= 3", "= true"), "a.toml:5: steps: expected a whole number from 0 to 100,000,000,000"},
      {with("= 3", "= -1"), "but found -1"},
      {with("= 3", "= 2.5"), "but found 2.5"},
      {with("= 3", "= nan"), "but found nan"},
      {with("= 3", "= 100000000001"), "a.toml:5: steps: 100000000001 is past the limit"},
      {with("steps = 3", ""), "a.toml:1: steps is needed"},
      {with("[0, 0]", "[0, 8]"), "a.toml:4: start: [0, 8] is off the board"},
      {with("[0, 0]", "[0]"), "a.toml:4: start: [0] has 1 number, but the board has 2 axes"},
      {with("[8, 8]", "[8,\n0]"), "a.toml:3: size[1]: 0 cells make no axis"},
      {with("[8, 8]", "[2, 2, 2, 2, 2, 2, 2, 2, 2]"), "9 axes are past the limit of 8"},
      {with("[8, 8]", "[8, 1e30]"), "a.toml:2: size[1]: 1e30 is past the limit"},
      {with("\"knight\"", "\"nite\""), "a.toml:3: moves: \"nite\" is not known"},
      {with("\"knight\"", "knight"), "need quotes"},
      {with("\"knight\"", "[[0, 1001]]"), "moves[0]: 1001 in [0, 1001] is past the limit of 1,000"},
      {with("\"knight\"", "[" + repeated("[0, 1],", 257) + "]"), "257 moves are past the limit"},
      {knight + "weights = [1, 2]", "a.toml:6: weights: 2 weights for 8 moves"},
      {with("\"knight\"", "[[0, 1]]\nweights = [-0.5]"), "a.toml:4: weights[0]: -0.5 is negative"},
      {with("\"knight\"", "[[0, 1]]\nweights = [0]"), "at least one must be positive"},
      {knight + "bounds = [[0, 7], [0, 7]]", "a.toml:6: bounds: size is given too"},
      {with("size = [8, 8]", "bounds = [[inf, 0], [0, 1]]"), "expected a whole number or -inf"},
      {with("size = [8, 8]", "bounds = [[0, inf], [0, 1]]\nboundary = 'wrap'"),
       "a.toml:3: boundary[0]"},
      {knight + "boundary = ['block']", "1 entry for 2 axes"},
      {knight + "walls = [[0, 0]]", "a.toml:4: start: [0, 0] is a wall"},
      {knight + "traps = [{ cells = [[1, 1]] },\n{ cells = [[1, 1]] }]",
       "a.toml:7: traps[1].cells[0]"},
      {knight + "traps = [{ cells = [], kill = 1.5 }]", "traps[0].kill: 1.5 is not a probability"},
      {knight + "traps = [{ cells = [], name = 'never' }]", "\"never\" is taken"},
      {knight + "halfspaces = [{ normal = [1, 1], min = 1 }]", "outside the half-space"},
      {knight + "threshold = 0.3", "there is no map"},
      {knight + "[simulate]\nwalkers = 0", "a.toml:7: walkers: expected a whole number from 1"},
      {knight + "[simulate]\nwalkers = 1.1e15", "past the limit of 1,000,000,000,000,000"},
      {knight + "[simulate]\nconfidence = 95",
       "a.toml:7: confidence: 95 is not a confidence level"},
      {knight + "[simulate]\nseed = 9223372036854775808", "in quotes"},
      {knight + "[sweep]\nsteps = 4", "a.toml:7: sweep.steps: expected a list"},
      {repeated("a.", 100'000) + "a = 1",
       "a.toml:1: lists, tables and dotted keys are nested past"},
      {"a = " + repeated("[", 65) + repeated("]", 65), "nested past the limit of 64"},
  };
  for (const auto& known : cases) {
    const std::string message = error_of([&] { job_of(known.first); });
    CAPTURE(message, known.second);
    CHECK(contains(message, known.second));
  }
}

TEST_CASE("a config reads the same however it was saved") {
  std::string utf16 = "\xFF\xFE";
  for (const char c : knight) utf16 += {c, '\0'};
  for (const std::string& text :
       {"\xEF\xBB\xBF" + knight, utf16, utf16.substr(2),
        replaced(knight, "\n", " \t\r\n") + "\r\n\r\n", replaced(knight, "\n", "\r"),
        "# caf\xE9\n" + knight, replaced(knight, "knight", "Knight"),
        replaced(knight, "= 3", "= 0.3e1"), "title = '" + repeated("[.", 500) + "'\n" + knight}) {
    CAPTURE(printable(text));
    CHECK(fingerprint(text) == fingerprint(knight));
  }
}

TEST_CASE("a weight keeps every digit typed") {
  const Walk walk = config_of(
                        "walk = { size = [3], start = [1], steps = 1, moves = 'nearest', traps = "
                        "[{ name = 'é→', cells = [] }], weights = [1e-400, 0.30000000000000001] }")
                        ->walk();
  const auto& moves = model_of(walk).homogeneous_lattice()->moves();
  CHECK(moves[0].probability / moves[1].probability ==
        Rational::parse("1e-400/0.30000000000000001"));
}

TEST_CASE("flags are read as the keys are, and win") {
  CHECK(fingerprint("", {{"size", "8x8"}, {"moves", "KNIGHT"}, {"start", "0,0"}, {"steps", "3"}}) ==
        fingerprint(knight));
  CHECK(fingerprint(knight, {{"bounds", "0:7,0:7"}, {"moves", "{leaper=[2,1]}"}}) ==
        fingerprint(knight));
  CHECK(fingerprint(knight, {{"moves", "1,0;-1,2"}, {"weights", "1/3,0.5"}}) ==
        fingerprint(knight, {{"moves", "[[1, 0], [-1, 2]]"}, {"weights", "[2, 3]"}}));
  for (const char* typed : {"1e3", "1_000", "01000"}) {
    CHECK(job_of(knight, {{"walkers", typed}}).options.walkers == 1000);
  }
  CHECK(job_of(knight, {{"seed", "18446744073709551615"}}).options.seed == ~std::uint64_t{0});
  CHECK(job_of(knight + "[simulate]\nseed = '9223372036854775808'").options.seed == std::uint64_t{1}
                                                                                        << 63U);
  CHECK(error_of([] { job_of(knight, {{"seed", "-1"}}); }).starts_with("--seed: expected"));
}

TEST_CASE("a sweep is the product of its lists, in the order written") {
  const std::string text = knight + "[sweep]\nsteps = [1, 3e0, 5]\nsize = [[4, 4], [8, 8]]\n";
  const auto config = config_of(text);
  const runner::Experiment experiment = runner::read_experiment(*config);
  CHECK(experiment.sweep.points() == 6);
  CHECK(experiment.sweep.describe(experiment.featured) == "steps = 3, size = [8, 8]");
  CHECK(experiment.jobs[4].walk.steps() == 5);
  CHECK(runner::read_experiment(*config_of(text, {{"steps", "2"}})).sweep.points() == 2);

  const auto bad = config_of(text + "start = [[5, 5]]");
  CHECK(
      contains(error_of([&] { runner::read_experiment(*bad); }), "point steps = 1, size = [4, 4]"));
  const std::string many = "[" + repeated("1,", 400) + "]\n";
  CHECK_THROWS_AS(
      runner::read_experiment(*config_of(knight + "[sweep]\nsteps = " + many + "seed = " + many)),
      LimitError);
}

TEST_CASE("files that are no config are refused") {
  const Folder folder;
  CHECK(contains(error_of([&] { read_walk(folder.path()); }), "is a folder"));
  CHECK(contains(error_of([&] { read_walk(folder.path() / "none.toml"); }), "cannot be opened"));
  CHECK_THROWS_AS(read_walk(folder.write("big.toml", std::string((16U << 20U) + 1, '#'))),
                  LimitError);
}

}  // namespace sojourn::test
