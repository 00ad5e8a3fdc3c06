#include <algorithm>
#include <array>
#include <utility>

#include "core/curve_grid.hpp"
#include "core/resources.hpp"
#include "exact/method.hpp"

#include "core/rational_math.hpp"
#include "exact/powers.hpp"
#include "sojourn/exact/law.hpp"

namespace sojourn {
namespace {

using namespace exact;

constexpr std::array levels{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99};

/// Gathers a law as the steps go by.
class LawBuilder {
 public:
  LawBuilder(const CurveGrid& grid, const model::Generator& model, double error_bound)
      : grid_(grid), names_(model.exit_names()), exits_(names_.size()) {
    law_.relative_error_bound = error_bound;
    law_.points.reserve(grid.size());
    for (std::uint64_t i = 1; i < grid.size(); ++i) law_.points.push_back({grid.step(i)});
    for (const double level : levels) law_.quantiles.push_back({level});
    if (model.ended_at_start() != Rational()) add_step_zero(model);
  }

  void add_deaths(std::uint64_t step, std::size_t exit, ExtFloat chance) {
    exits_[exit] += chance;
    if (grid_.empty()) return;
    Probability& death = law_.points[grid_.index_from(step) - 1].death;
    death = std::min(ExtFloat(1), ExtFloat(death) + chance).probability();
  }

  void set_survival(std::uint64_t step, ExtFloat survival) {
    if (!grid_.holds(step)) return;
    law_.points[grid_.index_from(step) - 1].survival =
        std::min(ExtFloat(1), survival).probability();
  }

  /// Whether this survival reaches the next quantile to be found.
  [[nodiscard]] bool reaches_quantile(ExtFloat survival) const {
    return found_ < levels.size() &&
           survival.to_double() <=
               (1 - levels.at(found_)) * (1 + law_.relative_error_bound + 1e-14);
  }
  void set_quantile(std::uint64_t step) { law_.quantiles[found_++].step = step; }

  [[nodiscard]] const std::vector<ExtFloat>& exits() const { return exits_; }

  LifetimeLaw finish() {
    for (std::size_t exit = 0; exit < exits_.size(); ++exit) {
      if (exits_[exit].is_zero()) continue;
      law_.exits.push_back({names_[exit], std::min(ExtFloat(1), exits_[exit]).probability()});
    }
    if (step_zero_ && !grid_.empty()) law_.points.insert(law_.points.begin(), *step_zero_);
    return std::move(law_);
  }

 private:
  void add_step_zero(const model::Generator& model) {
    std::vector<model::Point> starts;
    model.for_each(model::Generator::Seeds::start, HUGE_VAL,
                   [&](const model::Point& state) { starts.push_back(state); });
    model::Transitions<ExtFloat> exit;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (!model.has_ended(starts[i])) continue;
      model.transitions(starts[i], exit);
      exits_[exit.front().exit] += model.start_chances().empty()
                                       ? ExtFloat(1 / static_cast<double>(starts.size()))
                                       : model.start_chances().rounded(i);
    }
    const ExtFloat alive = to_ext_float(Rational(1) - model.ended_at_start());
    step_zero_ = {0, to_ext_float(model.ended_at_start()).probability(), alive.probability()};
    law_.relative_error_bound += static_cast<double>(starts.size() + 6) * 0x1p-53;
    while (reaches_quantile(alive)) set_quantile(0);
  }

