// The dynamic program for any finite model: a sparse matrix times a vector.
#pragma once

#include "exact/stepper.hpp"
#include "model/state_space.hpp"

namespace sojourn::exact {

/// The states that the dynamic program needs.
inline model::Search search_for(const model::Generator& model, Direction direction) {
  return direction == Direction::backward ? model::Search{model::Generator::Seeds::everywhere}
                                          : model::Search::to_horizon(model);
}

std::unique_ptr<IntegerStepper> sparse_stepper(const model::Generator& model, Direction direction,
                                               const Execution& execution, double other_bytes);

}  // namespace sojourn::exact
