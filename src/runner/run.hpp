#pragma once

#include "core/file_changes.hpp"
#include "input/config.hpp"
#include "runner/remote.hpp"
#include "runner/results.hpp"
#include "runner/store/store.hpp"

namespace sojourn::runner {

struct RunRequest {
  Mode mode = Mode::run;
  std::filesystem::path folder{};
  records::Shard shard{};
  /// Whether to discard what the folder holds.
  bool fresh = false;
  Notify notify{};
  Estimators estimators{};
  /// The folder of another run of the experiment, whose fitted guides are taken over.
  std::optional<std::filesystem::path> guides_from{};
  /// For rank 0 of several.
  Server* server = nullptr;
  /// Gets results that were found but could not be written, before that error is thrown.
  std::function<void(const Results&)> rescue{};
  /// Called once the plan is made. Until then, the process may end at any moment without loss.
  std::function<void()> before_storing{};
};

/// Does what the folder lacks of an experiment, storing it as it goes, and writes the files. A
/// refusal leaves the folder as it was, unless it comes after ten seconds of work. After a stop
/// request the results are partial.
Results run_into(const RunRequest& request, input::Config& config, const Execution& execution);

/// By their names in the store, the files and arrays of which it keeps copies.
using InputFiles =
    std::map<std::filesystem::path, std::variant<std::filesystem::path, input::NamedArray>>;

/// Makes the store ready for a plan, through `changes`. Throws InputError if the folder holds
/// anything that the plan does not extend, unless that is to be discarded.
void adopt_plan(const Folder& folder, Store& store, const Plan& plan, const InputFiles& inputs,
                bool fresh, FileChanges& changes);

/// What all the ranks of one run must agree on.
Hash identity_of(const Plan& plan, const RunRequest& request);

}  // namespace sojourn::runner
