// Lifetime laws and values by cell, as tidy tables.
#pragma once

#include <filesystem>
#include <string_view>

#include "input/file_context.hpp"
#include "records/run.hpp"
#include "sojourn/exact/law.hpp"
#include "sojourn/exact/lifetime.hpp"

namespace sojourn::output {

/// Writes law.csv, exits.csv and, with the exact law, quantiles.csv. Either law may be null; where
/// both are given they must have the same steps.
void write_law_tables(const std::filesystem::path& folder, const LifetimeLaw* exact,
                      const EstimatedLaw* estimated);

/// A row for each cell: its coordinates, then its value under the name `column`.
void write_cell_table(const std::filesystem::path& file, const CellValues& cells,
                      std::string_view column);

/// The same for several columns. An infinite value is written as inf.
void write_cell_table(const std::filesystem::path& file, const CellTable& table);

/// Where and how tables by place are written.
struct TableFiles {
  std::filesystem::path folder;
  const Walk& walk;
  bool with_rasters = false;
  /// Hears of what is left out.
  Notify notify;

  void write(std::string_view name, const CellTable& table) const;
  /// Its raster is named after the table, unless the column is `survival`.
  void write(std::string_view name, const CellValues& cells, std::string_view column) const;
};

/// Writes the law, and finds and writes the position, the visits and the survival by start.
void write_exact_tables(const TableFiles& files, const LifetimeLaw& law,
                        const Execution& execution);

void write_lifetime_tables(const TableFiles& files, const Lifetime& lifetime);

}  // namespace sojourn::output
