// Checks a landscape's layers one by one, and makes its board from them.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "core/rational_math.hpp"
#include "core/text.hpp"
#include "model/checks.hpp"
#include "model/landscape/landscape_chain.hpp"

namespace sojourn::model {
namespace {

/// With these, no sum or quotient of conductances leaves the range of a double.
constexpr double least_resistance = 1e-150;
constexpr double most_resistance = 1e150;

std::string field_of(const LandscapeSpec& spec, const Mortality& mortality) {
  const bool unnamed = spec.mortality.size() == 1 && mortality.name == Mortality().name;
  return unnamed ? "mortality" : "mortality." + mortality.name;
}

template <typename... Kinds>
const RasterData* raster_in(const std::variant<Kinds...>& layer, const std::string& field) {
  const Raster* raster = std::get_if<Raster>(&layer);
  if (raster != nullptr && !*raster) throw FieldError(field, "the raster is null");
  return raster != nullptr ? raster->get() : nullptr;
}

Overlay overlay_of(const LandscapeSpec& spec) {
  Overlay overlay;
  const auto add = [&](const auto& layer, const std::string& field) {
    if (const RasterData* raster = raster_in(layer, field)) overlay.add(*raster, field);
  };
  add(spec.resistance, "resistance");
  for (const Mortality& one : spec.mortality) add(one.chance, field_of(spec, one));
  add(spec.fidelity, "fidelity");
  for (const Target& target : spec.targets) add(target.cells, "targets." + target.name);
  if (const auto* start = std::get_if<WeightedStart>(&spec.start); start != nullptr && start->map)
    overlay.add(*start->map, "start.map");
  if (overlay.footprint().rows == 0)
    throw FieldError(
        "resistance",
        "a raster is needed here or in another layer, to give the landscape its shape");
  return overlay;
}

void mark_missing_cells(const Layer& resistance, Grid& grid) {
  const RasterData* raster = raster_in(resistance, "resistance");
  if (raster == nullptr) {
    if (const auto& number = std::get<Rational>(resistance); number <= Rational())
      throw FieldError("resistance", abridge(to_display(number)) + " is not positive");
    return;
  }
  std::size_t missing = 0;
  for (std::size_t cell = 0; cell < raster->values.size(); ++cell) {
    const double value = raster->values[cell];
    if (std::isnan(value)) {
      grid.cells.set(cell, wall_cell);
      ++missing;
    } else if (value < least_resistance || value > most_resistance) {
      throw FieldError(
          "resistance",
          fmt::format("the cell {} has {}, but a resistance is positive, from 1e-150 to "
                      "1e150; a cell that cannot be entered must have no data",
                      raster->name_of(cell), value));
    }
  }
  if (missing == raster->values.size()) throw FieldError("resistance", "no cell has data");
}

void check_chances(const Layer& layer, const std::string& field, const Grid& grid) {
  const RasterData* raster = raster_in(layer, field);
  if (raster == nullptr) return check_probability(std::get<Rational>(layer), field);
  for (std::size_t cell = 0; cell < raster->values.size(); ++cell) {
    const double value = raster->values[cell];
    if ((value >= 0 && value <= 1) || grid.cells[cell] == wall_cell) continue;
    throw FieldError(
        field, std::isnan(value)
                   ? fmt::format("the cell {} has no data, but is part of the landscape; give it a "
                                 "value, or no data in `resistance` too",
                                 raster->name_of(cell))
                   : fmt::format("the cell {} has {}, which is not a probability from 0 to 1",
                                 raster->name_of(cell), value));
  }
}

/// `sizes` are the numbers of cells that the targets so far have.
void mark_target(const Target& target, Grid& grid, std::vector<std::uint64_t>& sizes,
                 std::vector<FieldFault>& notes) {
  const std::string field = "targets." + target.name;
  check_chain_exit_name(target.name, field);
  const CellType type = first_trap + static_cast<CellType>(grid.traps.size());
  grid.traps.push_back({target.name, 1});
  std::uint64_t marked = 0;
  std::uint64_t outside = 0;
  // By earlier target, the cells that this one has too.
  std::map<CellType, std::set<std::size_t>> shared;
  const auto mark = [&](std::size_t cell) {
    const CellType before = grid.cells[cell];
    if (before == free_cell) grid.cells.set(cell, type);
    if (before == free_cell || before == wall_cell) ++(before == free_cell ? marked : outside);
    if (before >= first_trap && before != type) shared[before].insert(cell);
  };

  if (const RasterData* raster = raster_in(target.cells, field)) {
    for (std::size_t cell = 0; cell < raster->values.size(); ++cell) {
      const double value = raster->values[cell];
      if (value < 0 && grid.cells[cell] != wall_cell)
        throw FieldError(field, fmt::format("the cell {} has {}, which may mean no data; a target "
                                            "is positive, and other cells are 0 or have no data",
                                            raster->name_of(cell), value));
      if (value > 0) mark(cell);
    }
  } else {
    const Box board{{Range{0, grid.rows - 1}, Range{0, grid.columns - 1}}};
    const auto& cells = std::get<std::vector<Cell>>(target.cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      mark(board.index(checked_cell(cells[i], 2, board, element(field, i))));
      if (outside > 0)
        throw FieldError(element(field, i), format_cell(cells[i]) +
                                                " has no data, so it is not part of the landscape");
    }
  }
  sizes.push_back(marked);
  // An earlier target that lies wholly within this one leaves it the rest.
  for (const auto& [earlier, cells] : shared) {
    if (marked == 0 || cells.size() < sizes[earlier - first_trap])
      throw FieldError(
          field,
          fmt::format("it shares {} with {}, and a walk has one exit; take them out of one, or "
                      "list the smaller first if it lies within the other",
                      counted(cells.size(), "cell"), quote(grid.traps[earlier - first_trap].name)));
  }
  if (marked == 0 && outside > 0)
    throw FieldError(field, "it has no cell on which `resistance` has data");
  if (marked == 0) notes.push_back({field, "this target has no cell"});
}

}  // namespace

LandscapeChain::Ground::Ground(const LandscapeSpec& spec) {
  const Overlay overlay = overlay_of(spec);
  const Footprint& footprint = overlay.footprint();
  Grid grid{footprint, IdArray(static_cast<std::size_t>(footprint.rows * footprint.columns))};
  mark_missing_cells(spec.resistance, grid);
  for (const Mortality& one : spec.mortality) {
    check_chain_exit_name(one.name, field_of(spec, one));
    check_chances(one.chance, field_of(spec, one), grid);
  }
  check_chances(spec.fidelity, "fidelity", grid);
  std::vector<std::uint64_t> sizes;
  for (const Target& target : spec.targets) mark_target(target, grid, sizes, notes);
  grid.wall_name = "a cell without data";

  walk.axes = box({grid.rows, grid.columns}, Side::block);
  walk.map = std::make_shared<const Grid>(std::move(grid));
  walk.steps = spec.steps;
  set_start(walk, spec.start);
}

}  // namespace sojourn::model
