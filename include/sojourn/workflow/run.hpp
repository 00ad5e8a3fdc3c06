#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "sojourn/core/execution.hpp"
#include "sojourn/io/options.hpp"
#include "sojourn/simulate/estimator.hpp"

namespace sojourn {

struct RunOptions {
  std::filesystem::path config{};
  std::filesystem::path folder{};
  /// The config's `method` may name these. Those that it does not name are compared as well.
  std::vector<std::shared_ptr<const Estimator>> estimators{};
  /// Whether to discard what the folder holds. Otherwise its work is reused, except that of
  /// `estimators`, and a folder with a different experiment is refused with InputError.
  bool fresh = false;
  /// Hears of guesses at the input, and of files that are set aside.
  Notify notify{};
  /// In place of a model in the config, which may then give only its `steps`.
  std::optional<Walk> walk{};
};

/// What `sojourn run` does: runs a config's experiment and writes its report and data files.
/// After a stop request it stores its work, writes a partial report and throws Cancelled.
void run_experiment(const RunOptions& options, const Execution& execution = {});

/// What `sojourn validate` does. False if a check is rejected.
bool validate_experiment(const RunOptions& options, const Execution& execution = {});

}  // namespace sojourn
