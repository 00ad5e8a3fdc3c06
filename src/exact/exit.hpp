#pragma once

#include "model/generator.hpp"
#include "sojourn/exact/law.hpp"
#include "sojourn/exact/survival.hpp"

namespace sojourn::exact {

/// exact_survival() for options that name an exit.
ExactResult exit_chance(const Walk& walk, const ExactOptions& options, const Execution& execution);

struct ExitSplit {
  std::vector<ExitChance> exits;
  double relative_error_bound = 0;
};

/// The exits of exact_lifetime(), without the rest of its work.
ExitSplit exit_split(const model::Generator& model, const Execution& execution);

}  // namespace sojourn::exact
