// A guide that is a product of one table for each axis, for boards that are too large for one
// table.
#pragma once

#include "model/lattice/lattice.hpp"
#include "model/question.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::simulate {

/// For survival where each move is along one axis, and only sides and a constant `kill` kill. An
/// axis's table is its own chance of survival, with the other axes' moves taken as stays.
struct AxisTables {
  /// The shares of a step's moves add up to about this, less the chance of dying.
  static constexpr double whole = 0x1p30;

  /// Draws one of several things, in proportion to whole numbers.
  struct Starts {
    std::vector<std::uint64_t> sums{};
    /// Each one's true chance over that of its draw.
    std::vector<ExtFloat> weights{};
  };

  struct Axis {
    /// The true chance of each move and of living through `kill`.
    std::vector<ExtFloat> chances{};
    /// By place and move. A place is a coordinate within reach, or all of them if no side can kill.
    std::vector<std::uint32_t> targets{};
    /// By steps left after the move, place and move. It is 0 only for a fatal move.
    std::vector<std::uint32_t> shares{};
    /// For a uniform start: by place.
    Starts starts{};
  };

  /// Nothing for other walks, if it would update more than `most_updates` places, or if the product
  /// overrates the walk so much that its bound would be of no use.
  static std::optional<AxisTables> learn(const model::Generator& model,
                                         const model::Question& question,
                                         std::uint64_t most_updates, std::uint64_t& updates,
                                         const Execution& execution);

  std::vector<Axis> axes{};
  /// For any other start: by cell, and each cell's places.
  Starts starts{};
  std::vector<std::vector<std::uint32_t>> start_places{};
  /// By step, a bound on the chance of survival. The last bounds every walker's final weight too.
  std::vector<ExtFloat> bounds{};
  /// About how many times too high the last is.
  double slack = 1;
};

}  // namespace sojourn::simulate
