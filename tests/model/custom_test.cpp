// Users' own models, through the library and through examples/own_model.cpp.

#include <atomic>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

using Exit = std::optional<std::size_t>;

/// Gambler's ruin from 3, which ends at 0 and at `goal`.
struct Ruin {
  using State = std::int64_t;
  double up = 0.4;
  double down = 0.6;
  std::int64_t goal = 10;

  [[nodiscard]] static State start() { return 3; }
  void transitions(const State& from, Next<State>& next) const {
    from == 1 ? next.exit(down, 0) : next.state(down, from - 1);
    from + 1 == goal ? next.exit(up, 1) : next.state(up, from + 1);
  }
};

struct SteppedRuin : Ruin {
  double drawn_up = 0.4;

  Exit step(State& state, Random& random) const {
    state += random.uniform() < drawn_up ? 1 : -1;
    return state == 0 ? Exit(0) : state == goal ? Exit(1) : std::nullopt;
  }
};

/// By Sparre Andersen's theorem it stays above 0 for n steps with chance C(2n, n) / 4^n.
struct Gaussian {
  using State = double;
  std::function<void()> before_step{};

  [[nodiscard]] static State start() { return 0; }
  Exit step(State& x, Random& random) const {
    if (before_step) before_step();
    x += boost::random::normal_distribution<double>()(random);
    return x < 0 ? Exit(0) : std::nullopt;
  }
};

/// Any one of 100 parts fails in a step, or none, and the third failure is the end.
struct Parts {
  using State = std::array<std::uint8_t, 100>;

  [[nodiscard]] static State start() { return {}; }
  static void transitions(const State& from, Next<State>& next) {
    const auto failed = std::ranges::count(from, 1);
    for (std::size_t part = 0; part < from.size(); ++part) {
      State to = from;
      to.at(part) = 1;
      failed == 2 && to != from ? next.exit(0.001, 0) : next.state(0.001, to);
    }
    next.state(0.9, from);
  }
};

template <typename Rules>
Walk ruin(const Rules& rules, std::uint64_t steps = 20) {
  return custom_walk(rules, {.name = "ruin", .exits = {"ruined", "rich"}, .steps = steps});
}

Walk ruin_on_board(std::uint64_t steps, const std::string& top = "9") {
  return walk_from(
      "bounds = [[1, " + top +
      "]]\nmoves = [[1], [-1]]\nweights = [2, 3]\nstart = [3]\nsteps = " + std::to_string(steps));
}

nlohmann::json json_of(const Folder& folder, const std::string& command) {
  return nlohmann::json::parse(succeed(folder, command + " --json").out);
}

}  // namespace

TEST_CASE("a class with transitions is solved like the same walk on a board") {
  const Walk walk = GENERATE(ruin(Ruin{}), ruin(SteppedRuin{}));
  const ExactResult found = exact_survival(walk, {.rational = true});
  const ExactResult truth = exact_survival(ruin_on_board(20), {.rational = true});
  CHECK(found.fraction == truth.fraction);
  CHECK(relative_error(found.survival, *truth.fraction) <= found.relative_error_bound);
  const Lifetime lifetime = exact_lifetime(walk);
  const double rich = (std::pow(1.5, 3) - 1) / (std::pow(1.5, 10) - 1);
  CHECK(lifetime.exits.at(1).name == "rich");
  CHECK(relative_error(lifetime.exits.at(1).chance.to_double(), rich) < 1e-13);
}

TEST_CASE("a class with endless states is solved within a horizon") {
  CHECK(relative_error(exact_survival(ruin(Ruin{.goal = -1}, 300)).survival.to_double(),
                       exact_survival(ruin_on_board(300, "inf")).survival.to_double()) < 1e-12);
}

