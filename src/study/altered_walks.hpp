// The laws of a model that is altered as a faulty simulator would alter it. Each gives up where the
// model is of another kind, or too large.
#pragma once

#include "study/faults.hpp"

namespace sojourn::study {

/// Takes a law at every step, and a sentence on how the model was altered.
using LawSink =
    std::function<void(std::span<const double> law, const std::function<std::string()>& account)>;

Law law_of(const Walk& walk, const Execution& execution);

/// Walkers that have left the board walk on, and may come back.
void try_coming_back(const Walk& walk, const LawSink& sink, const Execution& execution);
void try_other_starts(const Walk& walk, const LawSink& sink, const Execution& execution);
void try_other_sizes(const Walk& walk, const LawSink& sink, const Execution& execution);

struct WeightFit {
  Law law{};
  /// How many weights were free.
  std::size_t parameters = 0;
};

/// The law under the chances of the moves that fit the data best.
std::optional<WeightFit> fit_moves(const Walk& walk, const Histogram& seen,
                                   const Execution& execution);

}  // namespace sojourn::study
