// A model of your own, as a program with all of Sojourn's commands:
//
//   own_model simulate --precision 0.01
//   own_model lifetime
//   own_model validate --out checked

#include <algorithm>
#include <sojourn/sojourn.hpp>

/// A reservoir holds up to 20 units, and must deliver one each month. A wet month brings two, and a
/// dry one nothing. The weather changes from one month to the next with chance 0.3.
struct Reservoir {
  struct State {
    std::int32_t stock;
    std::int32_t is_wet;
  };

  static constexpr std::int32_t capacity = 20;
  static constexpr double change = 0.3;

  [[nodiscard]] State start() const { return {10, 0}; }

  /// This is all that `simulate` needs.
  std::optional<std::size_t> step(State& state, sojourn::Random& random) const {
    state = next_month(state, random.uniform() < change);
    return state.stock < 0 ? std::optional<std::size_t>(0) : std::nullopt;
  }

  /// This gives `exact` and `lifetime`, and lets `validate` test step().
  void transitions(const State& from, sojourn::Next<State>& next) const {
    for (const bool changes : {true, false}) {
      const double chance = changes ? change : 1 - change;
      const State to = next_month(from, changes);
      if (to.stock < 0) {
        next.exit(chance, 0);
      } else {
        next.state(chance, to);
      }
    }
  }

  [[nodiscard]] std::string name(const State& state) const {
    return std::to_string(state.stock) + (state.is_wet != 0 ? " wet" : " dry");
  }

  static State next_month(const State& from, bool changes) {
    const std::int32_t is_wet = changes ? 1 - from.is_wet : from.is_wet;
    return {std::min(from.stock + 2 * is_wet - 1, capacity), is_wet};
  }
};

int main(int argc, char** argv) {
  return sojourn::run_program(
      argc, argv,
      sojourn::custom_walk(Reservoir{}, {.name = "reservoir 1", .exits = {"empty"}, .steps = 120}));
}
