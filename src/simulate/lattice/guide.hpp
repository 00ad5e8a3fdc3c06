#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/log_bins.hpp"
#include "model/lattice/lattice.hpp"
#include "simulate/lattice/guide_factor.hpp"
#include "simulate/weighted/smc.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::simulate {

/// A guess at each cell's chance of surviving the steps that are left, from the walk's geometry and
/// moves alone. It is a product over the absorbing sides and half-spaces, each taken as if the walk
/// were Brownian motion: a sine profile between two sides, an exponential tilt against a drift, and
/// flat at the horizon. If it knows all edges, it is corrected next to each. A bad guess costs
/// variance, never bias.
///
/// Its tables are rounded coarsely, so that the last bits of the maths library do not show.
class Guide {
 public:
  /// Among walls, the guess is flat. Throws LimitError if its tables do not fit the memory.
  Guide(const model::Lattice& rules, const Execution& execution);

  [[nodiscard]] bool is_flat() const { return factors_.empty() && widest_span_ == 0; }
  /// Whether find_ratios() gives 0 for exactly the moves that do not land, and all land on free
  /// cells.
  [[nodiscard]] bool knows_all_edges() const { return knows_all_edges_; }

  /// For each move, the guess at its target over the guess at `cell`.
  void find_ratios(const model::Point& cell, std::size_t period, std::vector<double>& ratios) const;

  /// Among random traps on a line, the guess also depends on the span of cells known to be safe.
  /// This is the ratio of that part for a step between two cells.
  [[nodiscard]] ExtFloat span_ratio(model::Range span, std::int64_t from, std::int64_t to,
                                    std::size_t period) const {
    if (widest_span_ == 0) return ExtFloat(1);
    return rough_power(log2_in_span(span.including(to), to, period) -
                       log2_in_span(span, from, period));
  }

  /// The whole guess, up to a constant for each period.
  [[nodiscard]] ExtFloat value(const model::Point& cell, model::Range span,
                               std::size_t period) const;

  /// A factor of the guess, whose reading is normal . cell - zero.
  struct LinearFactor {
    GuideFactor tables;
    model::Point normal;
    std::int64_t zero;
  };
  /// All but the part that follows the span. They refer to the guide. Nothing if there are too many
  /// readings to list.
  [[nodiscard]] std::optional<std::vector<LinearFactor>> linear_factors() const;

  /// 2^power to within 0.4%, in plain arithmetic.
  static ExtFloat rough_power(double power);

 private:
  using Distances = LogBins<32>;

  /// One pair of sides, one side, or one half-space. Its readings run from 0 to `top`.
  struct Factor {
    model::Point normal{};
    std::int64_t zero = 0;
    std::int64_t top = 0;
    bool two_sided = false;
    /// The far side, if it blocks; otherwise 0.
    std::int64_t blocked_at = 0;
    std::size_t bins = 0;
    std::size_t low_bins = 0;
    /// By period, bin and move, in padded rows.
    std::vector<float> ratios{};
    /// By period and bin: the base-2 logarithm at the bin's reading, and its slope.
    std::vector<std::array<double, 2>> logs{};

    [[nodiscard]] std::int64_t read(const model::Point& cell) const {
      return model::dot(normal, cell) - zero;
    }
    /// Bins are by distance from the nearer side.
    [[nodiscard]] std::size_t bin_of(std::int64_t reading) const {
      if (!two_sided || 2 * reading <= top)
        return Distances::bin_of(static_cast<std::uint64_t>(reading));
      return low_bins + Distances::bin_of(static_cast<std::uint64_t>(top - reading));
    }
    [[nodiscard]] std::int64_t reading_of(std::size_t bin) const;
    [[nodiscard]] double log2_value(std::int64_t reading, std::size_t period) const;
  };

  void add_factor(model::Point normal, model::Range allowed, std::int64_t blocked_at);
  void find_factors();
  [[nodiscard]] double log2_in_span(model::Range span, std::int64_t cell, std::size_t period) const;
  [[nodiscard]] bool has_few_readings() const;
  [[nodiscard]] double bytes() const;
  void tabulate(Factor& factor, const std::vector<double>& chances, double rate) const;
  void tabulate_spans(const Execution& execution);

  const model::Lattice& rules_;
  std::size_t periods_;
  std::size_t pitch_;
  std::vector<Factor> factors_;
  bool knows_all_edges_ = false;
  std::int64_t widest_span_ = 0;
  std::vector<double> spans_;  // by period, width and place in the span
};

}  // namespace sojourn::simulate
