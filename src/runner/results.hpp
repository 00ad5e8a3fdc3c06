// What a folder's work amounts to, and the files that show it.
#pragma once

#include <chrono>
#include <filesystem>

#include "output/folder.hpp"
#include "runner/procedure.hpp"

namespace sojourn::runner {

records::MachineFacts machine_facts(const Execution& execution,
                                    std::chrono::steady_clock::time_point started);

void set_machine(Results& results, const records::MachineFacts& machine);
bool is_partial(const Results& results);

std::filesystem::path json_file(const std::filesystem::path& folder, Mode mode);
std::filesystem::path report_file(const std::filesystem::path& folder, Mode mode);

/// Replaces the report, the JSON and the tables; a shard has none.
void write_results(const output::Folder& folder, Mode mode, const Results& results,
                   const Execution& execution);

}  // namespace sojourn::runner
