#pragma once

#include <memory>
#include <vector>

#include "core/progress.hpp"
#include "exact/lifetime/elimination.hpp"

namespace sojourn::exact {

struct SolverContext {
  const StateSpace& states;
  const Execution& execution;
  const ThreadPool& pool;
  Progress& progress;
};

/// (I - Q)^-1 for a subsystem, at any magnitude. It uses doubles for the entries that lie so far
/// inside their range that an underflow cannot matter. The others are *tiny*, and are found
/// afterwards from a system of their own.
class Resolvent {
 public:
  using Vector = std::vector<ExtFloat>;

  struct Solution {
    Vector values;
    /// Entries below this are tiny, and only known to be so.
    ExtFloat floor{};
    /// A bound on the relative error of the others, from the count of roundings.
    double bound = 0;
  };

  /// It eliminates when it is first asked for a solution.
  Resolvent(const Subsystem& system, const EliminationOrder& order, const SolverContext& context,
            Factors factors = Factors::both)
      : system_(system), order_(order), context_(context), factors_(factors) {}

  /// For b = 1, on the right. None is tiny.
  const Solution& means();
  Solution solve_roughly(const Vector& b, SystemSide side);
  /// Finds the tiny entries of such a solution.
  void complete(Solution& x, const Vector& b, SystemSide side);
  Solution solve(const Vector& b, SystemSide side) {
    Solution x = solve_roughly(b, side);
    complete(x, b, side);
    return x;
  }

  /// Lowers a solution's bound to what its residual shows, for the cost of another solution.
  void tighten(Solution& x, const Vector& b, SystemSide side);

  /// Frees the factors. They are found again if they are needed.
  void release();

 private:
  void eliminate();
  [[nodiscard]] double bound() const;
  void require_room(std::size_t bytes_per_number) const;
  /// b, plus what comes to each state over one edge, for the right side or the left.
  [[nodiscard]] Vector with_neighbours(Vector b, const Vector& x, SystemSide side) const;

  Subsystem system_;
  const EliminationOrder& order_;
  SolverContext context_;
  Factors factors_;
  bool needs_extended_ = false;
  std::unique_ptr<Elimination<double>> fast_;
  std::unique_ptr<Elimination<ExtFloat>> extended_;
  Solution means_;
  ExtFloat longest_mean_;
};

}  // namespace sojourn::exact
