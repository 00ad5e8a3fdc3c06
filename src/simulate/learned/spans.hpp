// Random traps on a line. A walker that moves one cell at a time has stood on a span of cells, so
// its cell and the ends of that span are all its memory, and make a Markov chain.
#pragma once

#include "simulate/learned/regions.hpp"

namespace sojourn::simulate {

bool remembers_only_a_span(const model::Model& model);

/// The states of that chain, as regions that have no cells. Nothing if there are more than `most`.
/// Spans of over `longest` cells are left out.
std::optional<Regions> regions_of_spans(const model::Lattice& rules,
                                        const model::Question& question, std::int64_t longest,
                                        double most, const Execution& execution);

}  // namespace sojourn::simulate
