// Weighted walkers, from the fastest kind to the most general. Each result refers to the model.
#pragma once

#include "simulate/lattice/guide.hpp"
#include "simulate/learned/guide.hpp"
#include "simulate/paths.hpp"

namespace sojourn::simulate {

/// For a guide whose regions are states. A particle is the number of its state, and its step is
/// drawn by a table, in proportion to each transition's chance times the guide's value there.
ParticleSampler table_particles(std::shared_ptr<const LearnedGuide> guide, std::uint64_t horizon,
                                const Execution& execution);

struct AxisTables;

/// A particle is its place on each axis.
ParticleSampler axis_particles(AxisTables learned);

/// At most one is set. With neither, particles only avoid the next death.
struct CellGuide {
  std::shared_ptr<const Guide> geometry{};
  std::shared_ptr<const LearnedGuide> learned{};
};

/// Particles that ask the model for the transitions of each cell as they come to it. That needs no
/// list of the states, and serves walks with memory too.
ParticleSampler cell_particles(const model::Generator& model, const model::Question& question,
                               CellGuide guide, const Execution& execution);

struct PathCount {
  std::size_t paths = 0;
  std::uint64_t most_steps = 0;
};

/// The paths of such particles, for a picture. Those that die in the wrong way are left out.
std::vector<Path> guided_paths(const model::Generator& model, const model::Question& question,
                               const CellGuide& guide, PathCount count, Random& random);

/// The model's own walkers, which count if they meet the goal. Without a horizon, Russian roulette
/// ends long walks.
ParticleSampler unsteered_particles(const model::Model& model, const model::Question& question,
                                    const Execution& execution);

/// Each value's share of their sum. False, with all 0, if that is 0.
inline bool find_proportions(std::span<const ExtFloat> values, std::vector<double>& shares) {
  std::int64_t top = INT64_MIN;
  for (const ExtFloat value : values) top = value.is_zero() ? top : std::max(top, value.exponent());
  shares.assign(values.size(), 0);
  if (top == INT64_MIN) return false;
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    total += shares[i] = values[i].mantissa() * halved(top - values[i].exponent());
  for (double& share : shares) share *= 1 / total;
  return true;
}

}  // namespace sojourn::simulate
