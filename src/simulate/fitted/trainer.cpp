#include "simulate/fitted/trainer.hpp"

#include <algorithm>

#include "core/ext_float.hpp"
#include "simulate/fitted/scouting.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::size_t groups = 8;
constexpr std::size_t group_size = 8;
/// The others are scattered.
constexpr std::size_t regulars = 5;
constexpr unsigned rounds = 64;

/// What one step showed.
struct Difference {
  double residual = 0;
  /// How the functions of time fell.
  Clocks fall{};
  std::optional<std::size_t> example{};
  bool is_last = false;
};

/// Where h is right, every residual is 0. So log h is too low by those of the steps that follow, of
/// which later ones count for less (Sutton 1988).
void add_errors(std::span<const Difference> path, Examples& out) {
  constexpr float trace = 0.95F;
  double error = 0;
  Clocks slopes{};
  for (std::size_t i = path.size(); i-- > 0;) {
    const Difference& one = path[i];
    const float later = one.is_last ? 0 : trace;
    // The square makes up for what noise takes from the mean of a logarithm.
    error = (one.residual > -HUGE_VAL ? std::clamp(one.residual, -30.0, 30.0) : -3) +
            std::min(one.residual * one.residual, 1.0) / 4 + double{later} * error;
    for (std::size_t k = 0; k < most_clocks; ++k) slopes[k] = one.fall[k] + later * slopes[k];
    if (!one.example) continue;
    out.list[*one.example].error = error;
    out.list[*one.example].slopes = slopes;
  }
}

/// The moves by which a walker was scattered.
struct ScatteredPath {
  struct Move {
    double chance;
    double mean_time;
  };
  std::vector<Move> moves{};
  /// Those before each in turn.
  std::vector<double> inputs{};
  double time = 0;
};

/// h is at least a path's chance times h at its end. Where the network says less it has missed a
/// route, and this teaches it the whole path at once (He, Liu, Schwing and Peng 2017).
void add_lower_bounds(const ScatteredPath& path, GuidedWalker end, double horizon, GuidedStep& step,
                      Examples& out) {
  step.look_at(end);
  const std::size_t size = step.inputs().size();
  double least = end.value;
  double elapsed = 0;
  for (std::size_t i = path.moves.size(); i-- > 0;) {
    const double time_left = end.time_left + (elapsed += path.moves[i].mean_time);
    if (time_left > horizon * (1 + 1e-9)) return;
    least += std::log(path.moves[i].chance);
    const auto inputs = std::span(path.inputs).subspan(i * size, size);
    const double value = step.evaluate(inputs, time_left).value;
    if (least > value + 1) out.add({time_left, value, {}, least - value}, inputs);
    least = std::max(least, std::min(0.0, value));
  }
}

/// The log of the mean of h over so many starts.
double value_at_start(int starts, GuidedStep& step, Random& random) {
  ExtFloat sum;
  for (int i = 0; i < starts; ++i) {
    GuidedWalker first = step.start(random);
    step.look_at(first);
    sum += ExtFloat::exp(first.value);
  }
  return (sum / ExtFloat(starts)).log();
}

/// A state whose h is a thousandth of the start's holds no more than that of the chance. Where h is
/// 0, as when too few steps are left, fitting it would never end, and would drag down its
/// neighbours.
void drop_negligible(std::span<Examples> examples, double at_start) {
  for (Examples& some : examples) {
    for (Examples::One& one : some.list) {
      if (one.value + std::max(0.0, one.error) < at_start - 7) one.weight = 0;
    }
  }
}

}  // namespace

Trainer::Trainer(const Goal& goal, std::size_t alternative, Terms terms, Random random,
                 Kernel kernel)
    : goal_(goal), alternative_(alternative), kernel_(kernel), learner_(goal, terms, kernel) {
  GuidedStep step(goal, alternative, GuidedStep::Scope::alone, kernel);
  network_ = first_network(goal, alternative, step, random);
  steps_ = step.steps;
  while (groups_.size() < groups)
    groups_.push_back(
        {Random(random()), std::vector<GuidedWalker>(group_size, {.has_ended = true})});
}

