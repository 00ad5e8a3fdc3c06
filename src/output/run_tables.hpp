// A run as tidy tables: one observation to a row.
#pragma once

#include <filesystem>

#include "study/validation.hpp"

namespace sojourn::output {

/// Writes all of a run's CSV files.
void write_run_tables(const std::filesystem::path& folder, const records::RunRecord& run);

/// A row for each replication of each point.
void write_replications(const std::filesystem::path& file, const study::Validation& validation);

/// A row for each point.
void write_performance(const std::filesystem::path& file, const study::Validation& validation);

}  // namespace sojourn::output
