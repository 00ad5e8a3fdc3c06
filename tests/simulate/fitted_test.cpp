// Guides that are fitted to walkers.

#include <fmt/format.h>

#include <boost/random/normal_distribution.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "model/process/draws.hpp"
#include "runner/store/journal.hpp"
#include "simulate/fitted/estimate.hpp"
#include "simulate/fitted/population.hpp"
#include "simulate/fitted/rare_paths.hpp"
#include "simulate/fitted/scouting.hpp"
#include "simulate/fitted/trainer.hpp"
#include "support/beyond_tables.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

std::string process(const std::string& exits, const std::string& horizon,
                    const char* question = "exit = 'end'") {
  const std::string text = fmt::format(R"([process]
variables = {{ a = 0, b = 0, c = 0 }}
events = [
  {{ rate = 0.3, when = 'a < 12', change = {{ a = 1 }} }}, {{ rate = 'min(a, 1)', change = {{ a = -1 }} }},
  {{ rate = 0.2, when = 'b < 12', change = {{ b = 1 }} }}, {{ rate = 'b / 2', change = {{ b = -1 }} }},
  {{ rate = 0.4, set = {{ c = '1 - c' }} }}, {{ rate = 0.1, set = {{ a = 'a' }} }},
]
exits = {{ {} }}
{}
[question]
{}
)",
                                       exits, horizon, question);
  return contains(horizon, "steps") ? std::regex_replace(text, std::regex("rate"), "weight") : text;
}

std::vector<std::string> alternatives_of(const std::string& condition) {
  const auto [walk, exit, statistic] =
      question_from(process("end = '" + condition + "'", "time = 1"));
  const auto goal = simulate::goal_of(walk, {.exit = exit});
  std::vector<std::string> names;
  for (const auto& one : goal->alternatives) names.push_back(one.name.substr(5));
  return names;
}

/// A guided step on a network that was never fitted, which a test may alter.
struct UnfittedGuide {
  explicit UnfittedGuide(const std::string& config) : question(question_from(config)) {
    step.follow(network);
  }

  /// Of so many populations.
  stats::Moments chances(int count, std::uint64_t walkers) {
    stats::Moments found;
    for (int i = 0; i < count; ++i)
      found.add(simulate::walk_population(step, walkers, 1000, random, progress).chance);
    return found;
  }

  input::Question question;
  std::shared_ptr<const simulate::Goal> goal =
      simulate::goal_of(question.walk, {.exit = question.exit});
  Random random{3};
  Execution execution{};
  Progress progress{execution, 0};
  simulate::GuidedStep step{*goal, 0, simulate::GuidedStep::Scope::whole, execution.kernel};
  simulate::GuideNetwork network = simulate::first_network(*goal, 0, step, random);
};

/// How far from the truth, in logs, most guides are after three phases: at the start, or at a
/// walker.
double median_forecast_error(const std::string& config, double truth,
                             std::optional<simulate::GuidedWalker> walker = {}) {
  const auto [walk, exit, statistic] = question_from(config);
  const auto goal = simulate::goal_of(walk, {.exit = exit});
  const Execution execution;
  const ThreadPool pool(execution);
  Progress progress(execution, 0);
  std::array<double, 5> errors{};
  for (std::uint64_t seed = 0; double& error : errors) {
    simulate::Trainer trainer(*goal, 0, simulate::Terms::all, Random(seed++), execution.kernel);
    while (trainer.phases() < 3) trainer.train(pool, progress);
    simulate::GuidedStep step(*goal, 0, simulate::GuidedStep::Scope::alone, execution.kernel);
    step.follow(trainer.network());
    if (walker) step.look_at(*walker);
    error = std::abs((walker ? walker->value : trainer.forecast()) - std::log(truth));
  }
  std::ranges::sort(errors);
  return errors[2];
}

bool holds(const Estimate& estimate, double truth) {
  return estimate.interval.lower.to_double() <= truth &&
         truth <= estimate.interval.upper.to_double();
}

