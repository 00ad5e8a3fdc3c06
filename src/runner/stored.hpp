// Results from stored work alone. Nothing here draws a walker.
#pragma once

#include "output/folder.hpp"
#include "runner/results.hpp"
#include "runner/store/paths.hpp"

namespace sojourn::runner {

/// Writes a folder's files again: those of its run, of its validation, or both.
std::vector<Results> redraw(const std::filesystem::path& path, const Notify& notify,
                            const Execution& execution);

struct MergeRequest {
  std::vector<std::filesystem::path> shards;
  std::filesystem::path folder;
  /// Whether to discard what that folder holds.
  bool fresh = false;
  Notify notify{};
};

/// Joins all the shards of an experiment into a folder such as one unbroken run would leave.
Results merge(const MergeRequest& request, const Execution& execution);

}  // namespace sojourn::runner
