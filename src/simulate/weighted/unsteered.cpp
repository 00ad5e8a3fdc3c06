#include "simulate/weighted/unsteered.hpp"

#include "simulate/fast_paths.hpp"

namespace sojourn::simulate {
namespace {

class UnsteeredWalk final : public WeightedWalk {
 public:
  UnsteeredWalk(const model::Model& model, model::Goal goal, const Execution& execution)
      : model_(model),
        goal_(std::move(goal)),
        stepper_(make_scalar_stepper(model, execution, goal_.has_horizon())) {}

  [[nodiscard]] const model::Model& model() const override { return model_; }
  [[nodiscard]] Traits traits() const override { return {.bytes_per_particle = sizeof(ExtFloat)}; }

  Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) override {
    Sample sample;
    std::vector<ExtFloat> weights(plan.size);
    for (ExtFloat& weight : weights) weight = walk_one(plan, random, sample.walker_steps, progress);
    sample.survival = stats::Moments::of(weights);
    if (plan.splits) sample.survival = stats::Moments::of(std::array{sample.survival.mean()});
    progress.advance(static_cast<double>(plan.splits ? 1 : plan.size));
    return sample;
  }

 private:
  ExtFloat walk_one(const PopulationPlan& plan, Xoshiro& random, std::uint64_t& walker_steps,
                    Progress& progress) const {
    constexpr std::uint64_t first_roulette = 1024;
    ScalarStepper::State walker;
    stepper_->begin(walker, random);
    ExtFloat weight(1);
    for (std::uint64_t step = 1; step <= goal_.steps(); ++step) {
      if (++walker_steps % 4096 == 0) {
        progress.advance(0);
        plan.require_budget(walker_steps, step);
      }
      if (const auto exit = stepper_->step(walker, random))
        return goal_.includes(*exit) ? weight : ExtFloat();
      if (goal_.has_horizon() || step < first_roulette || !std::has_single_bit(step)) continue;
      // A quarter go on for twice as long, so the mean cost is finite.
      if (random() >> 62U != 0) break;
      weight = weight * ExtFloat(4);
    }
    return {};
  }

  const model::Model& model_;
  model::Goal goal_;
  std::unique_ptr<ScalarStepper> stepper_;
};

}  // namespace

std::shared_ptr<WeightedWalk> unsteered_walk(const model::Model& model, const model::Goal& goal,
                                             const Execution& execution) {
  return std::make_shared<UnsteeredWalk>(model, goal, execution);
}

}  // namespace sojourn::simulate