/// Right walkers fail its checks about once in a thousand.
void check_found(const Estimate& estimate, double truth) {
  CAPTURE(estimate.survival.to_string(), truth, estimate.warnings);
  CHECK(estimate.guide == GuideKind::fitted);
  CHECK(estimate.evidence() == Evidence::diagnostics);
  CHECK(estimate.target_met == true);
  CHECK(holds(estimate, truth));
  CHECK(estimate.proven_lower.to_double() <= truth);
  CHECK(estimate.proven_lower.to_double() > truth / 2);
}

SimulationOptions to_a_tenth(const std::optional<ExitQuestion>& exit, std::uint64_t seed = 0) {
  return {.seed = seed,
          .confidence = Confidence(0.999),
          .method = Method::automatic,
          .precision = 0.1,
          .max_steps = 1'000'000'000,
          .exit = exit};
}

/// A walk with a drift in a real number, beside one that does not matter.
struct Reservoir {
  struct State {
    double level;
    double weather;
  };
  [[nodiscard]] static State start() { return {0, 0}; }
  [[nodiscard]] static double score(const State& state) { return state.level; }
  static std::optional<std::size_t> step(State& state, Random& random) {
    state.weather = 0.9 * state.weather + boost::random::normal_distribution()(random);
    state.level += random.uniform() < 1.0 / 3 ? 0.25 : -0.25;
    return state.level >= 9.75 ? std::optional<std::size_t>(0)
           : state.level < 0   ? std::optional<std::size_t>(1)
                               : std::nullopt;
  }
};

}  // namespace

TEST_CASE("an exit is split into its alternatives") {
  using Names = std::vector<std::string>;
  CHECK(alternatives_of("a > 3 or b == 2") == Names{"a > 3", "b == 2"});
  CHECK(alternatives_of("not (a <= 3 and b < 2)") == Names{"a > 3", "b >= 2"});
  CHECK(alternatives_of("c and (a > 3 or b > 2)") == Names{"c != 0 and a > 3", "c != 0 and b > 2"});
  CHECK(alternatives_of("max(a - 5, b - 9) >= 0") == Names{"a - 5 >= 0", "b - 9 >= 0"});
  CHECK(alternatives_of("9 - 2 * max(a, b) < 0") == Names{"9 - 2 * a < 0", "9 - 2 * b < 0"});
  CHECK(alternatives_of("min(a, b) > 4") == Names{"a > 4 and b > 4"});
  CHECK(alternatives_of("abs(a - b) > 4") == Names{"a - b > 4", "0 - (a - b) > 4"});
  CHECK(alternatives_of("(a - 3) * (b - 4) == 0") == Names{"a - 3 == 0", "b - 4 == 0"});
}

TEST_CASE("a widened draw has the density that it is weighed by") {
  using enum model::Distribution;
  const auto [kind, first, second] =
      GENERATE(table<model::Distribution, double, double>({{normal, 3, 0.5},
                                                           {uniform, -1, 4},
                                                           {exponential, 7, 0},
                                                           {poisson, 0.3, 0},
                                                           {poisson, 40, 0},
                                                           {binomial, 12, 0.2},
                                                           {binomial, 1, 0.9}}));
  const auto index = static_cast<std::uint64_t>(kind);
  const model::WidenedDraw widened(index, first, second);
  Random random(1);
  // With half of the draws from each, the weights are at most 2 and have the mean 1.
  constexpr int count = 40'000;
  double sum = 0;
  for (int i = 0; i < count; ++i)
    sum += 2 / (1 + widened.density_ratio(i % 2 == 0
                                              ? widened.draw(random)
                                              : model::draw_value(index, first, second, random)));
  CAPTURE(kind, first);
  CHECK(std::abs(sum / count - 1) < 0.02);
}

