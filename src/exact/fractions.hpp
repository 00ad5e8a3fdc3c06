#pragma once

#include "core/curve_grid.hpp"
#include "model/lattice/lattice.hpp"
#include "sojourn/exact/survival.hpp"

namespace sojourn::exact {

/// Adds the fractions and the number of paths to a floating-point result, whose values then become
/// those fractions, rounded.
void add_fractions(const model::Generator& model, const CurveGrid& grid, const Execution& execution,
                   ExactResult& result);

/// Adds the number of surviving paths to a result that has its fraction, where they can be counted.
void count_paths(const model::Lattice& model, std::uint64_t start_cells, ExactResult& result);

}  // namespace sojourn::exact
