// Running experiments through the program, and comparing what they leave.
#pragma once

#include <cstdint>
#include <string>

#include "support/helpers.hpp"

namespace sojourn::test {

/// A config of a knight on 8 x 8 cells for 40 steps, with these lines after [simulate].
std::string knight_config(const std::string& rest);

/// Runs a shell command that must succeed.
Finished succeed(const Folder& folder, const std::string& command);
/// The same, but a verdict of `sojourn` may be inconclusive.
Finished escape_rejection(const Folder& folder, const std::string& command);

/// The text of a JSON file in the folder, less its "run".
std::string without_run(const Folder& folder, const std::string& file);
/// That of the results.json in a results folder.
std::string results_in(const Folder& folder, const std::string& results);
/// What the last command in a results folder had to draw.
std::uint64_t walkers_drawn(const Folder& folder, const std::string& results);

/// A shell command that starts `program` on MPI ranks.
std::string mpirun(int ranks, const std::string& program = "sojourn");

/// A shell command that waits until a results folder has the first walkers of a point stored.
std::string await_sums(const std::string& results);

}  // namespace sojourn::test