TEST_CASE("walkers are unbiased under a network that was never fitted", "[heavy]") {
  using namespace simulate;
  const std::string config = GENERATE(
      process("end = 'a >= 3 or b >= 2 or a + b >= 3', other = 'c == 1 and a == 2'", "time = 6"),
      process("end = 'max(a, b) >= 3'", "time = 8"),
      process("end = 'a * b == 2 or b > 2'", "steps = 12"),
      process("end = 'a >= 3', other = 'b >= 2'", ""), process("end = 'a >= 2'", "time = 9", ""),
      process("end = 'a + b == 0'", "time = 2", ""), process("end = 'a + c >= 2'", "steps = 9", ""),
      std::string(
          "[walk]\nsize = [5, 4]\nmoves = 'king'\nstart = 'uniform'\nsteps = 4\nkill = 'x0 / 20'\n"
          "boundary = ['absorb', 'block']\ntraps = [{ where = 'x1 == 2', kill = 0.5 "
          "}]\n[question]\nexit = 'any'"),
      std::string("[walk]\nsize = [6]\nmoves = 'nearest'\nrates = ['1 + x0', 2]\nstart = "
                  "[3]\ntime = 1.5"));
  CAPTURE(config);
  const auto [walk, exit, statistic] = question_from(config);
  const auto goal = goal_of(walk, {.exit = exit});
  Random random(2);
  const Execution execution;
  Progress progress(execution, 0);
  stats::Moments found;
  double error = 1;
  // Such a network's weights have a long tail, so it may take more of them to have the power.
  for (int round = 0; round < 8 && error >= 0.04; ++round) {
    std::vector<double> values(1600);
    for (std::size_t alternative = 0; alternative < goal->alternatives.size(); ++alternative) {
      GuidedStep step(*goal, alternative, GuidedStep::Scope::whole, execution.kernel);
      GuideNetwork network = first_network(*goal, alternative, step, random);
      for (float& weight : network.weights)
        weight += static_cast<float>(random.uniform() - 0.5) / 20;
      network.weights[NetworkLayout(network).first_own() - sums_count] -= 2;
      step.follow(network);
      for (double& value : values)
        value += walk_population(step, 24, 1000, random, progress).chance.to_double();
    }
    for (const double value : values) found.add(ExtFloat(value));
    error = std::sqrt(found.relative_variance() / static_cast<double>(found.count()));
  }
  CHECK(error < 0.04);
  CHECK(relative_error(found.mean().to_double(),
                       exact_survival(walk, {.exit = exit}).survival.to_double()) < 4.5 * error);
}

TEST_CASE("walkers that draw are unbiased too") {
  // Each draw passes 3 with the chance exp(-3), and there are two of them, or two in the mean.
  const bool is_timed = GENERATE(false, true);
  UnfittedGuide guide(
      fmt::format("[process]\nreals = {{ x = 0 }}\nevents = [{{ {} = 1, set = {{ x = "
                  "'exponential(1)' }} }}]\nexits = {{ end = 'x > 3' }}\n{} = 2\n"
                  "[question]\nexit = 'end'",
                  is_timed ? "rate" : "weight", is_timed ? "time" : "steps"));
  const stats::Moments found = guide.chances(200, 16);
  const double error = std::sqrt(found.relative_variance() / 200);
  const double each = std::exp(-3);
  CHECK(error < 0.03);
  CHECK(relative_error(found.mean().to_double(),
                       is_timed ? -std::expm1(-2 * each) : each * (2 - each)) < 4.5 * error);
}

TEST_CASE("states that a guide wrongly writes off are still seen") {
  using namespace simulate;
  const bool is_timed = GENERATE(false, true);
  UnfittedGuide guide(
      fmt::format("[process]\nvariables = {{ y = 1, x = 0 }}\nevents = [{{ {0} = "
                  "'0.2 + 2 * (y == 0)', set = {{ y = '1 - y' }} }}, "
                  "{{ {0} = '1 + y', change = {{ x = 1 }} }}]\nexits = {{ end = 'x > "
                  "5' }}\n{1}\n[question]\nexit = 'end'",
                  is_timed ? "rate" : "weight", is_timed ? "time = 3" : "steps = 9"));
  // h is a million times too low where y is 0.
  GuideNetwork& network = guide.network;
  const NetworkLayout layout(network);
  std::ranges::fill(network.weights, 0.F);
  network.weights[layout.first_own() - sums_count] = -12;
  const std::vector<std::uint32_t>& seen = guide.goal->alternatives[0].variables;
  const auto y = static_cast<std::size_t>(std::ranges::find(seen, 0U) - seen.begin());
  network.weights[layout.first_own() + layout.features() - 1 + network.places[y]] = 14;
  const stats::Moments found = guide.chances(400, 200);
  const double error = std::sqrt(found.relative_variance() / 400);
  CHECK(error < 0.05);
  CHECK(
      relative_error(
          found.mean().to_double(),
          exact_survival(guide.question.walk, {.exit = guide.question.exit}).survival.to_double()) <
      4.5 * error);
}

