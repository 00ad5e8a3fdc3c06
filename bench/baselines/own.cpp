// A user's step, in Sojourn and in the loop that its author would write.
// Use: own persistent|gaussian sojourn|loop WALKERS
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cstdio>
#include <sojourn/sojourn.hpp>

namespace {

constexpr std::uint64_t steps = 100;
using Exit = std::optional<std::size_t>;

/// It turns round in one step of ten.
struct Persistent {
  struct State {
    int x, heading;
  };

  static State start() { return {5, 1}; }
  template <typename Generator>
  static Exit step(State& state, Generator& random) {
    if (random() < Generator::max() / 10) state.heading = -state.heading;
    state.x += state.heading;
    return state.x == 0 || state.x == 20 ? Exit(0) : std::nullopt;
  }
};

struct Gaussian {
  using State = double;

  static State start() { return 0; }
  template <typename Generator>
  static Exit step(State& x, Generator& random) {
    x += boost::random::normal_distribution<double>()(random);
    return x < 0 ? Exit(0) : std::nullopt;
  }
};

template <typename Rules>
std::uint64_t survivors(bool in_sojourn, std::uint64_t walkers) {
  if (in_sojourn) {
    const sojourn::Walk walk = sojourn::custom_walk(Rules{}, {.name = "bench", .steps = steps});
    return simulate_survival(walk, {.walkers = walkers}, {.threads = 1}).survivors;
  }
  boost::random::mt19937_64 random(1);
  std::uint64_t count = 0;
  for (std::uint64_t walker = 0; walker < walkers; ++walker) {
    typename Rules::State state = Rules::start();
    std::uint64_t taken = 0;
    while (taken < steps && !Rules::step(state, random)) ++taken;
    count += taken == steps ? 1 : 0;
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const bool in_sojourn = std::string_view(argv[2]) == "sojourn";
  const std::uint64_t walkers = std::stoull(argv[3]);
  const std::uint64_t count = std::string_view(argv[1]) == "gaussian"
                                  ? survivors<Gaussian>(in_sojourn, walkers)
                                  : survivors<Persistent>(in_sojourn, walkers);
  std::printf("%.9f\n", static_cast<double>(count) / static_cast<double>(walkers));
}