void Trainer::restart(Group& group, std::size_t walker, GuidedStep& step, Examples& out) const {
  Random& random = group.random;
  GuidedWalker& one = group.walkers[walker] = step.start(random);
  if (random() % 3 == 0) one.time_left *= 1 - random.uniform();
  ScatteredPath path;
  if (walker >= regulars) {
    // All of the chance goes through the start, though long walks are seldom near it.
    const bool is_from_start = random() % 4 == 0;
    const GuidedWalker& other = group.walkers[random() % regulars];
    if (!is_from_start && !other.has_ended) one = other;
    step.scatter(one.state, random, [&](const GuidedStep::ScatteredMove& move) {
      if (move.ends_walk) return;
      const double time = goal_.is_continuous ? 1 / move.total_rate : goal_.counts_steps() ? 1 : 0;
      path.moves.push_back({move.chance, time});
      path.inputs.insert(path.inputs.end(), move.inputs.begin(), move.inputs.end());
      path.time += time;
    });
    const std::uint64_t kind = random() % 4;
    const double uniform = random.uniform();
    if (is_from_start && path.time < goal_.horizon) {
      one.time_left = goal_.horizon - path.time;
    } else if (goal_.horizon > 0 && kind < 2) {
      one.time_left =
          goal_.horizon *
          (kind == 0 ? 1 - uniform : std::pow(network_.shortest_time / goal_.horizon, uniform));
    }
  }
  if (goal_.counts_steps()) one.time_left = std::min(std::ceil(one.time_left), goal_.horizon);
  if (!path.moves.empty()) add_lower_bounds(path, one, goal_.horizon, step, out);
}

void Trainer::walk(Group& group, std::size_t number, GuidedStep& step, Examples& out) const {
  constexpr std::uint64_t most_examples = 128;
  GuidedWalker& walker = group.walkers[number];
  if (group.random() % 128 < (number < regulars ? 2 : stretch())) walker.has_ended = true;
  // The own terms cannot fit all states, so they are to fit those on the way.
  const double weight = terms() == Terms::own && number >= regulars ? 0.1 : 1;
  std::vector<Difference> path(stretch());
  for (Difference& difference : path) {
    const bool is_new = walker.has_ended;
    if (is_new) restart(group, number, step, out);
    if (is_new || &difference == path.data()) step.look_at(walker);
    difference.fall = step.evaluation().clocks;
    if (group.random() % stretch() < most_examples) {
      difference.example = out.list.size();
      out.add({walker.time_left, walker.value, difference.fall, 0, {}, weight}, step.inputs());
    }
    const std::uint64_t before = step.steps;
    step.step(walker, group.random, &difference.residual);
    out.have_draws = out.have_draws || step.steps > before + 1;
    difference.is_last = walker.has_ended;
    for (std::size_t k = 0; k < most_clocks && !walker.has_ended; ++k)
      difference.fall[k] -= step.evaluation().clocks[k];
  }
  add_errors(path, out);
  // With no time left, survival is certain. Long walks get there too seldom to teach that.
  if (!goal_.question.is_survival() || walker.has_ended) return;
  const NetworkEvaluation& at = step.evaluate(step.inputs(), 0);
  out.add({0, at.value, at.clocks, -at.value, at.clocks}, step.inputs());
}

void Trainer::train(const ThreadPool& pool, Progress& progress) {
  std::vector<GuidedStep> steps;
  steps.reserve(groups);
  while (steps.size() < groups)
    steps.emplace_back(goal_, alternative_, GuidedStep::Scope::alone, kernel_).follow(network_);
  std::vector<Examples> examples(groups);
  Random& random = groups_.front().random;
  for (unsigned round = 0; round < rounds; ++round) {
    pool.for_each(groups, [&](std::uint64_t begin, std::uint64_t end, unsigned) {
      for (std::uint64_t group = begin; group < end; ++group) {
        examples[group].list.clear();
        examples[group].inputs.clear();
        for (std::size_t i = 0; i < group_size; ++i)
          walk(groups_[group], i, steps[group], examples[group]);
      }
    });
    // Survival keeps its negligible states, since a population's fit is steadier with them.
    if (!goal_.question.is_survival())
      drop_negligible(examples, value_at_start(8, steps.front(), random));
    learner_.learn(examples, phases_ + static_cast<double>(round) / rounds, steps.front(), random,
                   network_);
    progress.advance(static_cast<double>(length_of(phases_)) / rounds);
  }
  forecast_ = value_at_start(256, steps.front(), random);
  steps_of_last_phase_ = 0;
  for (const GuidedStep& step : steps) steps_of_last_phase_ += step.steps;
  steps_ += steps_of_last_phase_;
  ++phases_;
}

std::uint64_t Trainer::length_of(unsigned phase) {
  return (std::uint64_t{16} << phase) * groups * group_size * rounds;
}

std::uint64_t Trainer::steps_of_next_phase() const {
  return std::max(2 * steps_of_last_phase_, length_of(phases_));
}

}  // namespace sojourn::simulate
