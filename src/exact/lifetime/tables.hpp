// The lifetime's answers by place.
#pragma once

#include "exact/lifetime/system.hpp"
#include "sojourn/exact/lifetime.hpp"

namespace sojourn::exact {

/// `means` is null if that column is not wanted.
CellTable tabulate_by_start(const System& system, Resolvent& resolvent,
                            const Resolvent::Solution* means, bool with_exits,
                            const Execution& execution, std::vector<std::string>& notes);

CellTable tabulate_visits(const System& system, const Resolvent::Solution& visits);

}  // namespace sojourn::exact
