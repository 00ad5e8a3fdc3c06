// Where each move, or each pair of moves, leads from each cell. The cell engine reads it.
#pragma once

#include <optional>

#include "core/table.hpp"
#include "simulate/lattice/step_tables.hpp"

namespace sojourn::simulate {

struct CellTable {
  /// One move from one cell. A fatal one goes nowhere.
  struct Step {
    std::uint32_t target = 0;
    /// That of the cell where it ends; for a fatal move, the complement of its exit.
    model::CellType type = 0;

    [[nodiscard]] bool is_fatal() const { return type >> 31U != 0; }
  };

  /// The table without its steps and entries. Nothing if it would outgrow the caches.
  static std::optional<CellTable> plan(const StepTables& tables);
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(box.cells()) << shift; }
  void fill(const StepTables& tables);

  model::Box box{};
  /// 1 or 2.
  std::size_t moves_per_entry = 1;
  /// A cell has 2 to this power entries.
  int shift = 0;
  /// By symbol. The entry for a pair is the sum of the two.
  ByteTable first_column{};
  ByteTable second_column{};
  /// By cell and move.
  std::vector<Step> steps{};
  /// From the lowest bits: the risks after the first and the second move, in a byte each, and the
  /// change of the cell's index.
  Table<std::int32_t> entries{};
};

}  // namespace sojourn::simulate