TEST_CASE("a trial ends when its steps are spent, and says what it left") {
  using namespace simulate;
  UnfittedGuide guide(process("end = 'a >= 11'", "time = 1e6"));
  guide.step.steps = 0;
  CHECK(!walk_population(guide.step, 16, 1'000'000, guide.random, guide.progress, 100)
             .overdue.is_zero());
  CHECK(guide.step.steps < 1000);
}

TEST_CASE("a class of states that the network cannot tell apart gives no false claim", "[heavy]") {
  const Walk walk = walk_from(
      "size = [9]\nmoves = [[4], [-4], [1], [0]]\nweights = [4, 4, 0.01, 6]\nstart = [1]\nsteps = "
      "300");
  const Estimate found = simulate_survival(walk, {.confidence = Confidence(0.999),
                                                  .method = Method::automatic,
                                                  .precision = 0.1,
                                                  .max_steps = 6'000'000,
                                                  .fit_guide = true});
  CHECK(holds(found, exact_survival(walk).survival.to_double()));
}

TEST_CASE("a fitted guide sees a few listed cells", "[heavy]") {
  const auto [walk, exit, statistic] = question_from(
      "[walk]\nsize = [30, 30]\nboundary = 'block'\nmoves = 'nearest'\nweights = [1, 3, 1, "
      "3]\nstart = [15, 15]\n"
      "kill = 0.2\ntraps = [{ cells = [[2, 27], [27, 2]], name = 'end' }]\n[question]\nexit = "
      "'end'");
  SimulationOptions options = to_a_tenth(exit);
  options.fit_guide = true;
  const Estimate found = simulate_survival(walk, options);
  check_found(found, exact_survival(walk, {.exit = exit}).survival.to_double());
  CHECK(found.alternatives.size() == 2);
}

TEST_CASE("a route that is open only near the start is learned early", "[heavy]") {
  // The repressor soon grows to 28, and from there the other gene is far less likely to win.
  const std::string config = R"([process]
variables = { repressor = 9, other = 0 }
events = [
  { rate = '28 / (1 + other ^ 9)', when = 'repressor < 90', change = { repressor = 1 } },
  { rate = '28 / (1 + min(repressor, 60) ^ 9)', change = { other = 1 } },
  { rate = 'repressor', change = { repressor = -1 } }, { rate = 'other', change = { other = -1 } },
]
exits = { end = 'other >= 12' }
time = 12
[question]
exit = 'end')";
  const auto [walk, exit, statistic] = question_from(config);
  CHECK(median_forecast_error(config, exact_survival(walk, {.exit = exit}).survival.to_double()) <
        1);
}

TEST_CASE("survival over a long time is learned early", "[heavy]") {
  const VastModel drawn = ring_of_patches(8, 300);
  CHECK(median_forecast_error(drawn.config, drawn.truth) < 3);
}

TEST_CASE("states with just enough steps left are not written off with those that have too few",
          "[heavy]") {
  const auto knight = [](int start, int steps) {
    return fmt::format(
        "[walk]\nsize = [201, 201]\nmoves = 'knight'\nstart = [{}, 100]\nsteps = {}\n"
        "[question]\nexit = 'axis0-low'\n",
        start, steps);
  };
  const auto [walk, exit, statistic] = question_from(knight(26, 16));
  const double truth = exact_survival(walk, {.exit = exit}).survival.to_double();
  CHECK(median_forecast_error(knight(100, 80), truth, {{{26, 100}, 16}}) < 3.5);
}

TEST_CASE("a variable's 0 is special only where a population may die out") {
  const auto may_count = [](const std::string& condition) {
    const auto [walk, exit, statistic] =
        question_from(process("end = '" + condition + "'", "time = 1", ""));
    return simulate::goal_of(walk, {})->outline.may_count;
  };
  CHECK_FALSE(may_count("a > 3 or b > 3"));
  CHECK(may_count("a + b == 0"));
}