  std::optional<LawPoint> step_zero_;
  const CurveGrid& grid_;
  const std::vector<std::string>& names_;
  std::vector<ExtFloat> exits_;
  LifetimeLaw law_;
  std::size_t found_ = 0;
};

/// A state, by its index in the vector, and the chance that a step from it ends at some exit.
struct ExitProbability {
  std::size_t offset;
  ExtFloat chance;
};

/// By exit.
std::vector<std::vector<ExitProbability>> find_exit_places(const model::Generator& model,
                                                           const Stepper& stepper,
                                                           const Execution& execution) {
  std::vector<std::vector<ExitProbability>> by_exit(model.exit_names().size());
  model::Transitions<ExtFloat> transitions;
  std::size_t count = 0;
  stepper.for_each_state(Stepper::States::left, [&](const model::Point& state, std::size_t offset) {
    if (model.has_ended(state)) return;
    model.transitions(state, transitions);
    for (const model::Transition<ExtFloat>& one : transitions) {
      if (one.survives()) continue;
      std::vector<ExitProbability>& list = by_exit[one.exit];
      if (list.empty() || list.back().offset != offset) {
        if (++count % (1U << 20U) == 0) {
          require_memory(
              2.0 * static_cast<double>(count * sizeof(ExitProbability)) + 16 * stepper.size(),
              execution, "the law of the lifetime", "use simulate");
        }
        list.push_back({offset, ExtFloat()});
      }
      list.back().chance += one.chance;
    }
  });
  return by_exit;
}

LifetimeLaw law_by_stepping(const model::Generator& model, const CurveGrid& grid,
                            const Execution& execution) {
  const auto stepper = make_stepper(model, Direction::forward, execution,
                                    static_cast<double>(grid.size() * sizeof(LawPoint)));
  const auto exit_places = find_exit_places(model, *stepper, execution);
  std::size_t most = 0;
  for (const auto& list : exit_places) most = std::max(most, list.size());
  const double bound =
      stepper->error_bound(static_cast<double>(most + (model.steps() + 1) * exit_places.size()) +
                           2 * model.most_moves_met(1) + model.roundings() + 4);

  LifetimeLaw law;
  stepper->solve([&](auto& vector) {
    LawBuilder builder(grid, model, bound);
    Progress progress(execution, stepper->updates());
    for (std::uint64_t step = 1; step <= model.steps(); ++step) {
      ExtFloat all;
      for (std::size_t exit = 0; exit < exit_places.size(); ++exit) {
        ExtFloat sum;
        for (const ExitProbability& exit_here : exit_places[exit])
          sum += vector.chance_at(exit_here.offset) * exit_here.chance;
        builder.add_deaths(step, exit, sum);
        all += sum;
      }
      if (!vector.can_trust(all)) return false;
      vector.advance(1, progress);
      const ExtFloat survival = vector.survival();
      if (!vector.can_trust(survival)) return false;
      builder.set_survival(step, survival);
      while (builder.reaches_quantile(survival)) builder.set_quantile(step);
      if (survival.is_zero()) break;
    }
    for (std::size_t exit = 0; exit < exit_places.size(); ++exit) {
      if (!exit_places[exit].empty() && !vector.can_trust(builder.exits()[exit])) return false;
    }
    law = builder.finish();
    return true;
  });
  return law;
}

LifetimeLaw law_by_squaring(const StateSpace& states, const CurveGrid& grid,
                            const Execution& execution) {
  const Powers powers(states, execution);
  const std::uint64_t horizon = states.model().steps();
  const CurveGrid stops = grid.empty() ? CurveGrid(CurveDetail::thinned, horizon) : grid;
  LawBuilder builder(grid, states.model(),
                     powers.error_bound() + static_cast<double>(stops.size()) * 0x1p-53);
  Powers::Vector before = powers.start();
  for (State state = 0; state < states.starts(); ++state) {
    if (states.model().has_ended(states.point(state))) before[state] = {};
  }
  for (std::uint64_t i = 1; i < stops.size(); ++i) {
    const std::uint64_t from = stops.step(i - 1);
    const std::uint64_t step = stops.step(i);
    Powers::Vector after = powers.advanced(before, step - from);
    for (std::size_t exit = 0; exit < states.exits(); ++exit) {
      builder.add_deaths(step, exit, std::exchange(after[states.size() + exit], {}).rounded());
    }
    const ExtFloat survival = powers.alive(after);
    builder.set_survival(step, survival);
    while (builder.reaches_quantile(survival)) {
      std::uint64_t short_of = from;
      std::uint64_t reached = step;
      while (reached - short_of > 1) {
        const std::uint64_t middle = (short_of + reached) / 2;
        const ExtFloat there = powers.alive(powers.advanced(before, middle - from));
        (builder.reaches_quantile(there) ? reached : short_of) = middle;
      }
      builder.set_quantile(reached);
    }
    before = std::move(after);
  }
  return builder.finish();
}

}  // namespace

LifetimeLaw exact_law(const Walk& walk, CurveDetail detail, const Execution& execution) {
  const model::Generator& model = stepped_generator_of(walk);
  require_no_memory(model, "the law of the lifetime");
  const CurveGrid grid(detail, model.steps());
  require_memory(static_cast<double>(grid.size() * sizeof(LawPoint)), execution, "the law",
                 "ask for fewer steps");
  if (model.safe_steps() == model.steps()) {
    LifetimeLaw law = LawBuilder(grid, model, 0).finish();
    for (LawPoint& point : law.points) {
      if (point.step > 0) point.survival = Probability(1);
    }
    return law;
  }

  const auto states = states_for_squaring(model, Direction::forward, grid.size());
  return states ? law_by_squaring(*states, grid, execution)
                : law_by_stepping(model, grid, execution);
}

}  // namespace sojourn
