#include "simulate/columns/terrain_table.hpp"

#include "core/resources.hpp"
#include "core/thread_pool.hpp"

namespace sojourn::simulate {

TerrainTable::TerrainTable(const model::Lattice& rules, const Execution& execution) {
  const model::Terrain& terrain = rules.board().terrain();
  for (model::CellType type = 0; type < terrain.types(); ++type) {
    const double risk = std::ceil(terrain.kill(type).to_double() * always);
    // A trap by a formula may go before this one, or give its chance.
    const bool is_plain = type == model::free_cell || terrain.formula_traps().empty();
    by_type.push_back(type == model::wall_cell ? wall
                      : is_plain               ? static_cast<std::uint8_t>(risk)
                                               : always);
  }
  box = (terrain.has_map() ? rules.board().bounds() : terrain.marked_box())
            .within(rules.reach(rules.steps()).grown(rules.stride()));
  if ((!terrain.has_map() && terrain.marks().empty()) || box.cells() == 0) return;

  if (terrain.has_map() || box.cells() <= 0x1p20) {
    if (terrain.has_map())
      require_memory(box.cells(), execution, "the simulator's copy of the map",
                     "use a smaller map");
    multipliers = box.strides();
    const auto cells = static_cast<std::size_t>(box.cells());
    codes.resize(cells + 1);
    constexpr std::size_t part = std::size_t{1} << 16U;
    ThreadPool(execution).for_each(
        (cells - 1) / part + 1, [&](std::uint64_t first, std::uint64_t end, unsigned) {
          model::Point cell = box.cell(first * part);
          for (std::size_t i = first * part; i < std::min<std::size_t>(end * part, cells); ++i) {
            codes[i] = code_of(terrain.without_regions(cell));
            box.advance(cell, rules.axes());
          }
        });
    return;
  }
  for (std::size_t axis = 0; axis < rules.axes(); ++axis)
    multipliers[axis] = static_cast<std::uint32_t>(key_of(axis) | 1U);
  const auto bits =
      std::clamp(static_cast<unsigned>(std::bit_width(terrain.marks().size())) + 7, 12U, 24U);
  shift = 32 - bits;
  codes.resize((std::size_t{1} << bits) + 1);
  for (const auto& [cell, type] : terrain.marks()) {
    std::uint32_t hash = 0;
    for (std::size_t axis = 0; axis < rules.axes(); ++axis)
      hash += static_cast<std::uint32_t>(multipliers[axis]) *
              static_cast<std::uint32_t>(cell[axis] - box[axis].low);
    codes[hash >> shift] = unknown;
  }
}

}  // namespace sojourn::simulate
