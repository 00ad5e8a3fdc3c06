// Where a results folder keeps its work. A run and a validation can share one, each with its
// journal and its copies of the input files.
#pragma once

#include <filesystem>

#include "runner/plan.hpp"

namespace sojourn::runner {

std::filesystem::path journal_file(const std::filesystem::path& folder, Mode mode);
std::filesystem::path input_copies(const std::filesystem::path& folder, Mode mode);
/// Within input_copies(), for a file's name in the config or the flag.
std::filesystem::path name_of_copy(std::string_view typed);
/// Scratch space, for what a run would put back if it were refused.
std::filesystem::path earlier_store(const std::filesystem::path& folder, Mode mode);

}  // namespace sojourn::runner
