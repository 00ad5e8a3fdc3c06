// The part of a summary that tells how a board's rules vary from cell to cell.
#pragma once

#include "model/landscape/landscape_chain.hpp"
#include "model/lattice/lattice.hpp"
#include "records/summary.hpp"

namespace sojourn::records {

/// The least and the greatest of some values by cell, and a map of them.
class LayerSurvey {
 public:
  LayerSurvey(const model::Box& box, std::size_t axes, const SummaryOptions& options)
      : axes_(axes),
        map_(box, axes,
             {(axes == 1 ? 2 : 1) * options.layer_size.listed, options.layer_size.shaded}) {}

  void add(const model::Point& cell, ExtFloat value);
  [[nodiscard]] std::uint64_t cells() const { return cells_; }

  /// "0.1 at [0, 0] to 0.5 at [2, 3], mean 0.3", or the one value.
  [[nodiscard]] std::string range() const;
  /// Adds the map to the summary, unless all values are equal.
  void draw(std::string name, WalkSummary& summary) const;

 private:
  std::size_t axes_;
  HeatMapBuilder map_;
  std::uint64_t cells_ = 0;
  ExtFloat sum_;
  std::pair<ExtFloat, model::Point> least_{};
  std::pair<ExtFloat, model::Point> most_{};
};

/// Returns a box around the cells that walkers can reach, if they are few.
std::optional<model::Box> summarise_formulas(const model::Lattice& rules,
                                             const SummaryOptions& options, WalkSummary& summary);
void summarise_layers(const model::LandscapeChain& rules, const SummaryOptions& options,
                      WalkSummary& summary);
void summarise_weighted_start(const model::BoardModel& rules, const SummaryOptions& options,
                              WalkSummary& summary);

}  // namespace sojourn::records
