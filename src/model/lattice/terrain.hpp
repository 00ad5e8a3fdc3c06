#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/digest.hpp"
#include "core/ext_float.hpp"
#include "core/rational_math.hpp"
#include "model/formula/cell_rule.hpp"
#include "model/lattice/grid.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::model {

/// The walls and traps of a board, from its maps, its lists and its regions, which are the cells
/// that a formula picks. Without a map, its memory is proportional to the lists, not to the board.
///
/// A wall goes before any trap, and a trap of the spec before later ones and those of the maps.
/// Only a cell that a trap lists replaces a map's wall.
class Terrain {
 public:
  using Marks = std::unordered_map<Point, CellType, PointHash>;

  /// A trap of a map or of the spec.
  struct Kind {
    TrapKind trap;
    ExtFloat kill;
    ExtFloat spare;
    std::optional<CellRule> where{};
    /// If this is there, `trap.kill` is 0.
    std::optional<CellRule> kill_rule{};
  };

  Terrain() = default;
  Terrain(const WalkSpec& spec, std::size_t axes, const Box& board);

  /// The cell must be on the board.
  [[nodiscard]] CellType at(const Point& cell) const {
    return has_regions_ ? with_regions(cell, without_regions(cell)) : without_regions(cell);
  }
  [[nodiscard]] CellType without_regions(const Point& cell) const {
    if (!marks_.empty() && marked_box_.contains(cell)) {
      if (const auto mark = marks_.find(cell); mark != marks_.end()) return mark->second;
    }
    return on_maps(cell);
  }
  /// `otherwise` is what without_regions() gives.
  [[nodiscard]] CellType with_regions(const Point& cell, CellType otherwise) const;

  /// What the maps hold on a line of cells along an axis, whatever the lists say.
  template <typename Id>
  void read_maps(Point cell, std::size_t axis, std::span<Id> types) const {
    if (!has_map()) return std::fill(types.begin(), types.end(), Id{free_cell});
    if (axis == 1 && (!kill_map_ || (!map_ && traps_.empty()))) {
      const Grid& grid = map_ ? *map_ : *kill_map_;
      return grid.cells.visit([&](const auto& ids) {
        const auto* first = ids.data() + cell[0] * grid.columns + cell[1];
        std::transform(first, first + types.size(), types.begin(),
                       [](auto id) { return static_cast<Id>(id); });
      });
    }
    for (Id& type : types) {
      type = static_cast<Id>(on_maps(cell));
      ++cell[axis];
    }
  }

  [[nodiscard]] bool empty() const { return !has_map() && marks_.empty() && !has_regions_; }
  [[nodiscard]] bool has_regions() const { return has_regions_; }
  [[nodiscard]] bool has_formulas() const { return !formula_traps_.empty() || has_regions_; }
  [[nodiscard]] bool has_map() const { return map_ || kill_map_; }
  /// These two may be true of a map that has none, but are never wrongly false.
  [[nodiscard]] bool may_have_walls() const { return has_map() || listed_walls_; }
  [[nodiscard]] bool may_have_traps() const { return types() > first_trap; }
  /// It reads the whole map.
  [[nodiscard]] bool has_walls() const;
  /// Every cell that is not free lies in this box.
  [[nodiscard]] const Box& extent() const { return extent_; }
  /// The cells that `walls` and `traps` list.
  [[nodiscard]] const Marks& marks() const { return marks_; }
  [[nodiscard]] const Box& marked_box() const { return marked_box_; }

  [[nodiscard]] const std::vector<CellRule>& wall_regions() const { return wall_regions_; }
  /// The types whose Kind has a formula, in order.
  [[nodiscard]] const std::vector<CellType>& formula_traps() const { return formula_traps_; }
  [[nodiscard]] const std::vector<FieldFault>& notes() const { return notes_; }
  /// "a wall"
  [[nodiscard]] std::string_view wall_name() const {
    return map_ ? map_->wall_name : Grid().wall_name;
  }

  /// Types are numbered from 0 to this, less one.
  [[nodiscard]] CellType types() const;
  /// Those from this one on are a kill map's.
  [[nodiscard]] CellType named_types() const {
    return first_trap + static_cast<CellType>(traps_.size());
  }
  /// The spec's traps run from this one up to named_types().
  [[nodiscard]] CellType first_listed() const { return first_listed_; }
  /// Null for a type that is free, a wall or a kill map's.
  [[nodiscard]] const Kind* named(CellType type) const;
  [[nodiscard]] std::string_view trap_name(CellType type) const;
  /// The chance that this type of cell kills a walker who stands on it, unless a formula gives it.
  [[nodiscard]] Rational exact_kill(CellType type) const;
  /// The same, and its complement, each with a relative error of at most 3 * 2^-53.
  [[nodiscard]] ExtFloat kill(CellType type) const;
  [[nodiscard]] ExtFloat spare(CellType type) const;

  /// Those two for any type, on a cell that has it, as ExtFloat or Rational.
  template <typename Number>
  [[nodiscard]] std::pair<Number, Number> chances_on(CellType type, const Point& cell) const {
    if (const Kind* kind = named(type); kind != nullptr && kind->kill_rule)
      return kind->kill_rule->chance<Number>(cell);
    if constexpr (std::is_same_v<Number, ExtFloat>) {
      return {kill(type), spare(type)};
    } else {
      return {exact_kill(type), Rational(1) - exact_kill(type)};
    }
  }

  void add_to(Digest& digest) const;

 private:
  [[nodiscard]] CellType on_maps(const Point& cell) const {
    const CellType mapped = map_ ? map_->at(cell) : free_cell;
    if (!kill_map_ || mapped == wall_cell) return mapped;
    const CellType graded = kill_map_->at(cell);
    if (graded == free_cell) return mapped;
    return graded == wall_cell ? graded : graded + static_cast<CellType>(traps_.size());
  }

  void add_kind(const TrapKind& trap);
  void add_trap(const Trap& trap, std::size_t axes, const Box& board);
  void mark(const Point& cell, CellType type);
  void check_maps_agree();

  [[nodiscard]] double graded(CellType type) const;

  Map map_;
  Map kill_map_;
  std::vector<Kind> traps_;  // the map's, then the list's; the kill map's are numbered after them
  Marks marks_;
  Box marked_box_{};
  Box extent_{};
  bool listed_walls_ = false;
  CellType first_listed_ = first_trap;
  std::vector<CellRule> wall_regions_;
  std::vector<CellType> formula_traps_;
  bool has_regions_ = false;
  std::vector<FieldFault> notes_;
};

}  // namespace sojourn::model
