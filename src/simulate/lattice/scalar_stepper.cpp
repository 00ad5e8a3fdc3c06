#include "core/rational_math.hpp"

#include <memory>

#include "core/resources.hpp"
#include "simulate/lattice/engines.hpp"

namespace sojourn::simulate {

namespace {

class LatticeStepper final : public ScalarStepper {
 public:
  LatticeStepper(const model::Lattice& rules, const Execution& execution)
      : rules_(rules), tables_(rules), packing_(rules, memory_per_thread(execution)) {}

  void begin(State& walker, Xoshiro& random) const override {
    walker.position = rules_.position(rules_.start().draw(rules_.board(), random));
    if (!rules_.has_memory()) return;
    walker.visited.reset(packing_);
    walker.visited.insert(walker.position.cell);
  }

  std::optional<std::uint32_t> step(State& walker, Xoshiro& random) const override {
    model::Landing landing = rules_.attempt(walker.position, tables_.moves().pick(random));
    if (landing.kind == model::Landing::blocked && rules_.redraws()) {
      landing = tables_.redraw(walker.position, random());
    }
    if (landing.kind == model::Landing::fatal) return rules_.exits().of_edge(landing.edge);
    if (rules_.has_memory()) {
      const bool is_new = walker.visited.insert(walker.position.cell);
      if (!is_new && rules_.self_avoiding()) return rules_.exits().revisit();
      if (is_new && density_ > 0 && to_unit(random()) < density_)
        return rules_.exits().random_trap();
    }
    if (!tables_.strikes(walker.position.type, random())) return std::nullopt;
    return tables_.exit_on(walker.position.type, random());
  }

 private:
  const model::Lattice& rules_;
  StepTables tables_;
  model::VisitedSet::Packing packing_;
  double density_ = to_ext_float(rules_.trap_density()).to_double();
};

}  // namespace

std::unique_ptr<ScalarStepper> lattice_stepper(const model::Lattice& rules,
                                               const Execution& execution) {
  return std::make_unique<LatticeStepper>(rules, execution);
}

Engine memory_engine(const model::Lattice& rules, const Execution& execution) {
  return [stepper = std::make_shared<const LatticeStepper>(rules, execution),
          horizon = rules.steps()](Block& block, Tally& tally) {
    Xoshiro random = block.random().stream(Stream::moves);
    ScalarStepper::State walker;
    return walk_in_turn(
        block, tally, horizon, [&] { stepper->begin(walker, random); },
        [&] { return stepper->step(walker, random); });
  };
}

}  // namespace sojourn::simulate
