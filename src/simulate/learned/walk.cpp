#include "simulate/learned/walk.hpp"

#include "model/lattice/board_model.hpp"

namespace sojourn::simulate {
namespace {

using Row = std::span<const Importance>;

ExtFloat value_in(Row row, State region) {
  return region < row.size() ? ExtFloat(double{row[region].mantissa}, row[region].exponent)
                             : ExtFloat();
}

/// Draws one of some edges.
///
/// A small share of the draws follows the chances alone, and where the guide gives all edges 0,
/// half of the walkers go on so. Every edge can thus be drawn, which keeps the weights unbiased
/// under any guide.
class Chooser {
 public:
  /// Returns the edge's number, or nothing and a weight of 0.
  std::optional<std::size_t> operator()(std::span<const Edge> edges, Row row, double defensive,
                                        ExtFloat& weight, Xoshiro& random) {
    const double total = weigh(edges, row);
    if (total == 0) defensive = 0.5;
    const bool by_chance = to_unit(random()) < defensive;
    ExtFloat chances;
    for (const Edge& edge : edges) chances += edge.chance;
    if (edges.empty() || (total == 0 && !by_chance)) {
      weight = {};
      return std::nullopt;
    }
    const auto share = [&](std::size_t i) { return (edges[i].chance / chances).to_double(); };
    double rest = to_unit(random());
    std::size_t drawn = 0;
    for (std::size_t i = 0; i < edges.size() && rest >= 0; ++i) {
      const double part = by_chance ? share(i) : terms_[i] / total;
      if (part > 0x1p-100) drawn = i;  // the last of these takes what rounding leaves
      rest -= part;
    }
    const double guided = total == 0 ? 0 : (1 - defensive) * terms_[drawn] / total;
    weight = weight * edges[drawn].chance / ExtFloat(guided + defensive * share(drawn));
    return drawn;
  }

 private:
  /// Sets the terms, on the scale of the greatest, and returns their sum.
  double weigh(std::span<const Edge> edges, Row row) {
    terms_.resize(edges.size());
    exponents_.resize(edges.size());
    constexpr std::int64_t of_zero = std::numeric_limits<std::int64_t>::min() / 2;
    std::int64_t top = of_zero;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const Importance value = edges[i].target < row.size() ? row[edges[i].target] : Importance();
      terms_[i] = edges[i].chance.mantissa() * double{value.mantissa};
      exponents_[i] = value.mantissa == 0 ? of_zero : edges[i].chance.exponent() + value.exponent;
      top = std::max(top, exponents_[i]);
    }
    double total = 0;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const auto below =
          static_cast<std::uint64_t>(std::min<std::int64_t>(top - exponents_[i], 1000));
      total += terms_[i] *= std::bit_cast<double>((1023 - below) << 52U);
    }
    return total;
  }

  std::vector<double> terms_;
  std::vector<std::int64_t> exponents_;
};

/// A population for SmcRun. Where regions are states a walker is its region, and otherwise it has a
/// cell and asks the model.
class GuidedPopulation {
 public:
  GuidedPopulation(const model::Model& model, const model::Goal& goal, const LearnedGuide& guide,
                   std::size_t size, Xoshiro& random)
      : model_(model), goal_(goal), guide_(guide), regions_(size), weights_(size, ExtFloat(1)) {
    const Regions& regions = guide.regions;
    for (std::size_t i = 0; i < size; ++i) {
      if (regions.kind != Regions::Kind::states) {
        cells_.push_back(model.on_board()->start().draw(model.on_board()->board(), random));
        regions_[i] = regions.find(cells_.back());
      } else if (regions.starts.size() == 1) {
        regions_[i] = regions.starts.front().target;
      }
    }
    if (regions.kind == Regions::Kind::states && regions.starts.size() > 1) draw_starts(random);
  }

  [[nodiscard]] ExtFloat weight(std::size_t i) const {
    return goal_.is_survival() || regions_[i] == Regions::goal ? weights_[i] : ExtFloat();
  }
  static bool prepare(std::size_t /*before*/, std::size_t /*after*/) { return true; }