TEST_CASE("a class is simulated, with the same counts on any threads") {
  const auto [walk, truth] = GENERATE(table<Walk, double>(
      {{ruin(Ruin{}), exact_survival(ruin_on_board(20)).survival.to_double()},
       {ruin(SteppedRuin{}), exact_survival(ruin_on_board(20)).survival.to_double()},
       {custom_walk(Gaussian{}, {.name = "gaussian", .steps = 100}), 0.05634847900925642},
       {custom_walk(Parts{}, {.name = "parts", .steps = 3}), 1 - 0.1 * 0.099 * 0.098}}));
  const Estimate one = simulate_survival(walk, {.walkers = 50'000, .law = true}, {1});
  CHECK(plausible({one.survivors, one.walkers}, truth));
  CHECK(one.law->exits.front().share.count > 0);
  const Estimate many = simulate_survival(walk, {.walkers = 50'000}, {3});
  CHECK((one.survivors == many.survivors && one.walker_steps == many.walker_steps));
}

TEST_CASE("rare survival of a class is found by the weighted methods") {
  const double truth = exact_survival(ruin_on_board(600)).survival.to_double();
  REQUIRE(truth < 1e-18);
  const auto [walk, method] =
      GENERATE(table<Walk, Method>({{ruin(Ruin{}, 600), Method::importance},
                                    {ruin(Ruin{}, 600), Method::automatic},
                                    {ruin(SteppedRuin{}, 600), Method::splitting}}));
  const Estimate found = simulate_survival(
      walk, {.confidence = Confidence(0.9999), .method = method, .precision = 0.3});
  CHECK(found.interval.lower.to_double() < truth);
  CHECK(found.interval.upper.to_double() > truth);
  // Nothing can show that unguided walkers have missed no way, so they prove only a lower end.
  CHECK(found.evidence() == (method == Method::splitting ? Evidence::none : Evidence::proof));
  CHECK(found.interval.lower.to_double() > truth / (found.reliable ? 2 : 1e4));
}

TEST_CASE("validation tests a class's step against its transitions") {
  const Folder folder;
  const auto config = folder.write("a.toml", "[simulate]\nwalkers = 400");
  CHECK(validate_experiment(
      {.config = config, .folder = folder.path() / "right", .walk = ruin(SteppedRuin{})}));
  CHECK_FALSE(validate_experiment(
      {.config = config, .folder = folder.path() / "wrong", .walk = ruin(SteppedRuin{{}, 0.41})}));
}

TEST_CASE("a class that breaks its contract is told how") {
  const auto both = [](const Walk& walk, const std::string& part) {
    CHECK(contains(error_of([&] { exact_survival(walk); }), part));
    CHECK(contains(error_of([&] { simulate_survival(walk, {.walkers = 1000}); }), part));
  };
  both(ruin(Ruin{.up = 0.25, .down = 0.5}), "sum to 0.75");
  both(ruin(Ruin{.up = 0.75, .down = 0.5}), "sum to 1.25");
  both(ruin(Ruin{.up = -0.5, .down = 1.5}), "the chance -0.5");
  both(ruin(Ruin{.up = std::nan("")}), "the chance nan");
  both(custom_walk(SteppedRuin{}, {.name = "ruin", .steps = 20}),
       "gave the exit 1, but it has 1 exit");
  CHECK(contains(error_of([] { custom_walk(Ruin{}, {}); }), "name"));
  CHECK(contains(error_of([] {
                   custom_walk(Ruin{}, {.name = "a", .exits = {"b", "b"}});
                 }),
                 "twice"));
  CHECK(
      contains(error_of([] { exact_survival(custom_walk(Gaussian{}, {.name = "a", .steps = 1})); }),
               "transitions"));
}

TEST_CASE("an exception from a step reaches the caller, and finished work is kept") {
  struct Broken {};
  std::atomic<std::int64_t> steps_left = 1000;
  const Walk walk = custom_walk(Gaussian{[&] {
                                  if (--steps_left == 0) throw Broken{};
                                }},
                                {.name = "gaussian", .steps = 1});
  CHECK_THROWS_AS(simulate_survival(walk), Broken);

  const Folder folder;
  const auto config =
      folder.write("a.toml", "[simulate]\nwalkers = 3e5\n[sweep]\nsteps = [1, 2, 3, 4]");
  steps_left = 1'200'000;
  CHECK_THROWS_AS(
      run_experiment({.config = config, .folder = folder.path() / "cut", .walk = walk}, {1}),
      Broken);
  for (const char* name : {"cut", "whole"})
    run_experiment({.config = config, .folder = folder.path() / name, .walk = walk});
  CHECK(walkers_drawn(folder, "cut") < walkers_drawn(folder, "whole"));
  CHECK(results_in(folder, "cut") == results_in(folder, "whole"));
}

TEST_CASE("a program with its own model has every command, and its name keys the store") {
  const Folder folder;
  const double truth = json_of(folder, "own_model exact").at("survival");
  const nlohmann::json found = json_of(folder, "own_model simulate --walkers 1e5");
  CHECK(plausible({found.at("survivors"), 100'000}, truth));
  CHECK(relative_error(json_of(folder, "own_model exact --steps 11").at("survival").get<double>(),
                       1 - std::pow(0.7, 11)) < 1e-14);
  CHECK(json_of(folder, "own_model lifetime").at("mean_lifetime") > 11);
  CHECK(contains(succeed(folder, "own_model show").out, "10 dry"));
  folder.write("board.toml", "[walk]\nsize = [8, 8]");
  CHECK(contains(shell(folder, "own_model exact board.toml").err, "has its own model"));

  folder.write(
      "a.toml",
      "[simulate]\nwalkers = 2e4\n[sweep]\nsteps = [20, 200]\nmethod = ['plain', 'splitting']");
  succeed(folder,
          "own_model run a.toml --out whole && own_model run a.toml --shard 1/2 --out 1 && "
          "own_model run a.toml --shard 2/2 --out 2 && own_model merge 1 2 --out merged && "
          "sojourn report merged");
  CHECK(results_in(folder, "merged") == results_in(folder, "whole"));
  CHECK(contains(folder.read("whole/report.html"), "reservoir 1"));
  CHECK(contains(error_of([&] {
                   run_experiment({.config = folder.path() / "a.toml",
                                   .folder = folder.path() / "whole",
                                   .walk = ruin(Ruin{})});
                 }),
                 "different experiment"));
}

TEST_CASE("a program with its own model runs on MPI ranks", "[mpi]") {
  const Folder folder;
  succeed(folder, "own_model run --out whole && " + mpirun(2, "own_model") + " run --out ranks");
  CHECK(contains(folder.read("ranks/results.json"), "\"ranks\":2"));
  CHECK(results_in(folder, "ranks") == results_in(folder, "whole"));
}

}  // namespace sojourn::test
