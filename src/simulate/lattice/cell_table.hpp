// Where each move, or each pair of moves, leads from each cell. The cell engine reads it.
#pragma once

#include <optional>

#include "core/table.hpp"
#include "simulate/lattice/step_tables.hpp"
#include "sojourn/core/execution.hpp"

namespace sojourn::simulate {

/// An entry has the change of the cell's index in its upper 16 bits. For one move, the lower 16 are
/// the StepTables::risk() where it ends. For a pair, the low and the high nibbles of those two
/// bytes are the places in `risk_bytes` of the first and the second risk. A fatal move has a
/// certain risk and goes nowhere.
struct CellTable {
  /// The table without its entries. Nothing if moves are redrawn, or if it would outgrow the
  /// caches.
  static std::optional<CellTable> plan(const StepTables& tables, const Execution& execution);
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
  /// The low bytes of up to eight risks, and then their high bytes.
  ByteTable risk_bytes{};
  Table<std::int32_t> entries{};
};

}  // namespace sojourn::simulate
