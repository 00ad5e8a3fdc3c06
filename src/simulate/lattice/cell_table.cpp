#include "simulate/lattice/cell_table.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace sojourn::simulate {
namespace {

/// With more, a lookup misses the caches so often that the column engine is as fast.
constexpr double most_entries = 0x1p20;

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

}  // namespace

std::optional<CellTable> CellTable::plan(const StepTables& tables) {
  const model::Lattice& rules = tables.rules();
  const std::size_t moves = rules.moves().size();
  CellTable table{rules.reach(rules.steps())};
  const auto fits = [&](std::size_t length, std::size_t columns) {
    table.moves_per_entry = length;
    table.shift = static_cast<int>(std::bit_width(columns - 1));
    return columns <= limits::moves &&
           table.box.cells() * static_cast<double>(std::bit_ceil(columns)) <= most_entries &&
           static_cast<double>(length) * longest_change(rules, table.box) <=
               std::numeric_limits<std::int16_t>::max();
  };
  const bool pairs = fits(2, moves * moves);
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
  steps.reserve(cells * moves);
  model::Point cell = box.cell(0);
  for (std::uint32_t here = 0; here < cells; ++here, box.advance(cell, rules.axes())) {
    const model::Position from = rules.position(cell);
    for (std::size_t move = 0; move < moves; ++move) {
      model::Position end = from;
      const model::Landing landing = rules.attempt(end, move);
      // Only a step after the horizon could leave the box.
      const auto target =
          static_cast<std::uint32_t>(box.contains(end.cell) ? box.index(end.cell) : here);
      steps.push_back(landing.kind == model::Landing::fatal
                          ? Step{here, ~rules.exits().of_edge(landing.edge)}
                          : Step{target, end.type});
    }
  }

  entries.resize(size());
  const auto risk = [&](Step step) {
    return step.is_fatal() ? certain_risk : tables.risk(step.type);
  };
  for (std::size_t here = 0; here < cells; ++here) {
    std::int32_t* next = &entries[here << shift];
    const auto add = [&](Step first, Step last) {
      const std::int64_t change = last.target - static_cast<std::int64_t>(here);
      *next++ = static_cast<std::int32_t>(change * 0x10000) + risk(last) * 0x100 + risk(first);
    };
    for (const Step first : std::span(steps).subspan(here * moves, moves)) {
      if (moves_per_entry == 1) add(first, first);
      for (std::size_t move = 0; moves_per_entry == 2 && move < moves; ++move)
        add(first, steps[first.target * moves + move]);
    }
  }
}

}  // namespace sojourn::simulate
