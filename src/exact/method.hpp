// Choosing how to reach the horizon, and setting up the dynamic program.
#pragma once

#include <optional>
#include <string_view>

#include "exact/float_chains.hpp"
#include "exact/graph.hpp"

namespace sojourn::exact {

/// The states to square the matrix of, if that is cheaper than stepping through the window. The
/// choice depends on the walk alone. `stops` is the number of steps at which a result is wanted.
std::optional<States> states_for_squaring(const Window& window, std::uint64_t stops);

/// A window with its classes and threads, checked against the memory limit.
class Stepper {
 public:
  /// `other_bytes` is what the caller needs beside the tables.
  Stepper(const Window& window, const Execution& execution, double other_bytes);

  /// Throws LimitError unless the least that a window needs fits.
  static void require_room(const Window& window, const Execution& execution);

  [[nodiscard]] const Setting& setting() const { return setting_; }
  /// Throws LimitError unless two tables of this size for each cell fit.
  void require_tables(double bytes_per_value) const;
  /// The bound for a total, if it takes `more` roundings beside those of the program itself.
  [[nodiscard]] double error_bound(double more = 0) const;

  /// Calls run(chain) with the fast chain, and if that returns false, again with the sure one.
  template <typename Run>
  void solve(Run run) const {
    const Coefficients<Wide> coefficients = rounded_coefficients(setting_.window.rules(), classes_);
    if (ScaledChain::suits(coefficients)) {
      ScaledChain chain(setting_, coefficients, execution_.kernel);
      if (run(chain)) return;
    }
    require_tables(sizeof(Wide));
    WideChain chain(setting_, coefficients);
    run(chain);
  }

 private:
  const Execution& execution_;
  double other_bytes_;
  CellClasses classes_;
  Team team_;
  Setting setting_;
};

}  // namespace sojourn::exact
