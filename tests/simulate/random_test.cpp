#include "simulate/random.hpp"

#include <algorithm>
#include <boost/random/uniform_int_distribution.hpp>
#include <random>

#include "core/rational_math.hpp"
#include "simulate/blocks.hpp"
#include "simulate/lattice/move_table.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {

using namespace simulate;

TEST_CASE("the generators give their published answers") {
  // The 38th to 40th draws of NumPy's SFC64 from this state.
  Random random(Random::State{1, 2, 3, 4});
  for (int draw = 0; draw < 37; ++draw) random();
  for (const std::uint64_t known :
       {12401900505408787445UL, 13027194109427357526UL, 11157907765158674422UL})
    CHECK(random() == known);
  CHECK(BlockRandom({}, 0).words(Stream::moves, 0, 0) ==
        Random::State{0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b,
                      0x7e68b68aec7ba23b});
  // From Random123's philox4x64, with every word of the key and the counter in use.
  CHECK(
      BlockRandom({5, 6, Purpose::splitting}, 1).words(Stream::traps, 3, 4) ==
      Random::State{0x43414a9ce9103991, 0x580e976c967f8fab, 0x7ac979b1f0a375ea, 0xedcc062d0a4bad9});
}

TEST_CASE("our generator serves as an engine for Boost.Random") {
  static_assert(std::uniform_random_bit_generator<Random>);
  Random engine = BlockRandom({.seed = 1}, 0).stream(Stream::moves);
  BinomialCount sixes{0, 60'000};
  for (std::uint64_t i = 0; i < sixes.trials; ++i) {
    sixes.successes += boost::random::uniform_int_distribution(1, 6)(engine) == 6 ? 1U : 0U;
  }
  CHECK(plausible(sixes, 1.0 / 6));
}

TEST_CASE("binomial counts have the right law") {
  Random random(1);
  for (const double chance : {0.0, 1e-3, 1.0 / 3, 0.5, 0.96875, 1.0}) {
    BinomialCount all;
    BinomialCount none{0, 20'000};
    for (std::uint64_t i = 0; i < none.trials; ++i) {
      all = {all.successes + draw_binomial(131, chance, random), all.trials + 131};
      none.successes += draw_binomial(3, chance, random) == 0 ? 1U : 0U;
    }
    CAPTURE(chance);
    CHECK(plausible(all, chance));
    CHECK(plausible(none, (1 - chance) * (1 - chance) * (1 - chance)));
  }
}

TEST_CASE("blocks tile the walkers and nest in segments") {
  for (std::uint64_t block = 0; block < 3000; ++block) {
    const std::uint64_t first = blocks.first(block);
    const std::uint64_t last = blocks.first(block + 1) - 1;
    REQUIRE(last - first < largest_block);
    REQUIRE(blocks.piece_of(first) == block);
    REQUIRE(blocks.piece_of(last) == block);
    REQUIRE(segments.piece_of(first) == segments.piece_of(last));
  }
  CHECK(blocks.first(0) == 0);
  CHECK(blocks.first(blocks.pieces(limits::walkers)) >= limits::walkers);
  CHECK(segments.pieces(limits::walkers) < 1000);
}

TEST_CASE("moves are drawn as often as their weights say") {
  // The weights of 1e-4 are far below one coin's 1/256, so they rest on the ties.
  const std::vector<std::vector<Rational>> cases{
      {1, 1, 1}, {5, 11}, {1, 1e-4, 0.7, Rational(1, 3), 2e-4}, std::vector<Rational>(242, 1)};
  for (const std::vector<Rational>& weights : cases) {
    WalkSpec spec{.axes = box({1}), .weights = weights, .start = Center{}};
    while (spec.moves.size() < weights.size()) spec.moves.push_back({std::ssize(spec.moves)});
    const Walk walk(spec);
    const std::vector<model::WeightedMove>& moves = model_of(walk).homogeneous_lattice()->moves();
    const MoveTable table(moves);
    MoveStreams streams(BlockRandom({.seed = 7}, 0));
    std::vector<std::uint64_t> counts(moves.size());
    constexpr std::uint64_t batches = 2000;
    for (std::uint64_t batch = 0; batch < batches; ++batch) {
      MoveRows rows{};
      table.draw(streams, batch_rows, rows);
      for (const auto& row : rows) {
        for (const std::uint8_t symbol : row) ++counts[table.move_of(symbol)];
      }
    }
    constexpr std::uint64_t draws = batches * batch_rows * group_size;
    for (std::size_t move = 0; move < moves.size(); ++move) {
      CAPTURE(weights.size(), move);
      CHECK(plausible({counts[move], draws}, moves[move].chance.to_double()));
    }
    // The check would see a bias of 2%.
    if (moves.size() < 10)
      CHECK_FALSE(plausible({counts[0], draws}, 1.02 * moves[0].chance.to_double()));
  }
}

}  // namespace sojourn::test