  std::uint64_t step(std::size_t /*stage*/, Xoshiro& random) {
    const Row row = guide_.row(goal_.steps() - ++time_);
    // Over a whole walk these add up to a few per cent.
    const auto time = static_cast<double>(time_);
    const double defensive = 0.02 / (time * time) + 0.02 / static_cast<double>(goal_.steps());
    std::uint64_t alive = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      if (weights_[i].is_zero() || regions_[i] == Regions::goal) continue;
      ++alive;
      const std::span<const Edge> edges =
          cells_.empty() ? guide_.regions.graph[regions_[i]] : edges_from(cells_[i]);
      const auto drawn = choose_(edges, row, defensive, weights_[i], random);
      if (!drawn) continue;
      regions_[i] = edges[*drawn].target;
      if (!cells_.empty()) cells_[i] = transitions_[*drawn].target;
    }
    return alive;
  }

  void find_shares(std::size_t /*stage*/, std::span<double> shares) {
    const Row row = guide_.row(goal_.steps() - time_);
    promises_.resize(weights_.size());
    for (std::size_t i = 0; i < weights_.size(); ++i)
      promises_[i] = weights_[i] * value_in(row, regions_[i]);
    const ExtFloat top = *std::max_element(promises_.begin(), promises_.end());
    // One that the guide has written off must still have a share.
    for (std::size_t i = 0; i < weights_.size(); ++i)
      shares[i] =
          weights_[i].is_zero() ? 0 : std::max((promises_[i] / top).to_double(), least_share);
  }
  void reweigh(std::size_t i, double factor) { weights_[i] = weights_[i] * ExtFloat(factor); }
  void copy(std::size_t from, std::size_t to) {
    regions_[to] = regions_[from];
    weights_[to] = weights_[from];
    if (!cells_.empty()) cells_[to] = cells_[from];
  }

  [[nodiscard]] bool is_lost(std::size_t i) const { return weights_[i].is_zero(); }
  [[nodiscard]] State region(std::size_t i) const { return regions_[i]; }
  /// Only where regions are not states.
  [[nodiscard]] const model::Point& cell(std::size_t i) const { return cells_[i]; }

 private:
  /// By chance times value, so that an unlikely start that matters is found, and a little by chance
  /// alone.
  void draw_starts(Xoshiro& random) {
    constexpr double defensive = 0.01;
    const std::vector<Edge>& starts = guide_.regions.starts;
    const Row row = guide_.row(goal_.steps());
    ExtFloat total;
    for (const Edge& start : starts) total += start.chance * value_in(row, start.target);
    const auto share = [&](const Edge& start) {
      return (1 - defensive) * (start.chance * value_in(row, start.target) / total).to_double() +
             defensive * start.chance.to_double();
    };
    std::vector<double> sums;
    sums.reserve(starts.size());
    for (const Edge& start : starts)
      sums.push_back((sums.empty() ? 0 : sums.back()) + share(start));
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      const double drawn = static_cast<double>(random() >> 12U) * 0x1p-52 * sums.back();
      const Edge& start =
          starts[static_cast<std::size_t>(std::ranges::upper_bound(sums, drawn) - sums.begin())];
      regions_[i] = start.target;
      weights_[i] = start.chance * ExtFloat(sums.back() / share(start));
    }
  }

  std::span<const Edge> edges_from(const model::Point& cell) {
    model_.transitions(cell, transitions_);
    std::erase_if(transitions_, [&](const model::Transition<ExtFloat>& one) {
      return !one.survives() && !goal_.includes(one.exit);
    });
    edges_.clear();
    for (const model::Transition<ExtFloat>& one : transitions_)
      edges_.push_back(
          {one.survives() ? guide_.regions.find(one.target) : Regions::goal, one.chance});
    return edges_;
  }

  const model::Model& model_;
  const model::Goal& goal_;
  const LearnedGuide& guide_;
  std::vector<State> regions_;
  std::vector<ExtFloat> weights_;
  std::vector<model::Point> cells_;
  std::uint64_t time_ = 0;

  Chooser choose_;
  model::Transitions<ExtFloat> transitions_;
  std::vector<Edge> edges_;
  std::vector<ExtFloat> promises_;
};

class LearnedWalk final : public WeightedWalk {
 public:
  LearnedWalk(const model::Model& model, model::Goal goal,
              std::shared_ptr<const LearnedGuide> guide)
      : model_(model), goal_(std::move(goal)), guide_(std::move(guide)), hash_(guide_->hash()) {}

  [[nodiscard]] const model::Model& model() const override { return model_; }
  [[nodiscard]] Traits traits() const override {
    return {.guided = true, .bytes_per_particle = 144, .learned_guide = hash_};
  }

  Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) override {
    GuidedPopulation population(model_, goal_, *guide_, plan.size, random);
    SmcRun run(plan, goal_.steps(), random, progress);
    run.walk(population);
    return run.finish();
  }

 private:
  const model::Model& model_;
  model::Goal goal_;
  std::shared_ptr<const LearnedGuide> guide_;
  std::uint64_t hash_;
};

}  // namespace

std::shared_ptr<WeightedWalk> learned_walk(const model::Model& model, const model::Goal& goal,
                                           std::shared_ptr<const LearnedGuide> guide) {
  return std::make_shared<LearnedWalk>(model, goal, std::move(guide));
}

std::vector<Path> guided_paths(const model::Model& model, const model::Goal& goal,
                               const LearnedGuide& guide, PathCount count, Xoshiro& random) {
  const auto states =
      guide.regions.kind == Regions::Kind::states
          ? model::StateSpace::explore(model, {model::Model::Seeds::start, goal.steps()},
                                       guide.regions.graph.size(), {})
          : std::nullopt;
  std::vector<Path> paths;
  model::Transitions<ExtFloat> row;
  for (std::size_t trial = 0; trial < 10 * count.paths && paths.size() < count.paths; ++trial) {
    GuidedPopulation walker(model, goal, guide, 1, random);
    Path path;
    while (!walker.is_lost(0) && walker.region(0) != Regions::goal) {
      path.cells.push_back(states ? states->point(walker.region(0) - 1) : walker.cell(0));
      if (path.cells.size() > count.most_steps) break;
      walker.step(0, random);
    }
    if (walker.is_lost(0)) continue;
    if (walker.region(0) == Regions::goal) {
      model.transitions(path.cells.back(), row);
      path.exit = std::ranges::find_if(row, [&](const auto& one) {
                    return !one.survives() && goal.includes(one.exit);
                  })->exit;
      path.lifetime = path.cells.size();
      path.cells.push_back(path.cells.back());
    }
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace sojourn::simulate