TEST_CASE("a fit that diverges among many patches starts again with fewer terms", "[heavy]") {
  const input::Question question = question_from(ring_of_patches(30, 250).config);
  const auto goal = simulate::goal_of(question.walk, {});
  const simulate::FitOptions options{{}, 60'000'000, 1, std::nullopt, 100'000'000};
  CHECK(simulate::fit_guide(*goal, options, {}).doubt == "");
}

TEST_CASE("routes that hide in a sum are found", "[heavy]") {
  const VastModel drawn = vast_model(15);
  const auto [walk, exit, statistic] = question_from(drawn.config);
  check_found(simulate_survival(walk, to_a_tenth(exit)), drawn.truth);
}

TEST_CASE("with no hint, rare chances are found where no table fits", "[heavy]") {
  const std::uint64_t seed = GENERATE(0U, 2U, 4U, 6U, 9U);
  const VastModel drawn = vast_model(seed);
  CAPTURE(drawn.family);
  const auto [walk, exit, statistic] = question_from(drawn.config);
  check_found(simulate_survival(walk, to_a_tenth(exit)), drawn.truth);
}

TEST_CASE("a class with only a step and a score gets a chance of 1e-12", "[heavy]") {
  const Walk walk = custom_walk(Reservoir{}, {.name = "reservoir", .exits = {"full", "dry"}});
  check_found(simulate_survival(walk, to_a_tenth(ExitQuestion{"full", true})), 1 / (0x1p40 - 1));
}

TEST_CASE("one draw that is far out is found", "[heavy]") {
  const auto [walk, exit, statistic] = question_from(
      "[process]\nreals = { x = 0 }\nevents = [{ set = { x = 'normal(0, 1)' } }]\nexits = { end = "
      "'x > 7' }\nsteps = 10\n[question]\nexit = 'end'");
  check_found(simulate_survival(walk, to_a_tenth(exit)), 10 * std::erfc(7 / std::sqrt(2.0)) / 2);
}

TEST_CASE(
    "a fitted guide gives each alternative's share, and the same bits on any threads and kernels",
    "[heavy]") {
  const auto chance = [](const std::string& condition) {
    const auto [walk, exit, statistic] =
        question_from(process("end = '" + condition + "'", "time = 5"));
    return exact_survival(walk, {.exit = exit}).survival.to_double();
  };
  const auto [walk, exit, statistic] =
      question_from(process("end = 'a >= 11 or b >= 9'", "time = 5"));
  SimulationOptions options = to_a_tenth(exit);
  options.fit_guide = true;
  options.score = "-a - b";  // it misleads
  const Estimate found = simulate_survival(walk, options, {3});
  const double truth = chance("a >= 11 or b >= 9");
  check_found(found, truth);
  REQUIRE(found.alternatives.size() == 2);
  CHECK(std::abs(found.alternatives[0].share - chance("a >= 11") / truth) <
        4.5 * found.alternatives[0].standard_error);
  CHECK(found.alternatives[0].standard_error < 0.02);
  CHECK(simulate_survival(walk, options, {1, Kernel("scalar")}).survival == found.survival);
}

