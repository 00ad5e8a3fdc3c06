#pragma once

#include "exact/lifetime/communicating_class.hpp"
#include "sojourn/exact/lifetime.hpp"

namespace sojourn::exact {

/// By their numbers; null for those that no walker from the start can reach.
using Classes = std::vector<std::unique_ptr<CommunicatingClass>>;

/// Sets the law and its bound, or a note that says why it is withheld. The decay rate and the
/// hazard must be set, and the classes refined.
void find_quasi_stationary(const System& system, const Components& components, Classes& classes,
                           Lifetime& lifetime);

}  // namespace sojourn::exact
