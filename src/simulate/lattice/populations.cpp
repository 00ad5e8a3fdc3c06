// The two ways to hold particles on a lattice. They give the same bits.

#include "simulate/lattice/populations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simulate/lattice/proposal_tables.hpp"

namespace sojourn::simulate {
namespace {

/// Particles for any walk.
class Population {
 public:
  Population(const GuidedWalk& walk, std::vector<Particle> particles)
      : walk_(walk), particles_(std::move(particles)) {}

  [[nodiscard]] ExtFloat weight(std::size_t i) const { return particles_[i].weight; }
  /// Whether it can resample at the first stage, and then step at the second.
  static bool prepare(std::size_t /*before*/, std::size_t /*after*/) { return true; }

  /// Returns how many were alive.
  std::uint64_t step(std::size_t stage, Xoshiro& random) {
    std::uint64_t alive = 0;
    for (Particle& particle : particles_) {
      if (particle.weight.is_zero()) continue;
      walk_.step(particle, stage, random);
      ++alive;
    }
    return alive;
  }

  /// Each particle's weight times the guide's value, over the greatest of those.
  void find_shares(std::size_t stage, std::span<double> shares) {
    promises_.assign(particles_.size(), ExtFloat());
    for (std::size_t i = 0; i < particles_.size(); ++i) {
      const Particle& one = particles_[i];
      if (!one.weight.is_zero())
        promises_[i] = one.weight * walk_.guide().value(one.position.cell, one.span, stage);
    }
    find_shares_of(promises_, shares);
  }

  void reweigh(std::size_t i, double factor) {
    particles_[i].weight = particles_[i].weight * ExtFloat(factor);
  }
  void copy(std::size_t from, std::size_t to) { particles_[to] = particles_[from]; }

 private:
  const GuidedWalk& walk_;
  std::vector<Particle> particles_;
  std::vector<ExtFloat> promises_;
};

/// Particles as indices into the proposal tables, with weights that are doubles on one scale.
class TabulatedPopulation {
 public:
  TabulatedPopulation(ProposalTables& tables, std::size_t size, Xoshiro& random)
      : tables_(tables), places_(size), weights_(size, 1.0) {
    const model::Lattice& rules = tables.walk().rules();
    for (std::size_t i = 0; i < size; ++i)
      places_[i] = i > 0 && !rules.start().is_uniform()
                       ? places_[0]
                       : tables.place(rules.start().draw(rules.board(), random));
  }

  [[nodiscard]] ExtFloat weight(std::size_t i) const { return ExtFloat(weights_[i], scale_); }

  /// False if the weights or the table span too much for doubles; then untabulated() must take
  /// over.
  bool prepare(std::size_t before, std::size_t after) {
    const std::int64_t bits = tables_.table(after).factor_bits;
    if (std::max(bits, tables_.table(before).value_bits) > ProposalTable::most_bits) return false;
    if (bits_ > ProposalTable::most_bits) rescale();
    return std::exchange(bits_, bits_ + bits) <= ProposalTable::most_bits;
  }

  std::uint64_t step(std::size_t stage, Xoshiro& random) {
    return tables_.kernels().step(tables_.table(stage), places_, weights_.data(), random);
  }

  void find_shares(std::size_t stage, std::span<double> shares) {
    tables_.kernels().find_shares(tables_.table(stage), places_, weights_.data(), least_share,
                                  shares.data());
    bits_ += 32;  // for reweigh(), whose factors lie between 1 / size and 1 / least_share
  }

  void reweigh(std::size_t i, double factor) { weights_[i] *= factor; }
  void copy(std::size_t from, std::size_t to) {
    places_[to] = places_[from];
    weights_[to] = weights_[from];
  }

  [[nodiscard]] Population untabulated() const {
    std::vector<Particle> particles(places_.size());
    for (std::size_t i = 0; i < places_.size(); ++i) {
      particles[i].weight = weight(i);
      if (weights_[i] > 0)
        particles[i].position = tables_.walk().rules().position(tables_.cell(places_[i]));
    }
    return {tables_.walk(), std::move(particles)};
  }

 private:
  void rescale() {
    double top = 0;
    double bottom = std::numeric_limits<double>::max();
    for (const double weight : weights_) {
      top = std::max(top, weight);
      bottom = std::min(bottom, weight > 0 ? weight : bottom);
    }
    if (top == 0) bottom = top = 1;
    const int middle = (std::ilogb(top) + std::ilogb(bottom)) / 2;
    const double factor = std::ldexp(1.0, -middle);
    for (double& weight : weights_) weight *= factor;
    scale_ += middle;
    bits_ = std::ilogb(top) - middle + 2;
  }

  ProposalTables& tables_;
  std::vector<std::uint32_t> places_;
  std::vector<double> weights_;
  std::int64_t scale_ = 0;
  /// No weight is farther from 1 than this many bits, unless it is 0.
  std::int64_t bits_ = 0;
};

class LatticeWeightedWalk final : public WeightedWalk {
 public:
  LatticeWeightedWalk(const model::Lattice& rules, bool guided, const Execution& execution)
      : walk_(rules, guided, execution), tables_(walk_, execution) {}

  [[nodiscard]] const model::Model& model() const override { return walk_.rules(); }
  [[nodiscard]] Traits traits() const override {
    const bool guided = !walk_.guide().is_flat();
    return {guided, guided && !walk_.guide().knows_all_edges(), walk_.bytes_per_particle()};
  }

  Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) override {
    SmcRun run(plan, walk_.rules().steps(), random, progress);
    if (tables_.pays_for(plan.size * walk_.rules().steps())) {
      TabulatedPopulation tabulated(tables_, plan.size, random);
      if (run.walk(tabulated)) return run.finish();
      Population population = tabulated.untabulated();
      run.walk(population);
    } else {
      std::vector<Particle> particles(plan.size);
      for (Particle& particle : particles) walk_.begin(particle, random);
      Population population(walk_, std::move(particles));
      run.walk(population);
    }
    return run.finish();
  }

 private:
  GuidedWalk walk_;
  ProposalTables tables_;
};

}  // namespace

std::shared_ptr<WeightedWalk> lattice_weighted_walk(const model::Lattice& rules, bool guided,
                                                    const Execution& execution) {
  return std::make_shared<LatticeWeightedWalk>(rules, guided, execution);
}

}  // namespace sojourn::simulate
