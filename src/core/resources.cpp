#include "core/resources.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn {
namespace {

/// The number at `position` in a file of numbers; nothing for "max", -1 or no such file.
std::optional<double> read_number(const std::string& path, int position = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= position; ++i) file >> value;
  return file && value > 0 ? std::optional(value) : std::nullopt;
}

std::optional<double> ratio(std::optional<double> top, std::optional<double> bottom) {
  return top && bottom ? std::optional(*top / *bottom) : std::nullopt;
}

void tighten(std::optional<double>& limit, std::optional<double> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

void read_group(const std::string& root, std::string_view group, CgroupLimits& found) {
  for (;; group = group.substr(0, group.rfind('/'))) {
    const auto number = [&](std::string_view name, int position = 0) {
      return read_number(fmt::format("{}{}/{}", root, group, name), position);
    };
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"})
      tighten(found.bytes, number(name));
    tighten(found.cores, ratio(number("cpu.max"), number("cpu.max", 1)));
    tighten(found.cores, ratio(number("cpu.cfs_quota_us"), number("cpu.cfs_period_us")));
    if (group.find('/') == std::string_view::npos) return;
  }
}

const CgroupLimits& own_cgroup_limits() {
  static const CgroupLimits found = [] {
    std::ifstream file("/proc/self/cgroup");
    std::string membership;
    std::getline(file, membership, '\0');
    return read_cgroup_limits(membership, "/sys/fs/cgroup");
  }();
  return found;
}

}  // namespace

CgroupLimits read_cgroup_limits(std::string_view membership, const std::string& mount) {
  CgroupLimits found;
  for (const std::string_view line : split(membership, '\n')) {
    const auto fields = split(line, ':');  // number:controllers:path, and the path may have colons
    if (fields.size() < 3) continue;
    // Controllers that share a folder are not listed in the order of its name.
    std::vector<std::string_view> folders = split(fields[1], ',');
    folders.push_back(fields[1]);
    if (fields[1] == "cpuacct,cpu" || fields[1] == "cpu,cpuacct")
      folders.insert(folders.end(), {"cpu,cpuacct", "cpuacct,cpu"});
    for (const std::string_view folder : folders)
      read_group(fmt::format("{}/{}", mount, folder),
                 line.substr(fields[0].size() + fields[1].size() + 2), found);
  }
  return found;
}

unsigned thread_count(const Execution& execution) {
  if (execution.threads > limits::threads) {
    throw LimitError(fmt::format("{} threads are past the limit of {}", execution.threads,
                                 with_commas(limits::threads)));
  }
  if (execution.threads > 0) return execution.threads;
  // TBB follows the affinity mask, but not a cgroup's quota.
  std::optional<double> cores = tbb::info::default_concurrency();
  tighten(cores, own_cgroup_limits().cores);
  return static_cast<unsigned>(std::ceil(*cores));
}

std::uint64_t memory_limit(const Execution& execution) {
  if (execution.memory_limit > 0) return execution.memory_limit;
  std::optional<double> bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  tighten(bytes, own_cgroup_limits().bytes);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) tighten(bytes, static_cast<double>(limit.rlim_cur));
  }
  return static_cast<std::uint64_t>(*bytes * 0.75);
}

double memory_per_thread(const Execution& execution) {
  return static_cast<double>(memory_limit(execution)) / thread_count(execution);
}

void require_memory(double bytes, const Execution& execution, std::string_view what,
                    std::string_view advice) {
  const auto limit = static_cast<double>(memory_limit(execution));
  if (bytes <= limit) return;
  throw LimitError(fmt::format("{} needs {}, past the memory limit of {} (--memory-limit); {}",
                               what, format_bytes(bytes), format_bytes(limit), advice));
}

}  // namespace sojourn
