// Chains through the library: against lattices, against known answers, and at the extremes.

#include <fmt/format.h>

#include <map>
#include <random>

#include "model/chain/weights.hpp"
#include "support/as_chain.hpp"
#include "support/catch.hpp"
#include "support/enumerate.hpp"
#include "support/helpers.hpp"
#include "support/random_walks.hpp"

namespace sojourn::test {
namespace {

using ByName = std::map<std::string, Probability>;

ByName by_name(const std::vector<ExitChance>& exits) {
  ByName found;
  for (const ExitChance& exit : exits) found[exit.name] = exit.chance;
  return found;
}

ByName by_name(const Walk& walk, const CellValues& cells) {
  ByName found;
  for (std::size_t i = 0; i < cells.values.size(); ++i)
    found[walk.name_of(cells.cell(i))] = cells.values[i];
  return found;
}

bool close(Probability value, Probability truth, double bound) {
  return relative_error(value, to_rational(ExtFloat(truth))) <= bound;
}

/// `found` may have more names.
void require_close(ByName found, const ByName& wanted, double bound) {
  for (const auto& [name, value] : wanted) {
    CAPTURE(name, value.to_string(17), found[name].to_string(17));
    REQUIRE(close(found[name], value, bound));
  }
}

std::string fraction(const Walk& walk) {
  return exact_survival(walk, {.rational = true}).fraction->to_string();
}

/// A square grid whose sides absorb, with its states in a scrambled order.
Chain scrambled_grid(int side) {
  const auto name = [&](int row, int column) {
    return std::min(row, column) < 0 || std::max(row, column) == side
               ? "out"
               : std::to_string((row * side + column) * 7919 % 1'000'003);
  };
  std::vector<Edge> edges;
  const Rational one = 1;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      for (const Move& move : nearest_moves(2))
        edges.push_back({name(row, column),
                         name(row + static_cast<int>(move[0]), column + static_cast<int>(move[1])),
                         one});
    }
  }
  return Chain({edges_from_list(edges), name(side / 2, side / 2)});
}

}  // namespace

TEST_CASE("a lattice walk and the same walk as a chain have the same exact answers") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const WalkSpec spec = random_walk(
        seed, {.bounded = true, .extreme = seed % 4 == 0, .most_axes = 2, .most_steps = 4});
    const Walk walk(spec);
    const Chain chain(as_chain(spec));

    const Rational truth = enumerate_paths(spec).survival.back();
    const ExactResult exact = exact_survival(chain);
    REQUIRE(relative_error(exact.survival, truth) <= exact.relative_error_bound);
    REQUIRE(fraction(chain) == truth.to_string());

    const LifetimeLaw law = exact_law(chain);
    const LifetimeLaw wanted = exact_law(walk);
    const double bound = law.relative_error_bound + wanted.relative_error_bound;
    REQUIRE(law.exits.size() == wanted.exits.size());
    require_close(by_name(law.exits), by_name(wanted.exits), bound);
    for (std::size_t i = 0; i < law.points.size(); ++i)
      REQUIRE(close(law.points[i].death, wanted.points[i].death, bound));
    require_close(by_name(chain, exact_position(chain)), by_name(walk, exact_position(walk)),
                  1e-12);
    require_close(by_name(chain, exact_survival_by_start(chain)),
                  by_name(walk, exact_survival_by_start(walk)), 1e-12);

    const LifetimeOptions options{seed % 4 != 0};
    const Lifetime life = exact_lifetime(chain, options);
    const Lifetime known = exact_lifetime(walk, options);
    REQUIRE(life.exits.size() == known.exits.size());
    require_close(by_name(life.exits), by_name(known.exits),
                  life.exit_error_bound + known.exit_error_bound);
    REQUIRE(life.moments.has_value() == known.moments.has_value());
    REQUIRE((life.decay_rate.lower <= known.decay_rate.upper &&
             known.decay_rate.lower <= life.decay_rate.upper));
    if (!life.moments) continue;
    REQUIRE(life.moments->fraction == known.moments->fraction);
    REQUIRE(close(life.moments->mean, known.moments->mean,
                  life.moments->mean_error_bound + known.moments->mean_error_bound));
    REQUIRE_FALSE(ExtFloat(life.moments->variance_error_bound) +
                      ExtFloat(known.moments->variance_error_bound) <
                  gap(ExtFloat(life.moments->variance), ExtFloat(known.moments->variance)));
  }
}

