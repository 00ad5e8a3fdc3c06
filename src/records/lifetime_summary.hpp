#pragma once

#include "records/run.hpp"

namespace sojourn::records {

/// The exit that was asked about, if any, is always among those that are kept.
LifetimeSummary summarise(const Lifetime& lifetime, const std::optional<ExitQuestion>& exit);

}  // namespace sojourn::records
