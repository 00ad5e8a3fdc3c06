#include "simulate/paths.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "simulate/fast_paths.hpp"
#include "simulate/learned/walk.hpp"
#include "simulate/steering.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::uint64_t longest_sample = 300;
constexpr std::uint64_t longest_steered = 5000;

class PathMaker {
 public:
  PathMaker(const model::Model& model, const PathOptions& options)
      : model_(model),
        goal_(model, options.exit),
        stepper_(make_scalar_stepper(model, {}, goal_.has_horizon())),
        random_(BlockRandom({options.seed, model.fingerprint(), Use::pictures}, 0)
                    .stream(Stream::moves)) {}

  Path sample(std::uint64_t most_steps) {
    Walker walker = begin();
    while (walker.path.lifetime == 0 &&
           walker.path.cells.size() <= std::min(most_steps, goal_.steps()))
      step(walker);
    return std::move(walker.path);
  }

  /// Whether none of a hundred walkers meets it, and not for want of time.
  bool goal_is_rare() {
    for (int trial = 0; trial < 100; ++trial) {
      const Path path = sample(longest_steered);
      if (goal_.is_survival() ? path.lifetime == 0 : path.lifetime > 0 && goal_.includes(path.exit))
        return false;
    }
    return true;
  }

  std::vector<Path> steered(std::size_t count) {
    const std::uint64_t steps = std::min(longest_steered, goal_.steps());
    std::vector<Path> paths;
    const SteeringOptions options{.most_updates = 30'000'000, .always_learn = true};
    if (const auto guide =
            model_.steps() > limits::steps ? nullptr : steer(model_, goal_, options, {}).guide)
      paths = guided_paths(model_, goal_, *guide, {count, steps}, random_);
    if (paths.empty() && goal_.is_survival()) paths = by_branching(std::min(steps, longest_sample));
    for (Path& path : paths) path.steered = true;
    return paths;
  }

 private:
  struct Walker {
    ScalarStepper::State state;
    Path path;
  };

  Walker begin() {
    Walker walker;
    stepper_->begin(walker.state, random_);
    walker.path.cells.push_back(walker.state.position.cell);
    return walker;
  }

  void step(Walker& walker) {
    Path& path = walker.path;
    if (const auto exit = stepper_->step(walker.state, random_)) {
      path.lifetime = path.cells.size();
      path.exit = *exit;
    }
    model::Point& cell = walker.state.position.cell;
    const bool left = model_.lattice() != nullptr &&
                      model_.lattice()->board().land(cell).kind == model::Landing::fatal;
    path.cells.push_back(left ? path.cells.back() : cell);
  }

  /// Each walker that dies is replaced by a copy of a living one (Fleming and Viot). That needs no
  /// guide. One path, or none if all die in one step.
  std::vector<Path> by_branching(std::uint64_t steps) {
    constexpr std::size_t population = 100;
    std::vector<Walker> walkers(population);
    std::ranges::generate(walkers, [&] { return begin(); });
    for (; steps > 0; --steps) {
      for (Walker& walker : walkers) step(walker);
      std::erase_if(walkers, [](const Walker& walker) { return walker.path.lifetime > 0; });
      const std::size_t alive = walkers.size();
      if (alive == 0) return {};
      while (walkers.size() < population) walkers.push_back(walkers[random_() % alive]);
    }
    return {walkers.front().path};
  }

  const model::Model& model_;
  model::Goal goal_;
  std::unique_ptr<ScalarStepper> stepper_;
  Xoshiro random_;
};

}  // namespace

std::vector<Path> sample_paths(const Walk& walk, const PathOptions& options) {
  if (options.count == 0) return {};
  PathMaker maker(model_of(walk), options);
  std::vector<Path> paths(options.count);
  for (Path& path : paths) path = maker.sample(longest_sample);
  try {
    if (maker.goal_is_rare()) std::ranges::move(maker.steered(2), std::back_inserter(paths));
  } catch (const InputError&) {
    return paths;  // a guide may not fit, or may look at cells on which a formula has no value
  }
  return paths;
}

}  // namespace sojourn::simulate
