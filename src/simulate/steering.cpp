#include "simulate/steering.hpp"

#include <map>

#include "core/resources.hpp"
#include "model/lattice/lattice.hpp"
#include "simulate/fast_paths.hpp"
#include "simulate/weighted/particles.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::simulate {
namespace {

using Kind = Regions::Kind;

struct Learning {
  /// Null if it failed.
  std::shared_ptr<const LearnedGuide> guide{};
  std::uint64_t cost = 0;
  ParticleSampler particles{};
};

struct GuideCache {
  std::mutex mutex;
  /// By question, kind and allowance.
  std::map<std::tuple<std::uint64_t, Kind, std::uint64_t>, Learning> attempts;
  /// Those without a learned guide: by question, and whether a guide was wanted.
  std::map<std::pair<std::uint64_t, bool>, ParticleSampler> others;
};

Learning learn(const model::Generator& model, const model::Question& question, Kind kind,
               std::uint64_t allowed, const Execution& execution) {
  // A pass takes about a third of the regions for each step, and may settle after a thousand.
  const double passes =
      static_cast<double>(std::clamp<std::uint64_t>(question.steps(), 3, 1000)) / 3;
  const double all = model.state_box().cells();
  const double most =
      std::min(0x1p24 * all / model.most_moves(all), static_cast<double>(allowed) / passes);
  if (kind == Kind::states && question.has_horizon() && model.on_board() != nullptr &&
      model.on_board()->extent().cells > 16 * most)
    return {};
  const double wanted = question.has_horizon() ? most : std::min(most, 0x1p20);
  const double bytes_per_region = 250 + 50 * model.most_moves(all) / all;
  const double fitting = static_cast<double>(memory_limit(execution)) / bytes_per_region;
  std::optional<Regions> regions =
      Regions::of(model, question, kind, std::min(wanted, fitting), execution);
  // To go on without a guide would make the result depend on the memory.
  if (!regions && (kind == Kind::states || Regions::has_features(model, question, kind)))
    require_memory(wanted * bytes_per_region, execution, "looking for a guide",
                   "use guide = false, or plain sampling");
  if (!regions) return {};
  Learning attempt{.cost = regions->graph.size()};
  auto guide = LearnedGuide::learn(std::move(*regions), question, allowed, attempt.cost, execution);
  if (!guide) return attempt;
  attempt.guide = std::make_shared<const LearnedGuide>(std::move(*guide));
  attempt.particles = kind == Kind::states
                          ? table_particles(attempt.guide, question.steps(), execution)
                          : cell_particles(model, question, {.learned = attempt.guide}, execution);
  return attempt;
}

Learning learn_once(const model::Model& model, const model::Question& question, Kind kind,
                    std::uint64_t allowed, const Execution& execution) {
  const auto cache = model.shared_scratch<GuideCache>();
  const std::lock_guard lock(cache->mutex);
  const std::tuple key{question.hash(), kind, allowed};
  if (!cache->attempts.contains(key))
    cache->attempts[key] = learn(*model.generator(), question, kind, allowed, execution);
  return cache->attempts[key];
}

ParticleSampler unlearned(const model::Model& model, const model::Question& question, bool guided,
                          const Execution& execution) {
  const auto cache = model.shared_scratch<GuideCache>();
  const std::lock_guard lock(cache->mutex);
  for (const bool wanted : {guided, false}) {
    ParticleSampler& found = cache->others[{question.hash(), wanted}];
    if (!found.walk)
      found = wanted ? by_geometry(model, question, execution).value_or(ParticleSampler())
                     : without_guide(model, question, execution);
    if (found.walk) return found;
  }
  return {};
}

Steering by_guide(const Learning& learning, const model::Question& question) {
  const Regions& regions = learning.guide->regions;
  Steering steering{
      .particles = learning.particles,
      .guide = learning.guide,
      .knows_the_chance = regions.kind == Kind::states ||
                          (regions.kind == Kind::features && regions.starts.size() == 1)};
  if (!steering.knows_the_chance)
    steering.exploration = {
        learning.guide->from_start(question.steps()),
        "its guide knows only some of the dangers, or not which starts are best",
        regions.features.neglected};
  return steering;
}

/// Whether survivors have nowhere to hide: the board is convex and the same all over, so the guide
/// from its geometry covers it.
bool has_no_hiding_place(const model::Model& model) {
  const model::Lattice* rules = model.homogeneous_lattice();
  if (rules == nullptr) return false;
  const model::Board& board = rules->board();
  for (std::size_t axis = 0; axis < rules->axes(); ++axis) {
    if (board.wraps(axis) && !board.planes().empty()) return false;
  }
  // Among random traps, survivors keep to a small region, which the guide knows only on a line. A
  // self-avoiding walker that is short of room must fill it.
  const auto steps = static_cast<double>(model.steps());
  return board.terrain().empty() && !board.may_block() &&
         (rules->trap_density() == Rational() || rules->axes() == 1) &&
         (!rules->self_avoiding() || rules->state_box().cells() >= steps * steps);
}

/// A box with equal and symmetric moves, for which that guide is close to the best.
bool is_plain_box(const model::Lattice& rules) {
  const auto is_mirrored = [&](model::Point delta) {
    for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
      delta[axis] = -delta[axis];
      if (!std::ranges::binary_search(rules.deltas(), delta)) return false;
    }
    return true;
  };
  return rules.board().planes().empty() && rules.equal_moves() == rules.moves().size() &&
         std::ranges::all_of(rules.deltas(), is_mirrored);
}

