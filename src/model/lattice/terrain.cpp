#include "model/lattice/terrain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <utility>

#include "core/field_error.hpp"
#include "core/rational_math.hpp"
#include "model/checks.hpp"

namespace sojourn::model {

Terrain::Terrain(const WalkSpec& spec, std::size_t axes, const Box& board)
    : map_(spec.map),
      kill_map_(spec.kill_map),
      listed_walls_(!spec.walls.empty() || !spec.wall_formulas.empty()) {
  if (map_ && !map_->kills.empty()) throw FieldError("map", "this is a kill map");
  if (kill_map_ && !kill_map_->traps.empty()) throw FieldError("kill_map", "this is no kill map");
  if (map_) {
    for (const TrapKind& trap : map_->traps) add_kind(trap);
  }
  check_maps_agree();
  for (std::size_t i = 0; i < spec.walls.size(); ++i) {
    mark(checked_cell(spec.walls[i], axes, board, element("walls", i)), wall_cell);
  }
  for (const Formula& where : spec.wall_formulas) {
    wall_regions_.emplace_back(where, CellRule::Role::condition,
                               element("wall_formulas", wall_regions_.size()), axes);
    has_regions_ = true;
  }
  first_listed_ = named_types();
  for (const Trap& trap : spec.traps) add_trap(trap, axes, board);
  for (std::size_t i = 0; has_regions_ && i < spec.traps.size(); ++i) {
    const Trap& trap = spec.traps[i];
    const CellType type = first_listed_ + static_cast<CellType>(i);
    const auto is_covered = [&](const Cell& cell) {
      try {
        return with_regions(checked_cell(cell, axes, board, ""), type) != type;
      } catch (const InputError&) {
        return false;  // that is an error only if a walker gets there
      }
    };
    if (!trap.where && !trap.cells.empty() && std::ranges::all_of(trap.cells, is_covered))
      throw FieldError(element("traps", i),
                       "walls or earlier traps cover all its cells, so it could never act; list it "
                       "first, or remove it");
  }
  extent_ = has_map() || has_regions_ ? board : marked_box_;
}

void Terrain::add_trap(const Trap& trap, std::size_t axes, const Box& board) {
  const CellType type = named_types();
  const std::string field = element("traps", type - first_listed_);
  check_probability(trap.kill, field + ".kill");
  check_exit_name(trap.name, field + ".name");
  add_kind({trap.name, trap.kill_formula ? Rational() : trap.kill});
  Kind& kind = traps_.back();
  if (trap.where)
    kind.where.emplace(*trap.where, CellRule::Role::condition, field + ".where", axes);
  if (trap.kill_formula)
    kind.kill_rule.emplace(*trap.kill_formula, CellRule::Role::chance, field + ".kill", axes);
  if (trap.where || trap.kill_formula) formula_traps_.push_back(type);
  has_regions_ = has_regions_ || trap.where;
  bool noted = false;
  for (std::size_t i = 0; i < trap.cells.size(); ++i) {
    const std::string place = element(field + ".cells", i);
    const Point cell = checked_cell(trap.cells[i], axes, board, place);
    if (const auto before = marks_.find(cell); before != marks_.end() && before->second != type) {
      throw FieldError(place, fmt::format("{} is already {}; a cell holds one wall or one trap",
                                          format_cell(cell, axes),
                                          before->second == wall_cell ? "a wall" : "a trap"));
    }
    if (on_maps(cell) == wall_cell && !std::exchange(noted, true))
      notes_.push_back(
          {place, format_cell(cell, axes) + " is a wall on the map; this trap replaces it"});
    mark(cell, type);
  }
}

CellType Terrain::with_regions(const Point& cell, CellType otherwise) const {
  const auto holds = [&](const CellRule& where) { return where.holds(cell); };
  if (otherwise == wall_cell || std::ranges::any_of(wall_regions_, holds)) return wall_cell;
  for (const CellType type : formula_traps_) {
    if (first_listed_ <= otherwise && otherwise <= type) break;
    if (const std::optional<CellRule>& where = named(type)->where; where && holds(*where))
      return type;
  }
  return otherwise;
}

void Terrain::add_kind(const TrapKind& trap) {
  traps_.push_back({trap, to_ext_float(trap.kill), to_ext_float(Rational(1) - trap.kill)});
}

void Terrain::mark(const Point& cell, CellType type) {
  marked_box_ = marks_.empty() ? Box::of(cell) : marked_box_.including(cell);
  marks_[cell] = type;
}

void Terrain::check_maps_agree() {
  if (!map_ || !kill_map_) return;
  if (map_->traps.empty()) return;
  for (std::size_t i = 0; i < map_->cells.size(); ++i) {
    if (map_->cells[i] >= first_trap && kill_map_->cells[i] >= first_trap) {
      const auto columns = static_cast<std::size_t>(map_->columns);
      throw FieldError("kill_map",
                       fmt::format("[{}, {}] kills here and is a trap in the map too; a "
                                   "cell holds one trap at most",
                                   i / columns, i % columns));
    }
  }
}

CellType Terrain::types() const {
  return first_trap +
         static_cast<CellType>(traps_.size() + (kill_map_ ? kill_map_->kills.size() : 0));
}

const Terrain::Kind* Terrain::named(CellType type) const {
  const bool listed = type >= first_trap && type - first_trap < traps_.size();
  return listed ? &traps_[type - first_trap] : nullptr;
}

double Terrain::graded(CellType type) const {
  return type < first_trap ? 0 : kill_map_->kills[type - first_trap - traps_.size()];
}

std::string_view Terrain::trap_name(CellType type) const {
  const Kind* kind = named(type);
  return kind != nullptr ? std::string_view(kind->trap.name) : "trap";
}

Rational Terrain::exact_kill(CellType type) const {
  const Kind* kind = named(type);
  return kind != nullptr ? kind->trap.kill : Rational(graded(type));
}

ExtFloat Terrain::kill(CellType type) const {
  const Kind* kind = named(type);
  return kind != nullptr ? kind->kill : ExtFloat(graded(type));
}

ExtFloat Terrain::spare(CellType type) const {
  const Kind* kind = named(type);
  return kind != nullptr ? kind->spare : ExtFloat(decimal_complement(graded(type)));
}

bool Terrain::has_walls() const {
  return listed_walls_ || (map_ && map_->has_walls()) || (kill_map_ && kill_map_->has_walls());
}

void Terrain::add_to(Digest& digest) const {
  for (const Kind& kind : traps_) digest.add(kind.trap.kill.to_string());
  if (map_) map_->add_to(digest);
  if (kill_map_) kill_map_->add_to(digest);
  std::uint64_t marked = 0;  // a sum, since the table has no order
  for (const auto& [cell, type] : marks_) {
    Digest one;
    for (const std::int64_t coordinate : cell) one.add(coordinate);
    one.add(std::uint64_t{type});
    marked += one.value();
  }
  digest.add(marked);
  const auto add_rule = [&](std::uint64_t key, const CellRule& rule) {
    digest.add(key_of(key, rule.role()));
    rule.expression().add_to(digest);
  };
  for (const CellRule& where : wall_regions_) add_rule(wall_cell, where);
  for (const CellType type : formula_traps_) {
    const Kind& kind = *named(type);
    if (kind.where) add_rule(type, *kind.where);
    if (kind.kill_rule) add_rule(type, *kind.kill_rule);
  }
}

}  // namespace sojourn::model