TEST_CASE("a guide that the budget leaves unchecked gives bounds and no estimate") {
  const VastModel drawn = vast_model(6);
  const auto [walk, exit, statistic] = question_from(drawn.config);
  const Estimate found = simulate_survival(walk, {.method = Method::splitting,
                                                  .precision = 0.1,
                                                  .max_steps = 200'000,
                                                  .exit = exit,
                                                  .fit_guide = true});
  CHECK(found.evidence() == Evidence::none);
  CHECK(holds(found, drawn.truth));
  CHECK(found.walker_steps < 400'000);
  CHECK(contains(found.warnings.at(0), "max_steps"));
}

TEST_CASE("looks that disagree give no estimate") {
  const auto assessed = [](double second) {
    simulate::Sample sample;
    sample.parts.resize(4);
    for (int i = 0; i < 64; ++i) {
      const double noise = 1e-9 * (0.8 + i % 5 / 10.0);
      sample.parts[0].add(ExtFloat(noise));
      sample.parts[1].add(ExtFloat(second * noise));
      sample.parts[3].add(ExtFloat());
      sample.survival.add(ExtFloat((1 + second) * noise / 2));
    }
    const simulate::Plan plan{.series = {.population = 100}, .fitted = simulate::FittedGuide()};
    simulate::Assessment found = simulate::assess(sample.survival, plan);
    simulate::check_parts(sample, plan, found);
    return found;
  };
  CHECK(contains(assessed(1.2).doubt, "disagree"));
  CHECK(assessed(1.2).interval.upper == Probability(1));
  CHECK(assessed(1.08).doubt.empty());
  CHECK(assessed(1.08).interval.upper.to_double() > 1.1e-9);
}

TEST_CASE("a replicate far above the rest raises the upper end by more than its spread does") {
  const auto raised = [](double last) {
    simulate::Sample sample;
    sample.parts.resize(3);
    for (int i = 0; i < 600; ++i) {
      const ExtFloat value(1e-9 * (i == 599 ? last : 0.6 + i % 5 / 5.0));
      for (stats::Moments* sum : {&sample.survival, sample.parts.data(), &sample.parts[1]})
        sum->add(value);
      sample.parts[2].add(ExtFloat());
    }
    const simulate::Plan plan{.series = {.population = 1'000'000},
                              .fitted = simulate::FittedGuide()};
    simulate::Assessment found = simulate::assess(sample.survival, plan);
    const double before = found.interval.upper.to_double();
    simulate::check_parts(sample, plan, found);
    return found.interval.upper.to_double() / before - 1;
  };
  CHECK(raised(1.4) < 1e-4);
  CHECK(raised(8) > 0.03);
  CHECK(raised(8) < 0.04);
}

TEST_CASE("a score or a fitted guide that cannot apply is refused") {
  const Folder folder;
  folder.write("p.toml", process("end = 'a >= 11'", "time = 5"));
  const Finished misspelt = shell(folder, "sojourn simulate p.toml --score 'a + d'");
  CHECK(misspelt.status == 2);
  CHECK(contains(misspelt.err, "score"));
  folder.write(
      "w.toml",
      "[walk]\nsize = [9]\nmoves = 'nearest'\nstart = [4]\nsteps = 5\nkill = 'random(1) / 2'");
  const Finished blind = shell(folder, "sojourn simulate w.toml --guide fitted");
  CHECK(blind.status == 2);
  CHECK(contains(blind.err, "whose rules are formulas"));
}

TEST_CASE("the paths that are shown end when true walkers that meet the goal do") {
  const auto config = [](int time) {
    return process("end = 'a >= 3'", fmt::format("time = {}", time));
  };
  const auto chance_within = [&](int time) {
    const auto [walk, exit, statistic] = question_from(config(time));
    return exact_survival(walk, {.exit = exit}).survival.to_double();
  };
  const UnfittedGuide guide(config(20));
  simulate::Fit fit{.shares = {1}};
  fit.guide.parts.assign(simulate::looks, {guide.network, 1, 1000});
  std::uint64_t paths = 0;
  std::uint64_t early = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const simulate::Traces traces = simulate::trace_rare_event(
        model_of(guide.question.walk), *guide.goal, fit, Random(seed), guide.execution.kernel);
    paths += traces.walkers.size();
    for (const simulate::Trace& trace : traces.walkers) early += trace.times.back() <= 10 ? 1U : 0U;
  }
  CAPTURE(early);
  CHECK(paths == 1000);
  CHECK(plausible({early, paths}, chance_within(10) / chance_within(20)));
}

TEST_CASE("a fitted guide is stored, and its report shows how the event happens", "[heavy]") {
  const Folder folder;
  folder.write("p.toml", process("end = 'a >= 11 or b >= 9'", "time = 5") +
                             "[simulate]\nmethod = 'auto'\nguide = 'fitted'\nwalkers = 200000\n");
  succeed(folder, "sojourn run p.toml --out whole");
  const auto point = nlohmann::json::parse(folder.read("whole/results.json"))["points"][0];
  CHECK(point["guide"] == "fitted");
  CHECK(point["alternatives"][1]["name"] == "end: b >= 9");
  const std::string report = folder.read("whole/report.html");
  CHECK(contains(report, "How it happens"));
  CHECK(contains(report, "b &gt;= 9"));
  CHECK(contains(report, "steered to the event"));

  const std::string await_plan =
      "for i in $(seq 3000); do grep -qs 'end: b >= 9' cut/store/*.journal && break; sleep 0.02; "
      "done";
  shell(folder, "sojourn run p.toml --out cut --threads 1 & " + await_plan + "; kill -9 $!; wait");
  succeed(folder, "sojourn run p.toml --out cut");
  CHECK(results_in(folder, "cut") == results_in(folder, "whole"));
  succeed(folder, "sojourn report whole");
  CHECK(folder.read("whole/report.html") == report);
}