/// No walker that only avoids death can weigh more.
ExtFloat greatest_weight(const model::Model& model, const model::Question& question) {
  if (!question.has_horizon()) return ExtFloat(1, 1000);
  const auto* rules = dynamic_cast<const model::Lattice*>(&model);
  ExtFloat weight(1);
  if (rules == nullptr || !question.is_survival()) return weight;
  ExtFloat factor = to_ext_float(Rational(1) - rules->kill());
  for (std::uint64_t steps = model.steps(); steps > 0; steps /= 2, factor = factor * factor) {
    if (steps % 2 == 1) weight = weight * factor;
  }
  return weight;
}

Steering without_learning(const model::Model& model, const model::Question& question, bool guided,
                          const Execution& execution) {
  Steering steering{unlearned(model, question, guided, execution)};
  if (guided && question.is_survival() && has_no_hiding_place(model)) return steering;
  steering.exploration = {
      greatest_weight(model, question),
      !guided ? "walkers had no guide (guide = false)"
      : model.generator() == nullptr
          ? "no guide can be learned for a model that only draws its steps"
      : model.has_memory()
          ? "no guide can be learned for a walk with memory"
          : "the model is too large to learn a guide for within the budget (max_steps)"};
  return steering;
}

}  // namespace

Steering steer(const model::Model& model, const model::Question& question,
               const SteeringOptions& options, const Execution& execution) {
  const bool needs_none = question.is_survival() && has_no_hiding_place(model);
  const bool learns =
      options.guided && options.most_updates && model.generator() != nullptr &&
      !model.has_memory() && question.steps() > 0 &&
      !(question.is_survival() && model.safe_steps() == model.steps()) &&
      !(needs_none && !options.always_learn && is_plain_box(*model.homogeneous_lattice()));
  if (!learns) return without_learning(model, question, options.guided, execution);
  const std::uint64_t allowed = needs_none
                                    ? std::min<std::uint64_t>(*options.most_updates, 30'000'000)
                                    : *options.most_updates;
  std::uint64_t cost = 0;
  // A pass over features is often far shorter than one over states, so it is tried first unless the
  // states are few.
  const bool few = model.generator()->state_box().cells() *
                       static_cast<double>(std::min(question.steps(), limits::steps)) <=
                   3e7;
  for (const Kind kind : {few ? Kind::states : Kind::features, few ? Kind::features : Kind::states,
                          Kind::fewer_features}) {
    if (needs_none && kind == Kind::fewer_features) break;
    const Learning attempt =
        learn_once(model, question, kind, allowed - std::min(allowed, cost), execution);
    cost += attempt.cost;
    if (!attempt.guide) continue;
    Steering steering = by_guide(attempt, question);
    steering.cost = cost;
    return steering;
  }
  Steering steering = without_learning(model, question, true, execution);
  steering.cost = cost;
  return steering;
}

ParticleSampler particles_of(const Series& series, const model::Model& model,
                             const model::Question& question, const Execution& execution) {
  if (series.learned_guide == 0) return unlearned(model, question, series.guided, execution);
  const auto cache = model.shared_scratch<GuideCache>();
  for (const std::lock_guard lock(cache->mutex); const auto& [key, known] : cache->attempts) {
    if (std::get<0>(key) == question.hash() &&
        known.particles.learned_guide == series.learned_guide)
      return known.particles;
  }
  const Learning attempt = learn_once(model, question, static_cast<Kind>(series.learned_guide % 4),
                                      std::uint64_t{1} << 60U, execution);
  if (attempt.particles.learned_guide != series.learned_guide)
    throw InputError(
        "this process learns another guide than the one that shares the work; use one release on "
        "all ranks");
  return attempt.particles;
}

std::shared_ptr<void> keep_guides(const model::Model& model) {
  return model.shared_scratch<GuideCache>();
}

}  // namespace sojourn::simulate
