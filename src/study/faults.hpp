// The familiar faults of a simulator, each as a law that lifetimes can be held to.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "sojourn/exact/law.hpp"

namespace sojourn::study {

/// The chance of each lifetime from 0 on, and last that of the survivors. An impossible one is not
/// positive.
using Law = std::vector<double>;

/// The model with a horizon of one's choice.
using WalkTo = std::function<Walk(std::uint64_t steps)>;

struct Histogram {
  /// The last lifetime of each cell, from 0 to the horizon.
  std::vector<std::uint64_t> ends{};
  /// By cell, and last the survivors.
  std::vector<double> counts{};

  [[nodiscard]] double walkers() const;
  /// The chances of its cells, as stats::test_fit() takes them.
  [[nodiscard]] Law gather(const LifetimeLaw& law) const;
  [[nodiscard]] Law gather(std::span<const double> law) const;
};

struct Fault {
  /// Such as "one-step-short".
  std::string name{};
  /// A sentence on what the simulator would be doing.
  std::string account{};
  /// By cell.
  Law chances{};
  /// Of the data under it.
  double p_value = 0;
  double chi_square = 0;
};

/// The simplest fault under which the data fit. Nothing if there is none, or if the data cannot
/// tell two apart.
std::optional<Fault> find_fault(const WalkTo& walk_to, const Histogram& seen,
                                const Execution& execution);

/// If the data fit the right law, once they count as so many times fewer walkers.
std::optional<Fault> find_shared_seed(const Histogram& seen, const Law& chances,
                                      const std::vector<double>& copies);

}  // namespace sojourn::study
