#include "simulate/sparse.hpp"

#include <numeric>

#include "core/resources.hpp"
#include "simulate/alias_table.hpp"
#include "simulate/weighted/particles.hpp"

namespace sojourn::simulate {
namespace {

using model::State;
using model::StateSpace;

constexpr std::string_view advice = "use fewer states, or more memory";

void require_room(const StateSpace& states, double bytes_per_move, const Execution& execution) {
  require_memory(64.0 * states.size() + bytes_per_move * static_cast<double>(states.transitions()),
                 execution, "the simulation", advice);
}

/// The model's own law.
struct TrueLaw {
  TrueLaw(StateSpace space, const Execution& execution) : states(std::move(space)) {
    require_room(states, 48, execution);
    const model::Graph<double> graph =
        states.graph<ExtFloat>([](ExtFloat chance) { return chance.to_double(); });
    std::vector<double> chances;
    std::vector<State> targets;
    for (State state = 0; state < graph.size(); ++state) {
      chances.clear();
      targets.clear();
      for (const auto& edge : graph[state]) {
        chances.push_back(edge.chance);
        targets.push_back(edge.target);
      }
      steps.add_row(chances, targets);
    }
    chances.clear();
    targets.clear();
    for (State state = 0; state < states.starts(); ++state) {
      chances.push_back((states.start_weight(state) / states.total_start_weight()).to_double());
      targets.push_back(state);
    }
    steps.add_row(chances, targets);
  }

  State start(Xoshiro& random) const { return steps.draw(states.size(), random()); }

  StateSpace states;
  /// A row for each state, which gives targets as in a Graph, and then one for the start.
  AliasTable steps;
};

/// Moves the walkers on by one step, and returns how many live. Their steps are independent, so the
/// processor overlaps the loads, and no branch depends on a walker's fate unless exits are counted.
template <bool by_exit>
std::size_t step_all(const TrueLaw& law, std::span<const State> walkers, State* living,
                     Xoshiro& stream, Tally& tally) {
  const State size = law.states.size();
  Xoshiro random = stream;
  std::size_t kept = 0;
  for (const State state : walkers) {
    const State target = law.steps.draw(state, random());
    living[kept] = target;
    kept += target < size ? 1 : 0;
    if (by_exit && target >= size) tally.note_exits(target - size, 1);
  }
  stream = random;
  return kept;
}

class SparseStepper final : public ScalarStepper {
 public:
  SparseStepper(StateSpace states, const Execution& execution)
      : law_(std::move(states), execution) {}

  void begin(State& walker, Xoshiro& random) const override { place(walker, law_.start(random)); }

  std::optional<std::uint32_t> step(State& walker, Xoshiro& random) const override {
    const model::State target = law_.steps.draw(walker.number, random());
    if (target >= law_.states.size()) return target - law_.states.size();
    place(walker, target);
    return std::nullopt;
  }

 private:
  void place(State& walker, model::State state) const {
    walker.number = state;
    walker.position.cell = law_.states.point(state);
  }

  TrueLaw law_;
};

/// Draws among the transitions that survive, by their chances. Where one of them would be drawn
/// less often than defensive_share() allows, it mixes in a draw with equal chances.
class Proposal {
 public:
  using Walker = State;

  explicit Proposal(const model::Graph<ExtFloat>& graph, bool can_die) {
    std::vector<double> chances;
    std::vector<std::uint32_t> numbers;
    for (State state = 0; state < graph.size(); ++state) {
      Row row{.first = moves_.size()};
      bool leaks = false;
      for (const auto& edge : graph[state]) {
        leaks = leaks || edge.target >= graph.size();
        if (edge.target >= graph.size()) continue;
        moves_.push_back({edge.chance, edge.target});
        row.survival += edge.chance;
        ++row.length;
      }
      chances.clear();
      for (Move& move : std::span(moves_).subspan(row.first)) {
        move.chance = move.chance / row.survival;
        chances.push_back(move.chance.to_double());
        if (can_die) row.least_share = std::min(row.least_share, chances.back() * row.length);
      }
      if (!leaks) row.survival = ExtFloat(1);
      numbers.resize(row.length);
      std::iota(numbers.begin(), numbers.end(), 0);
      table_.add_row(chances, numbers);
      rows_.push_back(row);
    }
  }

