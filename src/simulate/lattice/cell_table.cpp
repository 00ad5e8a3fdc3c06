#include "simulate/lattice/cell_table.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/resources.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::size_t most_risks = 8;
/// With more, a lookup misses the caches so often that the word engine is as fast.
constexpr double most_entries = 0x1p20;

/// The risks that steps can have, or more than most_risks of them.
std::vector<std::uint16_t> distinct_risks(const StepTables& tables) {
  std::vector risks{StepTables::certain_risk};
  const std::size_t types = tables.rules().board().terrain().types();
  for (model::CellType type = 0; type < types && risks.size() <= most_risks; ++type) {
    if (std::ranges::count(risks, tables.risk(type)) == 0) risks.push_back(tables.risk(type));
  }
  return risks;
}

/// A bound on how far one move changes the index of a cell in the box.
double longest_change(const model::Lattice& rules, const model::Box& box) {
  const model::Point strides = box.strides();
  double change = 0;
  for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
    const std::int64_t cells =
        rules.board().wraps(axis) ? box[axis].size() : rules.stride()[axis].magnitude();
    change += static_cast<double>(cells) * static_cast<double>(strides[axis]);
  }
  return std::min(change, box.cells());
}

std::int32_t entry(std::int64_t change, unsigned low_bits) {
  return static_cast<std::int32_t>(change * 0x10000 + low_bits);
}

}  // namespace

std::optional<CellTable> CellTable::plan(const StepTables& tables, const Execution& execution) {
  const model::Lattice& rules = tables.rules();
  const std::size_t moves = rules.moves().size();
  CellTable table{rules.reach(rules.steps())};
  const double allowed = std::min(most_entries, static_cast<double>(memory_limit(execution)) / 64);
  const auto fits = [&](std::size_t length, std::size_t columns) {
    table.moves_per_entry = length;
    table.shift = static_cast<int>(std::bit_width(columns - 1));
    return columns <= limits::moves &&
           table.box.cells() * static_cast<double>(std::bit_ceil(columns)) <= allowed &&
           static_cast<double>(length) * longest_change(rules, table.box) <=
               std::numeric_limits<std::int16_t>::max();
  };
  if (rules.redraws()) return std::nullopt;
  const bool pairs = distinct_risks(tables).size() <= most_risks && fits(2, moves * moves);
  if (!pairs && !fits(1, moves)) return std::nullopt;
  for (std::size_t symbol = 0; symbol < tables.moves().columns(); ++symbol) {
    const std::size_t move = tables.moves().move_of(symbol);
    table.first_column[symbol] = static_cast<std::uint8_t>(pairs ? move * moves : move);
    table.second_column[symbol] = static_cast<std::uint8_t>(move);
  }
  return table;
}

void CellTable::fill(const StepTables& tables) {
  const model::Lattice& rules = tables.rules();
  const std::size_t moves = rules.moves().size();
  const auto cells = static_cast<std::size_t>(box.cells());
  const std::vector<std::uint16_t> risks = distinct_risks(tables);
  struct Step {
    std::uint32_t target;
    /// For pairs, its number among the risks.
    std::uint16_t risk;
  };
  std::vector<Step> steps;
  steps.reserve(cells * moves);
  model::Point cell = box.cell(0);
  for (std::size_t here = 0; here < cells; ++here, box.advance(cell, rules.axes())) {
    const model::Position from = rules.position(cell);
    for (std::size_t move = 0; move < moves; ++move) {
      model::Position end = from;
      // Only a step after the horizon could leave the box.
      const bool fatal =
          rules.attempt(end, move).kind == model::Landing::fatal || !box.contains(end.cell);
      std::uint16_t risk = fatal ? StepTables::certain_risk : tables.risk(end.type);
      if (moves_per_entry == 2)
        risk = static_cast<std::uint16_t>(std::ranges::find(risks, risk) - risks.begin());
      steps.push_back({static_cast<std::uint32_t>(fatal ? here : box.index(end.cell)), risk});
    }
  }

  for (std::size_t i = 0; moves_per_entry == 2 && i < risks.size(); ++i) {
    risk_bytes[i] = static_cast<std::uint8_t>(risks[i]);
    risk_bytes[most_risks + i] = static_cast<std::uint8_t>(risks[i] >> 8U);
  }
  entries.resize(size());
  for (std::size_t here = 0; here < cells; ++here) {
    std::int32_t* next = &entries[here << shift];
    const auto change = [here](Step step) { return step.target - static_cast<std::int64_t>(here); };
    for (const Step first : std::span(steps).subspan(here * moves, moves)) {
      if (moves_per_entry == 1) {
        *next++ = entry(change(first), first.risk);
        continue;
      }
      for (const Step second : std::span(steps).subspan(first.target * moves, moves))
        *next++ = entry(change(second), (first.risk + 16U * second.risk) * 0x0101U + 0x8800U);
    }
  }
}

}  // namespace sojourn::simulate