// Each of these 3,000 or so comparisons fails by chance once in 1e6.
TEST_CASE("every method on a chain finds the lattice's answer, on any threads", "[heavy]") {
  constexpr std::uint64_t walkers = 4000;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const WalkSpec spec =
        random_walk(seed, {.bounded = true, .most_axes = 2, .most_moves = 6, .most_steps = 40});
    const Chain chain(as_chain(spec));
    const double truth = exact_survival(Walk(spec)).survival.to_double();
    ByName exits = by_name(exact_law(Walk(spec)).exits);
    for (const Method method : {Method::plain, Method::reference, Method::importance,
                                Method::splitting, Method::automatic}) {
      CAPTURE(method);
      const SimulationOptions options{.walkers = walkers,
                                      .seed = seed,
                                      .confidence = Confidence(1 - 1e-6),
                                      .law = true,
                                      .method = method};
      const Estimate estimate = simulate_survival(chain, options, {1});
      REQUIRE(estimate.survival ==
              simulate_survival(chain, options, {3, Kernel("scalar")}).survival);
      if (estimate.reliable) {
        REQUIRE(estimate.interval.lower.to_double() <= truth * (1 + 1e-12));
        REQUIRE(estimate.interval.upper.to_double() >= truth * (1 - 1e-12));
      }
      for (const ExitShare& exit : estimate.law.value_or(EstimatedLaw()).exits)
        REQUIRE(plausible({exit.share.count, walkers}, exits[exit.name].to_double()));
    }
  }
}

