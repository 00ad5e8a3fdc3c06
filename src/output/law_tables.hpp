// Lifetime laws and values by cell, as tidy tables.
#pragma once

#include <filesystem>
#include <string_view>

#include "input/file_context.hpp"
#include "records/run.hpp"
#include "sojourn/exact/law.hpp"

namespace sojourn::output {

/// Writes law.csv, exits.csv and, with the exact law, quantiles.csv. Either law may be null; where
/// both are given they must have the same steps.
void write_law_tables(const std::filesystem::path& folder, const LifetimeLaw* exact,
                      const EstimatedLaw* estimated);

/// A row for each cell: its coordinates, then its value under the name `column`.
void write_cell_table(const std::filesystem::path& file, const CellValues& cells,
                      std::string_view column);

/// Writes the law, and finds and writes the position and the survival by start. `notify` hears why
/// the last is left out, if it is.
void write_exact_tables(const std::filesystem::path& folder, const Walk& walk,
                        const LifetimeLaw& law, const Notify& notify, const Execution& execution);

}  // namespace sojourn::output