  void step(State& state, ExtFloat& weight, double defensive, Xoshiro& random) const {
    const Row& row = rows_[state];
    weight = weight * row.survival;
    if (row.length == 0) return;
    const bool mixes = row.least_share < defensive;
    const bool evenly = mixes && to_unit(random()) < defensive;
    const std::uint64_t word = random();
    const Move& move =
        moves_[row.first + (evenly ? static_cast<std::size_t>(DoubleWord{word} * row.length >> 64U)
                                   : table_.draw(state, word))];
    if (mixes)
      weight = weight * move.chance /
               ExtFloat((1 - defensive) * move.chance.to_double() + defensive / row.length);
    state = move.target;
  }

 private:
  struct Move {
    /// Given that the step is survived.
    ExtFloat chance;
    State target;
  };

  struct Row {
    std::size_t first = 0;
    std::uint32_t length = 0;
    ExtFloat survival{};
    /// The least chance, times the length.
    double least_share = 1;
  };

  std::vector<Row> rows_;
  std::vector<Move> moves_;
  AliasTable table_;
};

class SparseWeightedWalk final : public WeightedWalk {
 public:
  explicit SparseWeightedWalk(const StateSpace& states)
      : model_(states.model()),
        proposal_(with_start(states), model_.safe_steps() < model_.steps()),
        start_(states.size()) {}

  [[nodiscard]] const model::Model& model() const override { return model_; }
  [[nodiscard]] Traits traits() const override { return {.bytes_per_particle = 64}; }

  Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) override {
    Particles<const Proposal> particles{proposal_, std::vector(plan.size, start_)};
    // Survival may hang on an unlikely start as well as on an unlikely move.
    constexpr double defensive = 0.2;
    for (std::size_t i = 0; i < plan.size; ++i)
      proposal_.step(particles.walkers[i], particles.weights[i], defensive, random);
    SmcRun run(plan, model_.steps(), random, progress);
    run.walk(particles);
    return run.finish();
  }

 private:
  /// The graph with one more state, whose edges are the start's chances.
  static model::Graph<ExtFloat> with_start(const StateSpace& states) {
    model::Graph<ExtFloat> graph = states.graph<ExtFloat>();
    for (auto& edge : graph.edges) edge.target += edge.target >= states.size() ? 1U : 0U;
    for (State state = 0; state < states.starts(); ++state)
      graph.edges.push_back({state, states.start_weight(state)});
    graph.end_row();
    return graph;
  }

  const model::Model& model_;
  Proposal proposal_;
  State start_;
};

}  // namespace

StateSpace states_for_tables(const model::Model& model, const Execution& execution,
                             bool within_horizon) {
  return StateSpace::within_memory(
      model, within_horizon ? model::Search::to_horizon(model) : model::Search(), 64, 48, execution,
      "the simulation", advice);
}

Engine sparse_engine(StateSpace states, const Execution& execution) {
  const std::uint64_t horizon = states.model().steps();
  return [law = std::make_shared<const TrueLaw>(std::move(states), execution), horizon](
             Block& block, Tally& tally) {
    Xoshiro random = block.random().stream(Stream::moves);
    std::vector<State> walkers(block.walkers());
    std::vector<State> living(walkers.size());
    for (State& state : walkers) state = law->start(random);
    std::size_t alive = walkers.size();
    for (std::uint64_t step = 1; step <= horizon && alive > 0; ++step) {
      if (step % batch_rows == 0) block.begin_batch(step / batch_rows, horizon);
      const std::size_t kept =
          (tally.by_exit ? step_all<true> : step_all<false>)(*law, std::span(walkers).first(alive),
                                                             living.data(), random, tally);
      tally.walker_steps += alive;
      tally.note_deaths(step, std::exchange(alive, kept) - kept);
      walkers.swap(living);
    }
    return alive;
  };
}

std::unique_ptr<ScalarStepper> sparse_stepper(StateSpace states, const Execution& execution) {
  return std::make_unique<SparseStepper>(std::move(states), execution);
}

std::shared_ptr<WeightedWalk> sparse_weighted_walk(const StateSpace& states,
                                                   const Execution& execution) {
  require_room(states, 112, execution);
  return std::make_shared<SparseWeightedWalk>(states);
}

}  // namespace sojourn::simulate
