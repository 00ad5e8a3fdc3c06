// Sequential Monte Carlo: weighted particles that step together, and may be resampled.
#pragma once

#include <algorithm>
#include <utility>

#include "core/curve_grid.hpp"
#include "core/progress.hpp"
#include "model/model.hpp"
#include "simulate/batches/sum.hpp"

namespace sojourn::simulate {

/// The steps that are left, in bins. A proposal changes only from one stage to the next.
using Stages = LogBins<8>;

/// The least share that a living particle gets in resampling, so that one that the guide has
/// wrongly written off has a fair chance.
inline constexpr double least_share = 0.02;

/// Each particle's value over the greatest, but not less than least_share unless it is 0.
inline void find_shares_of(std::span<const ExtFloat> values, std::span<double> shares) {
  const ExtFloat top = *std::max_element(values.begin(), values.end());
  for (std::size_t i = 0; i < values.size(); ++i)
    shares[i] = values[i].is_zero() ? 0 : std::max((values[i] / top).to_double(), least_share);
}

/// How much of a proposal is kept for moves that it would seldom draw, in case survival hangs on
/// one. It rises towards the horizon, where few steps are left to add up its cost.
inline double defensive_share(std::size_t stage) {
  return 1 / (3 + 1.5 * static_cast<double>(Stages::last_in(stage)));
}

struct PopulationPlan {
  std::uint64_t size = 0;
  /// If so, the population is resampled as it goes, and its mean weight is one value. Otherwise
  /// each particle's weight is one.
  bool splits = false;
  CurveGrid grid;
  bool has_horizon = true;
  std::optional<std::uint64_t> max_steps{};

  /// Without a horizon, nothing else ends a walk. Throws LimitError past max_steps, or by default
  /// once the walks prove far too long for any useful number of them.
  void require_budget(std::uint64_t walker_steps, std::uint64_t longest_walk) const;
};

/// A model with a proposal that favours survival. The particles' weights correct for it, so their
/// mean after k steps is S(k). Any thread may use it.
class WeightedWalk {
 public:
  struct Traits {
    bool guided = false;
    /// Whether there are dangers that its guide does not know.
    bool guide_is_partial = false;
    double bytes_per_particle = 0;
    /// These two are as in Series.
    std::uint64_t learned_guide = 0;
    bool product_form = false;
  };

  virtual ~WeightedWalk() = default;

  [[nodiscard]] virtual const model::Model& model() const = 0;
  [[nodiscard]] virtual Traits traits() const = 0;

  /// Takes a population through an SmcRun on one stream. Progress is counted in values.
  virtual Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) = 0;
};

/// Takes a population to the horizon. A population has weight(i), prepare(stage, next stage),
/// step(stage, random), find_shares(stage, shares), reweigh(i, factor) and copy(from, to).
/// It is looked at every fourth step or, if it has a member `looks_seldom`, when that seems due.
class SmcRun {
 public:
  SmcRun(const PopulationPlan& plan, std::uint64_t horizon, Xoshiro& random, Progress& progress)
      : plan_(plan), horizon_(horizon), random_(random), progress_(progress) {
    sample_.curve.resize(plan.grid.size());
  }