TEST_CASE("a chain's rare survival is squared, stepped and simulated") {
  WalkSpec spec{
      .axes = box({8, 8}), .moves = knight_moves(), .start = Cell{0, 0}, .steps = 1'000'000'000};
  const ExactResult squared = exact_survival(Chain(as_chain(spec)));
  CHECK(squared.method == ExactMethod::squaring);
  CHECK(close(squared.survival, exact_survival(Walk(spec)).survival,
              2 * squared.relative_error_bound));

  spec.steps = 3000;
  const ExactResult stepped = exact_survival(Chain(as_chain(spec)));
  CHECK(stepped.method == ExactMethod::stepping);
  CHECK(stepped.survival.to_string(5) == "9.5155e-374");

  spec.steps = 300;
  const Estimate estimate = simulate_survival(
      Chain(as_chain(spec)),
      {.confidence = Confidence(0.999), .method = Method::automatic, .precision = 0.05});
  const Probability truth = exact_survival(Walk(spec)).survival;
  CHECK(estimate.target_met == true);
  CHECK((estimate.interval.lower <= truth && truth <= estimate.interval.upper));
}

TEST_CASE("chains with known answers") {
  // Knuth and Yao's die takes 11/3 tosses.
  const Walk die = chain_from(
      "edges = [[0, 1], [0, 2], [1, 3], [1, 4], [2, 5], [2, 6], [3, 1], [3, 'one'], [4, 'two'], "
      "[4, 'three'], [5, 'four'], [5, 'five'], [6, 2], [6, 'six']]\nstart = 0");
  const Lifetime tosses = exact_lifetime(die, {true});
  CHECK(tosses.moments->fraction->to_string() == "11/3");
  REQUIRE(tosses.exits.size() == 6);
  for (const ExitChance& face : tosses.exits)
    CHECK(relative_error(face.chance, Rational(1, 6)) <= tosses.exit_error_bound);

  // On Haddad and Monmege's chain, each step towards an end may throw the walker back to the
  // middle.
  std::vector<Edge> edges{{"100", "99", 0.7}, {"100", "101", 0.3}};
  for (int distance = 1; distance < 100; ++distance) {
    for (const int side : {-1, 1}) {
      const std::string here = std::to_string(100 + side * distance);
      edges.insert(edges.end(),
                   {{here, std::to_string(100 + side * (distance + 1))}, {here, "100"}});
    }
  }
  const Lifetime slow = exact_lifetime(Chain({edges_from_list(edges), "100"}));
  CHECK(relative_error(slow.moments->mean.to_double(), 1.901475900342344e+30) < 1e-10);
  CHECK(relative_error(by_name(slow.exits)["0"].to_double(), 0.7) < 1e-10);

  // The mean time to return is the sum of all degrees over the state's own; a loop counts once.
  const Walk network = chain_from(
      "edges = [['a', 'b'], ['b', 'c'], ['c', 'a'], ['c', 'c', 3]]\ndirected = false\nstart = "
      "'a'\nexits.back = ['a']");
  CHECK(exact_lifetime(network, {true}).moments->fraction->to_string() == "9/2");
}

TEST_CASE("rows, remainders, starts and exits mean what the manual says") {
  CHECK(fraction(chain_from("matrix = [[0.333333, 0.333333, 0.333333], [0, 0, 0], [0, 0, "
                            "1]]\nstart = 0\nsteps = 2")) == "1/9");
  CHECK(fraction(chain_from("matrix = [[0.9999999]]\nremainder = 'leak'\nstart = 0\nsteps = 1")) ==
        "9999999/10000000");
  CHECK(fraction(chain_from(
            "matrix = [[1.0000001]]\nremainder = 'leak'\nexits = {}\nstart = 0\nsteps = 1")) ==
        "1");
  CHECK(fraction(chain_from(
            "matrix = [[0.5, 0.5], [0, 0]]\nremainder = 'leak'\nstart = 0\nsteps = 2")) == "1/2");
  CHECK(fraction(chain_from("matrix = [[0.5, 0.5], [0, 0]]\nexits = {}\nstart = 0\nsteps = 2")) ==
        "1");
  CHECK(fraction(chain_from(
            "edges = [[7, 8], ['7', '8', 2], [7.0e+00, 7]]\nstart = '7.0'\nsteps = 1")) == "1/4");
  CHECK(fraction(chain_from(
            "edges = [['01', '001'], ['001', '01'], ['001', 1]]\nstart = '01'\nsteps = 2")) ==
        "1/2");
  const std::string line = "edges = [['a', 'b'], ['b', 'c']]\nsteps = 1\n";
  CHECK(fraction(chain_from(line + "start = 'uniform'")) == "1/2");
  CHECK(fraction(chain_from(
            line + "start = { states = ['a', 'b', 'a'], weights = [1, 2, 2] }\nkill = 0.5")) ==
        "3/10");
  CHECK(fraction(chain_from(line + "start = 'c'")) == "0");
  const Lifetime weighted = exact_lifetime(
      chain_from(line + "start = { states = ['a', 'b'], weights = [1, 3] }"), {true});
  CHECK(weighted.moments->fraction->to_string() == "5/4");
  CHECK(relative_error(weighted.moments->variance, Rational(3, 16)) < 1e-12);

  const Walk tiny = chain_from("matrix = [['0." + std::string(400, '9') +
                               "']]\nremainder = 'leak'\nstart = 0\nsteps = 3");
  CHECK(exact_law(tiny).exits.at(0).chance.to_string() == "3e-400");
  CHECK(exact_lifetime(tiny).moments->mean.to_string() == "1e+400");
}

TEST_CASE("survival that hangs on an unlikely edge or start is found") {
  const std::string keys =
      GENERATE("start = 'a'", "start = { states = ['safe', 'doomed'], weights = [1e-500, 1] }");
  const Walk chain = chain_from(
      "edges = [['a', 'safe', 1e-500], ['a', 'doomed'], ['doomed', 'dead']]\nexits.dead = "
      "['dead']\nsteps = 4\n" +
      keys);
  const Probability truth = exact_survival(chain).survival;
  CHECK(truth.to_string() == "1e-500");
  const Estimate estimate = simulate_survival(
      chain, {.walkers = 100'000, .confidence = Confidence(0.9999), .method = Method::importance});
  CHECK((estimate.interval.lower <= truth && truth <= estimate.interval.upper));
  CHECK(close(estimate.survival, truth, 0.1));
}

TEST_CASE("a state may have any number of edges") {
  constexpr int spokes = 20'000;
  std::vector<Edge> edges{{"hub", "out", spokes}};
  for (int spoke = 0; spoke < spokes; ++spoke)
    edges.push_back({"hub", std::to_string(spoke), 1 + 2 * (spoke % 2)});
  const Chain star({edges_from_list(edges, Orientation::undirected), "hub", 6,
                    std::vector<ChainExit>{{"out", {"out"}}}});
  const ExactResult exact = exact_survival(star, {}, {1});
  CHECK(relative_error(exact.survival, Rational(8, 27)) <= exact.relative_error_bound);
  CHECK(exact.survival == exact_survival(star, {}, {3}).survival);
  CHECK(relative_error(exact_lifetime(star).moments->mean.to_double(), 5) < 1e-9);
  CHECK(plausible({simulate_survival(star, {.walkers = 100'000}).survivors, 100'000}, 8.0 / 27));
}

TEST_CASE("a chain without coordinates is ordered about as well as its lattice", "[heavy]") {
  // Any dense or banded order of these 22,500 states would need several times this memory.
  const Execution small{.memory_limit = 48U << 20U};
  const Lifetime found = exact_lifetime(scrambled_grid(150), {}, small);
  const Lifetime wanted = exact_lifetime(
      Walk({.axes = box({150, 150}), .moves = nearest_moves(2), .start = Center{}}), {}, small);
  CHECK(close(found.moments->mean, wanted.moments->mean, 1e-9));
  CHECK(found.exit_error_bound < 2 * wanted.exit_error_bound);  // it counts the operations
}

TEST_CASE("the lifetime counts the cells that can be reached") {
  const Execution small{.memory_limit = 100U << 20U};
  for (const std::int64_t side : {5000, 1'000'000'000}) {
    const Walk line({.axes = box({side, side, 5000}),
                     .moves = {{0, 0, 1}, {0, 0, -1}},
                     .start = Cell{3, 3, 3}});
    CHECK(relative_error(exact_lifetime(line, {}, small).moments->mean.to_double(), 4 * 4997) <
          1e-9);
  }
  const Walk knight(
      {.axes = box({1'000'000, 1'000'000}), .moves = knight_moves(), .start = Cell{0, 0}});
  CHECK_THROWS_AS(exact_lifetime(knight), LimitError);
}

TEST_CASE("compact weights are exact") {
  std::mt19937_64 random(1);
  model::WeightPool pool;
  const auto draw = [&] {
    const std::uint64_t digits = random() >> random() % 64;
    return random() % 3 == 0 ? fmt::format("{}/{}", digits, 1 + (random() >> (random() % 40 + 24)))
                             : fmt::format("{}.{}e-{}", digits % 100, digits >> random() % 64,
                                           random() % (random() % 9 == 0 ? 500 : 5));
  };
  const auto weight_of = [&](const std::string& text) {
    return model::Weight::parse(text).value_or(pool.make(Rational::parse(text)));
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const std::array texts{draw(), draw()};
    CAPTURE(texts[0], texts[1]);
    const std::array weights{weight_of(texts[0]), weight_of(texts[1])};
    const Rational sum = Rational::parse(texts[0]) + Rational::parse(texts[1]);
    REQUIRE(pool.exact(weights[0]) == Rational::parse(texts[0]));
    REQUIRE(relative_error(pool.rounded(weights[0]).probability(), Rational::parse(texts[0])) <
            3.01 * 0x1p-53);
    REQUIRE(pool.exact(pool.sum(weights)) == sum);
    REQUIRE(pool.exact(pool.shortfall(weights)) == std::max(Rational(), Rational(1) - sum));
  }
}

}  // namespace sojourn::test
