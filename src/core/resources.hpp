// What the process may use: cores and memory, within affinity, cgroup and rlimit settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sojourn/core/execution.hpp"

namespace sojourn {

struct CgroupLimits {
  std::optional<double> cores;
  std::optional<double> bytes;
};

/// The tightest limits on the cgroups (version 1 or 2) in `membership`, which is the text of
/// /proc/self/cgroup, and on their ancestors under `mount`.
CgroupLimits read_cgroup_limits(std::string_view membership, const std::string& mount);

/// The threads to use. Throws LimitError for an absurd number.
unsigned thread_count(const Execution& execution);
std::uint64_t memory_limit(const Execution& execution);
double memory_per_thread(const Execution& execution);

/// Throws LimitError, naming `what` and ending with `advice`, if `bytes` is past the limit.
void require_memory(double bytes, const Execution& execution, std::string_view what,
                    std::string_view advice);

}  // namespace sojourn
