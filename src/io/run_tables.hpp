// A run as tidy tables: one observation to a row.
#pragma once

#include <filesystem>

#include "study/records.hpp"

namespace sojourn::io {

/// Writes all of a run's CSV files, and removes those of an earlier run that this one lacks.
void write_run_tables(const std::filesystem::path& folder, const study::RunRecord& run);

void remove_run_tables(const std::filesystem::path& folder);

}  // namespace sojourn::io
