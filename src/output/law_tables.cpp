#include "output/law_tables.hpp"

#include <fmt/format.h>

#include "core/progress.hpp"
#include "output/csv_writer.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::output {
namespace {

void add_share(CsvWriter& csv, const Share& share) {
  csv.count("count", share.count)
      .probability("estimate", share.value)
      .probability("lower", share.interval.lower)
      .probability("upper", share.interval.upper);
}

}  // namespace

void write_law_tables(const std::filesystem::path& folder, const LifetimeLaw* exact,
                      const EstimatedLaw* estimated) {
  write_table(folder / "law.csv", [&](CsvWriter& csv) {
    const std::size_t points = exact != nullptr ? exact->points.size() : estimated->deaths.size();
    for (std::uint64_t i = 0, step = 0; i < points; ++i) {
      csv.count("from_step", step + 1);
      step = exact != nullptr ? exact->points[i].step : estimated->deaths[i].step;
      csv.count("step", step);
      if (exact != nullptr) {
        csv.with_log10("death", exact->points[i].death)
            .with_log10("survival", exact->points[i].survival);
      }
      if (estimated != nullptr) add_share(csv, estimated->deaths[i].share);
      csv.end_row();
    }
  });
  write_table(folder / "exits.csv", [&](CsvWriter& csv) {
    for (const records::ExitRow& row : records::pair_exits(exact, estimated)) {
      csv.name("exit", row.name);
      if (row.exact) csv.with_log10("chance", row.exact);
      if (row.estimate) add_share(csv, *row.estimate);
      csv.end_row();
    }
  });
  if (exact == nullptr) return;
  write_table(folder / "quantiles.csv", [&](CsvWriter& csv) {
    for (const Quantile& quantile : exact->quantiles) {
      csv.real("level", quantile.level).count("step", quantile.step).end_row();
    }
  });
}

void write_cell_table(const std::filesystem::path& file, const CellValues& cells,
                      std::string_view column) {
  write_table(file, [&](CsvWriter& csv) {
    for (std::size_t i = 0; i < cells.values.size(); ++i) {
      if (!cells.names.empty()) csv.name("state", cells.names[i]);
      for (std::size_t axis = 0; cells.names.empty() && axis < cells.axes; ++axis) {
        csv.literal(fmt::format("axis{}", axis),
                    std::to_string(cells.coordinates[i * cells.axes + axis]));
      }
      csv.with_log10(column, cells.values[i]).end_row();
    }
  });
}

void write_exact_tables(const std::filesystem::path& folder, const Walk& walk,
                        const LifetimeLaw& law, const Notify& notify, const Execution& execution) {
  output::write_law_tables(folder, &law, nullptr);
  output::write_cell_table(folder / "position.csv",
                           exact_position(walk, part_of(execution, 0, 0.5)), "chance");
  try {
    output::write_cell_table(folder / "by_start.csv",
                             exact_survival_by_start(walk, part_of(execution, 0.5, 1)), "survival");
  } catch (const InputError& error) {
    notify(std::string("by_start.csv is left out: ") + error.what());
  }
}

}  // namespace sojourn::output
