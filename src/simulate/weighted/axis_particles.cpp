#include "simulate/learned/axis_tables.hpp"
#include "simulate/weighted/particles.hpp"

namespace sojourn::simulate {
namespace {

class AxisParticles {
 public:
  AxisParticles(const AxisTables& tables, std::size_t size, Random& random)
      : axes_(tables.axes), particles_(size) {
    for (Particle& one : particles_) {
      const auto draw = [&](const AxisTables::Starts& starts) {
        const auto drawn = static_cast<std::uint32_t>(
            std::ranges::upper_bound(starts.sums, model::Start::below(starts.sums.back(), random)) -
            starts.sums.begin());
        one.weight = one.weight * starts.weights[drawn];
        return drawn;
      };
      if (!tables.start_places.empty())
        std::ranges::copy(tables.start_places[draw(tables.starts)], one.places.begin());
      for (std::size_t axis = 0; tables.start_places.empty() && axis < axes_.size(); ++axis)
        one.places[axis] = draw(axes_[axis].starts);
    }
  }

  [[nodiscard]] ExtFloat weight(std::size_t i) const { return particles_[i].weight; }

  std::uint64_t step(std::uint64_t steps_left, Random& random) {
    std::array<const std::uint32_t*, limits::axes> rows{};
    std::array<std::size_t, limits::axes> widths{};
    std::vector<std::pair<std::uint32_t, std::uint32_t>> moves;
    for (std::uint32_t axis = 0; axis < axes_.size(); ++axis) {
      rows[axis] = axes_[axis].shares.data() + steps_left * axes_[axis].targets.size();
      widths[axis] = axes_[axis].chances.size();
      for (std::uint32_t move = 0; move < widths[axis]; ++move) moves.emplace_back(axis, move);
    }
    std::array<std::uint32_t, limits::moves> sums{};
    std::uint64_t stepped = 0;
    for (Particle& one : particles_) {
      if (one.weight.is_zero()) continue;
      ++stepped;
      std::uint32_t total = 0;
      for (std::size_t i = 0; const auto& [axis, move] : moves)
        sums[i++] = total += rows[axis][one.places[axis] * widths[axis] + move];
      if (total == 0) {
        one.weight = {};
        continue;
      }
      const auto point = static_cast<std::uint32_t>(model::Start::below(total, random));
      std::uint32_t drawn = 0;
      for (std::size_t i = 0; i < moves.size(); ++i) drawn += sums[i] <= point ? 1U : 0U;
      const auto [axis, move] = moves[drawn];
      const std::size_t at = one.places[axis] * widths[axis] + move;
      const ExtFloat chance = axes_[axis].chances[move];
      one.weight = ExtFloat(one.weight.mantissa() * chance.mantissa() * total / rows[axis][at],
                            one.weight.exponent() + chance.exponent());
      one.places[axis] = axes_[axis].targets[at];
    }
    return stepped;
  }

  /// Weight times guide is nearly the same for all. With equal shares, resampling raises no weight.
  void find_shares(std::uint64_t /*steps_left*/, std::span<double> shares) const {
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = weight(i).is_zero() ? 0 : 1;
  }
  void reweigh(std::size_t i, double factor) {
    particles_[i].weight = weight(i) * ExtFloat(factor);
  }
  void copy(std::size_t from, std::size_t to) { particles_[to] = particles_[from]; }

 private:
  struct Particle {
    std::array<std::uint32_t, limits::axes> places{};
    ExtFloat weight{1};
  };

  const std::vector<AxisTables::Axis>& axes_;
  std::vector<Particle> particles_;
};

}  // namespace

ParticleSampler axis_particles(AxisTables learned) {
  const auto tables = std::make_shared<const AxisTables>(std::move(learned));
  Digest digest;
  digest.add(std::bit_cast<std::uint64_t>(tables->bounds.back().mantissa()));
  return {
      .walk =
          [tables](const PopulationPlan& plan, Random random, Progress& progress) {
            return SmcRun(plan, random, progress).walk(AxisParticles(*tables, plan.size, random));
          },
      .bytes_per_particle = 96,
      .guided = true,
      .learned_guide =
          (digest.value() | 1U) << 2U | static_cast<std::uint64_t>(Regions::Kind::axes),
      .bound = [tables](auto&&...) { return WeightBounds(tables->bounds); }};
}

}  // namespace sojourn::simulate