  /// Goes on from where it was. False if the population can go no further, short of the end.
  template <typename AnyPopulation>
  bool walk(AnyPopulation& population) {
    constexpr std::uint64_t steps_between_reports = 64;
    const CurveGrid& grid = plan_.grid;
    for (std::uint64_t alive = 1; step_ < horizon_ && alive > 0; ++step_) {
      const std::size_t before = Stages::bin_of(horizon_ - step_);
      const std::size_t after = Stages::bin_of(horizon_ - step_ - 1);
      if (!population.prepare(before, after)) return false;
      if (grid.holds(step_)) sample_.curve[grid.index_from(step_)] = values_of(population);
      if (plan_.splits && step_ == next_look_) look_at(population, before);
      sample_.walker_steps += alive = population.step(after, random_);
      if (step_ % steps_between_reports != 0 && plan_.size < 10'000) continue;
      report(static_cast<double>(step_) / static_cast<double>(horizon_));
      plan_.require_budget(sample_.walker_steps, step_);
    }
    report(1);
    sample_.survival = values_of(population);
    for (std::uint64_t i = grid.index_from(step_); i < grid.size(); ++i)
      sample_.curve[i] = sample_.survival;
    return true;
  }

  Sample finish() { return std::move(sample_); }

 private:
  void report(double share) {
    progress_.advance((share - std::exchange(reported_, share)) *
                      static_cast<double>(plan_.splits ? 1 : plan_.size));
  }

  template <typename AnyPopulation>
  stats::Moments values_of(const AnyPopulation& population) {
    weights_.resize(plan_.size);
    for (std::size_t i = 0; i < plan_.size; ++i) weights_[i] = population.weight(i);
    const stats::Moments each = stats::Moments::of(weights_);
    return plan_.splits ? stats::Moments::of(std::array{each.mean()}) : each;
  }

  /// Resamples if the particles' promise has grown uneven, and says when to look again.
  template <typename AnyPopulation>
  void look_at(AnyPopulation& population, std::size_t stage) {
    shares_.resize(plan_.size);
    population.find_shares(stage, shares_);
    double total = 0;
    double squares = 0;
    for (const double share : shares_) {
      total += share;
      squares += share * share;
    }
    const bool uneven = total * total < 0.8 * static_cast<double>(plan_.size) * squares;
    if (uneven) resample(population, total);
    std::uint64_t wait = 4;
    if constexpr (requires { AnyPopulation::looks_seldom; }) {
      // The shares' relative variance grows about steadily, and at a quarter they are uneven.
      const double variance = static_cast<double>(plan_.size) * squares / (total * total) - 1;
      const auto age = static_cast<double>(step_ - resampled_at_);
      const double due = variance > 0 ? age * (0.25 / variance - (uneven ? 0 : 1)) : age;
      const double longest = std::min({256.0, age + 4, static_cast<double>(horizon_ - step_) / 8});
      wait = static_cast<std::uint64_t>(std::max(4.0, std::min(1.1 * due + 1, longest)));
    }
    if (uneven) resampled_at_ = step_;
    next_look_ = step_ + wait;
  }

  /// Replaces the particles by copies drawn in proportion to their shares (systematically), with
  /// weights that keep every expectation as it was.
  template <typename AnyPopulation>
  void resample(AnyPopulation& population, double total) {
    const std::size_t size = plan_.size;
    const double spacing = total / static_cast<double>(size);
    const double offset = to_unit(random_());
    // How many copies a particle gets cannot be predicted, so the usual numbers take no branch.
    constexpr std::size_t usual = 4;
    sources_.resize(size + usual);
    vacant_.resize(size + 1);
    double running = 0;
    std::size_t drawn = 0;
    std::size_t spares = 0;
    std::size_t vacancies = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      running += shares_[i];
      const auto reached =
          static_cast<std::size_t>(static_cast<std::int64_t>(running / spacing + offset));
      const std::size_t upto = running == total ? size : std::min(size, reached);
      const std::size_t copies = upto - std::exchange(drawn, upto);
      population.reweigh(i, spacing / std::max(shares_[i], least_share));
      vacant_[vacancies] = i;
      vacancies += copies == 0 ? 1 : 0;
      std::fill_n(&sources_[spares], usual, i);
      if (copies > usual + 1) std::fill_n(&sources_[spares], copies - 1, i);
      spares += copies - (copies == 0 ? 0 : 1);
    }
    for (std::size_t i = 0; i < vacancies; ++i) population.copy(sources_[i], vacant_[i]);
  }

  const PopulationPlan& plan_;
  std::uint64_t horizon_;
  Xoshiro& random_;
  Progress& progress_;
  std::uint64_t step_ = 0;
  std::uint64_t next_look_ = 0;
  std::uint64_t resampled_at_ = 0;
  double reported_ = 0;
  Sample sample_;
  std::vector<ExtFloat> weights_;
  std::vector<double> shares_;
  std::vector<std::uint32_t> sources_;
  std::vector<std::uint32_t> vacant_;
};

}  // namespace sojourn::simulate
