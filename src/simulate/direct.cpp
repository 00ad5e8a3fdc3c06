#include "simulate/direct.hpp"

#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "simulate/weighted/particles.hpp"

namespace sojourn::simulate {
namespace {

using model::Point;
using Row = model::Transitions<ExtFloat>;

/// The transitions of the cells that one thread has met lately.
class RowCache {
 public:
  explicit RowCache(const model::Model& model) : model_(model) {}

  const Row& operator[](const Point& cell) {
    auto& [known, row] = slots_[model::PointHash()(cell) * 0x9E3779B97F4A7C15U >> (64 - bits)];
    if (row.empty() || known != cell) model_.transitions(known = cell, row);
    return row;
  }

 private:
  static constexpr unsigned bits = 11;

  const model::Model& model_;
  std::vector<std::pair<Point, Row>> slots_{std::size_t{1} << bits};
};

class DirectStepper final : public ScalarStepper {
 public:
  explicit DirectStepper(const model::BoardModel& model, double most_bytes = HUGE_VAL)
      : model_(model) {
    if (!model.has_memory()) return;
    memory_ = &model::with_memory(model);
    packing_.emplace(*memory_, most_bytes);
    density_ = to_ext_float(memory_->trap_density()).to_double();
    spare_ = to_ext_float(Rational(1) - memory_->trap_density());
  }

  void begin(State& walker, Xoshiro& random) const override {
    walker.position.cell = model_.start().draw(model_.board(), random);
    if (!packing_) return;
    walker.visited.reset(*packing_);
    walker.visited.insert(walker.position.cell);
  }

  std::optional<std::uint32_t> step(State& walker, Xoshiro& random) const override {
    Row row;
    model_.transitions(walker.position.cell, row);
    return step_by(row, walker, random);
  }

  std::optional<std::uint32_t> step_by(const Row& row, State& walker, Xoshiro& random) const {
    const model::Transition<ExtFloat>& drawn = draw_transition(row, random());
    if (!drawn.landed) return drawn.exit;
    walker.position.cell = drawn.target;
    if (memory_ != nullptr) {
      const bool is_new = walker.visited.insert(drawn.target);
      if (!is_new && memory_->self_avoiding()) return memory_->exits().revisit();
      if (is_new && density_ > 0 && to_unit(random()) < density_)
        return memory_->exits().random_trap();
    }
    return drawn.survives() ? std::nullopt : std::optional(drawn.exit);
  }

  /// The chance of taking a transition and surviving it.
  [[nodiscard]] ExtFloat survival(const State& walker,
                                  const model::Transition<ExtFloat>& one) const {
    if (!one.survives()) return {};
    if (memory_ == nullptr) return one.chance;
    if (!walker.visited.contains(one.target)) return one.chance * spare_;
    return memory_->self_avoiding() ? ExtFloat() : one.chance;
  }

  void move(State& walker, const Point& cell) const {
    walker.position.cell = cell;
    if (memory_ != nullptr) walker.visited.insert(cell);
  }

  [[nodiscard]] double bytes_per_walker() const {
    const double cells = static_cast<double>(model_.steps()) + 1;
    return sizeof(State) + 48 + (packing_ ? model::VisitedSet::bytes(*packing_, cells) : 0);
  }

 private:
  const model::BoardModel& model_;
  const model::Lattice* memory_ = nullptr;
  std::optional<model::VisitedSet::Packing> packing_;
  double density_ = 0;
  ExtFloat spare_;
};

/// Draws among the transitions that survive, by their chances. Where one of them would be drawn
/// less often than the defensive share allows, it mixes in a draw with equal chances.
class RowProposal {
 public:
  using Walker = ScalarStepper::State;

  RowProposal(const model::Model& model, const DirectStepper& stepper)
      : stepper_(stepper), rows_(model), can_die_(model.safe_steps() < model.steps()) {}

  void step(Walker& walker, ExtFloat& weight, double defensive, Xoshiro& random) {
    living_.clear();
    ExtFloat total;
    bool leaks = false;
    for (const model::Transition<ExtFloat>& one : rows_[walker.position.cell]) {
      const ExtFloat chance = stepper_.survival(walker, one);
      leaks = leaks || chance != one.chance;
      total += chance;
      if (!chance.is_zero()) living_.push_back({.chance = chance, .target = one.target});
    }
    if (leaks) weight = weight * total;
    if (living_.empty()) return;
    const auto count = static_cast<double>(living_.size());
    bool mixes = false;
    for (model::Transition<ExtFloat>& one : living_) {
      one.chance = one.chance / total;
      mixes = mixes || (can_die_ && one.chance.to_double() * count < defensive);
    }
    const model::Transition<ExtFloat>& drawn = mixes && to_unit(random()) < defensive
                                                   ? living_[random() % living_.size()]
                                                   : draw_transition(living_, random());
    if (mixes)
      weight = weight * drawn.chance /
               ExtFloat((1 - defensive) * drawn.chance.to_double() + defensive / count);
    stepper_.move(walker, drawn.target);
  }

 private:
  const DirectStepper& stepper_;
  RowCache rows_;
  bool can_die_;
  Row living_;
};

class DirectWeightedWalk final : public WeightedWalk {
 public:
  explicit DirectWeightedWalk(const model::BoardModel& model) : model_(model), stepper_(model) {}

  [[nodiscard]] const model::Model& model() const override { return model_; }
  [[nodiscard]] Traits traits() const override {
    return {.bytes_per_particle = stepper_.bytes_per_walker()};
  }

  Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) override {
    RowProposal proposal(model_, stepper_);
    Particles<RowProposal> particles{proposal, std::vector<RowProposal::Walker>(plan.size)};
    for (RowProposal::Walker& walker : particles.walkers) stepper_.begin(walker, random);
    SmcRun run(plan, model_.steps(), random, progress);
    run.walk(particles);
    return run.finish();
  }

 private:
  const model::BoardModel& model_;
  DirectStepper stepper_;
};

}  // namespace

const model::Transition<ExtFloat>& draw_transition(const Row& row, std::uint64_t word) {
  double rest = to_unit(word);
  for (const model::Transition<ExtFloat>& one : row) {
    if ((rest -= one.chance.to_double()) < 0) return one;
  }
  // What rounding leaves over must not go to an outcome that is all but impossible.
  return *std::ranges::max_element(row, std::less<>(), &model::Transition<ExtFloat>::chance);
}

Engine direct_engine(const model::BoardModel& model, const Execution& execution) {
  return [&model, stepper = std::make_shared<const DirectStepper>(
                      model, memory_per_thread(execution))](Block& block, Tally& tally) {
    Xoshiro random = block.random().stream(Stream::moves);
    RowCache rows(model);
    ScalarStepper::State walker;
    return walk_in_turn(
        block, tally, model.steps(), [&] { stepper->begin(walker, random); },
        [&] { return stepper->step_by(rows[walker.position.cell], walker, random); });
  };
}

std::unique_ptr<ScalarStepper> direct_stepper(const model::BoardModel& model,
                                              const Execution& execution) {
  return std::make_unique<DirectStepper>(model, memory_per_thread(execution));
}

std::shared_ptr<WeightedWalk> direct_weighted_walk(const model::BoardModel& model) {
  return std::make_shared<DirectWeightedWalk>(model);
}

}  // namespace sojourn::simulate