TEST_CASE("shards take a fitted guide from another shard's folder", "[heavy]") {
  const Folder folder;
  folder.write("p.toml", process("end = 'a >= 11'", "time = 5") +
                             "[simulate]\nmethod = 'auto'\nguide = 'fitted'\nwalkers = 200000\n");
  succeed(folder, "sojourn run p.toml --out whole");
  succeed(folder, "sojourn run p.toml --shard 1/2 --out 1");
  // The lock stands for a shard that is still at work.
  succeed(folder,
          "exec 9< 1/store/lock; flock 9; sojourn run p.toml --shard 2/2 --out 2 --guides-from 1");
  succeed(folder, "sojourn merge 1 2 --out all");
  CHECK(results_in(folder, "all") == results_in(folder, "whole"));

  // A plan that was made anew would not have this mark.
  const std::string reason =
      nlohmann::json::parse(folder.read("whole/results.json"))["points"][0]["reason"];
  const std::filesystem::path journal = folder.path() / "1/store/run.journal";
  std::string marked;
  runner::read_journal(journal, [&](std::string_view kind, std::string_view json) {
    if (const std::size_t at = json.find(reason); at != std::string_view::npos)
      marked += runner::journal_line(kind, std::string(json).insert(at, "Taken over. "));
  });
  runner::write_journal(journal, [&](std::ostream& out) { out << marked; });
  succeed(folder, "sojourn run p.toml --out taken --guides-from 1");
  CHECK(contains(folder.read("taken/results.json"), "Taken over. "));

  for (const char* flags : {"--guides-from 1 --seed 1", "--guides-from nowhere"}) {
    const Finished refused = shell(folder, fmt::format("sojourn run p.toml --out no {}", flags));
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "holds no fitted guide of this experiment"));
    CHECK(!exists(folder.path() / "no"));
  }
}

TEST_CASE("ranks share the walkers of a fitted guide", "[mpi][heavy]") {
  const Folder folder;
  folder.write("p.toml", process("end = 'a >= 11'", "time = 5") +
                             "[simulate]\nmethod = 'auto'\nguide = 'fitted'\nwalkers = 100000\n");
  succeed(folder, "sojourn run p.toml --out one");
  succeed(folder, mpirun(2) + " run p.toml --out two --threads 1");
  CHECK(results_in(folder, "two") == results_in(folder, "one"));
}

// scripts/hiding-walks runs this.
TEST_CASE("rare chances are found on many models beyond tables", "[.hiding-beyond]") {
  const std::uint64_t first = from_environment("FIRST_SEED", 0);
  const std::uint64_t count = from_environment("WALKS", 200);
  std::uint64_t met = 0;
  std::uint64_t misses = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const VastModel drawn = vast_model(seed);
    const auto [walk, exit, statistic] = question_from(drawn.config);
    const Estimate found = simulate_survival(walk, to_a_tenth(exit, seed));
    const double ratio = found.survival.to_double() / drawn.truth;
    met += found.target_met == true ? 1U : 0U;
    misses += holds(found, drawn.truth) ? 0U : 1U;
    fmt::print("{:4} {:24} {:9.2e} {:8.1e} steps  {}{}\n", seed, drawn.family, drawn.truth,
               static_cast<double>(found.walker_steps),
               found.reliable ? fmt::format("{:.3f} of it", ratio) : "no estimate",
               !holds(found, drawn.truth) ? ", MISSED"
               : found.target_met != true ? ", short of the target"
                                          : "");
    static_cast<void>(std::fflush(stdout));
    if (found.reliable) CHECK(std::max(ratio, 1 / ratio) < 1.3);
  }
  fmt::print("Of {}, {} met the target and {} missed the truth.\n", count, met, misses);
  CHECK(10 * met >= 9 * count);
  CHECK(100 * misses <= count);
}

}  // namespace sojourn::test
