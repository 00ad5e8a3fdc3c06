#include "simulate/weighted/sampler.hpp"

#include <algorithm>
#include <utility>

namespace sojourn::simulate {
namespace {

class Population {
 public:
  Population(const GuidedWalk& walk, std::uint64_t size, Xoshiro random)
      : walk_(walk), random_(random), particles_(size) {
    for (Particle& particle : particles_) walk.begin(particle, random_);
  }

  /// Walks to the horizon. `record(moments)` adds the present weights to the moments.
  template <typename Record>
  Sample run(const CurveGrid& grid, bool resampling, Meter& meter, double progress, Record record) {
    constexpr std::uint64_t steps_between_resamplings = 4;
    constexpr std::uint64_t steps_between_reports = 64;
    const std::uint64_t horizon = walk_.rules().steps();
    Sample sample;
    sample.curve.resize(grid.size());
    double reported = 0;
    std::uint64_t alive = particles_.size();
    std::uint64_t step = 0;
    for (; step < horizon && alive > 0; ++step) {
      if (grid.holds(step)) record(sample.curve[grid.index_from(step)]);
      if (resampling && step % steps_between_resamplings == 0)
        resample(Guide::Stages::bin_of(horizon - step));
      const std::size_t stage = Guide::Stages::bin_of(horizon - step - 1);
      alive = 0;
      for (Particle& particle : particles_) {
        if (particle.weight.is_zero()) continue;
        walk_.step(particle, stage, random_);
        ++alive;
      }
      sample.walker_steps += alive;
      if (step % steps_between_reports != 0 && particles_.size() < 10'000) continue;
      const double done = progress * static_cast<double>(step) / static_cast<double>(horizon);
      meter.advance(done - std::exchange(reported, done));
    }
    meter.advance(progress - reported);
    record(sample.survival);
    for (std::uint64_t i = grid.index_from(step); i < grid.size(); ++i)
      sample.curve[i] = sample.survival;
    return sample;
  }

  [[nodiscard]] const std::vector<Particle>& particles() const { return particles_; }

 private:
  /// If the particles' promise has grown uneven, replaces them by copies drawn in proportion to it
  /// (systematically), with weights that keep every expectation as it was.
  void resample(std::size_t stage) {
    const std::size_t size = particles_.size();
    promises_.assign(size, Wide());
    shares_.resize(size);
    Wide top;
    for (std::size_t i = 0; i < size; ++i) {
      const Particle& particle = particles_[i];
      if (particle.weight.is_zero()) continue;
      promises_[i] =
          particle.weight * walk_.guide().value(particle.position.cell, particle.span, stage);
      top = std::max(top, promises_[i]);
    }
    if (top.is_zero()) return;
    double total = 0;
    double squares = 0;
    for (std::size_t i = 0; i < size; ++i) {
      // The floor gives a particle that the guide has wrongly written off a fair chance.
      shares_[i] = promises_[i].is_zero() ? 0 : std::max((promises_[i] / top).to_double(), 0.02);
      total += shares_[i];
      squares += shares_[i] * shares_[i];
    }
    if (total * total >= 0.8 * static_cast<double>(size) * squares) return;

    const double spacing = total / static_cast<double>(size);
    const double offset = to_unit(random_());
    sources_.clear();
    vacant_.clear();
    double running = 0;
    std::size_t drawn = 0;
    for (std::size_t i = 0; i < size; ++i) {
      running += shares_[i];
      const std::size_t upto =
          running == total ? size
                           : std::min(size, static_cast<std::size_t>(running / spacing + offset));
      if (upto == drawn) {
        vacant_.push_back(i);
        continue;
      }
      particles_[i].weight = particles_[i].weight * Wide(spacing / shares_[i]);
      sources_.insert(sources_.end(), upto - drawn - 1, i);
      drawn = upto;
    }
    for (std::size_t i = 0; i < vacant_.size(); ++i)
      particles_[vacant_[i]] = particles_[sources_[i]];
  }

  const GuidedWalk& walk_;
  Xoshiro random_;
  std::vector<Particle> particles_;
  std::vector<Wide> promises_;
  std::vector<double> shares_;
  std::vector<std::size_t> sources_;
  std::vector<std::size_t> vacant_;
};

}  // namespace

Drawer batch_drawer(const Sampler& sampler, std::uint64_t seed) {
  const StreamKey key{seed, sampler.rules->fingerprint(), sampler.series.use};
  const auto draw = [sampler, key](const Span& span, Meter& meter) {
    return sum_by_halves(span, [&](const Span& batch) {
      return sampler.draw(BlockRandom(key, batch.first).stream(Purpose::moves),
                          batch.values(sampler.series), meter);
    });
  };
  if (sampler.series.kind == Series::Kind::custom) return {draw};
  return {draw, nanoseconds_per_weighted_step * static_cast<double>(sampler.steps_per_value + 1)};
}

Sampler importance_sampler(const std::shared_ptr<const GuidedWalk>& walk, CurveDetail curve) {
  const CurveGrid grid(curve, walk->rules().steps());
  const auto draw = [walk, grid](Xoshiro random, std::uint64_t values, Meter& meter) {
    Population walkers(*walk, values, random);
    return walkers.run(grid, false, meter, static_cast<double>(values),
                       [&](stats::Moments& moments) {
                         for (const Particle& particle : walkers.particles())
                           moments.add(particle.weight);
                       });
  };
  const Series series{Series::Kind::importance, Use::importance, !walk->guide().is_flat(), 1,
                      curve};
  return {
      draw,           &walk->rules(),
      series,         walk->rules().steps(),
      !series.guided, static_cast<double>(series.values_before(1)) * walk->bytes_per_particle()};
}

Sampler splitting_sampler(const std::shared_ptr<const GuidedWalk>& walk, CurveDetail curve,
                          std::uint64_t population) {
  const CurveGrid grid(curve, walk->rules().steps());
  const auto draw = [walk, grid, population](Xoshiro random, std::uint64_t, Meter& meter) {
    Population walkers(*walk, population, random);
    return walkers.run(grid, true, meter, 1, [&](stats::Moments& moments) {
      Wide sum;
      for (const Particle& particle : walkers.particles()) sum += particle.weight;
      moments.add(sum / Wide(static_cast<double>(population)));
    });
  };
  const Series series{Series::Kind::splitting, Use::splitting, !walk->guide().is_flat(), population,
                      curve};
  return {draw,           &walk->rules(),
          series,         population * walk->rules().steps(),
          !series.guided, static_cast<double>(population) * walk->bytes_per_particle()};
}

}  // namespace sojourn::simulate
