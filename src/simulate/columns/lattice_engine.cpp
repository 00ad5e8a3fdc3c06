#include "core/kernel_access.hpp"
#include "simulate/columns/engines.hpp"
#include "simulate/columns/lattice_tables.hpp"
#include "simulate/direct.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/columns/lattice_engine.cpp"
#include <hwy/foreach_target.h>

#include "simulate/columns/rule_column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace {

using model::Landing;

// Fates that last only within a step.
/// Its move was blocked.
constexpr double blocked = -2;
/// Its weights are beyond the range of doubles.
constexpr double irregular = -3;

/// Lattice's step, for the walkers of one block.
class LatticeStep {
 public:
  LatticeStep(const LatticeTables& tables, const BlockRandom& random)
      : lanes_(random.lanes(Stream::moves)),
        tables_(tables),
        direct_(random.stream(Stream::direct_steps)),
        columns_(tables.tables.begin(), tables.tables.end()) {
    for (const double chance : tables.chances) chances_.push_back(filled_with(chance));
    for (const Column& chance : chances_) weights_.push_back(chance.data());
    for (const std::size_t rule : tables.weights) weights_.push_back(columns_[rule].values());
  }

  void operator()(const Chunk& chunk, const Chunk& targets, Column& fates, int attempt = 0) {
    targets_ = targets;
    draw_moves(chunk, fates);
    meet_edges(chunk, fates);
    if (board_.may_block()) meet_walls(chunk, fates);
    meet_hazards(fates);

    if (rules_.redraws() || rules_.weights_vary()) finish(targets, fates, attempt);
  }

 private:
  void draw_moves(const Chunk& chunk, Column& fates) {
    const std::size_t count = chunk.size;
    draw_uniforms(lanes_, count, drawn_);
    std::fill_n(fates.begin(), count, alive);
    if (rules_.equal_moves() == rules_.moves().size()) {
      const auto moves = static_cast<double>(rules_.moves().size());
      for (std::size_t i = 0; i < count; ++i)
        moves_[i] = static_cast<std::int32_t>(drawn_[i] * moves);
      return;
    }
    for (const std::size_t rule : tables_.weights)
      columns_[rule].read(chunk, [](std::size_t) HWY_ATTR { return true; });
    pick(weights_, 0, count, drawn_, moves_);
    if (!rules_.weights_vary()) return;
    for (std::size_t i = 0; i < count; ++i) fates[i] = std::isnan(drawn_[i]) ? irregular : alive;
  }

  /// Moves the walkers, and wraps them if once is enough. False if no side is left to meet.
  bool move_along(std::size_t axis, const Chunk& chunk) {
    const std::size_t count = chunk.size;
    if (axis % 4 == 0) {
      const std::uint64_t* const deltas = tables_.deltas[axis / 4].data();
      for (std::size_t i = 0; i < count; ++i) deltas_[i] = deltas[moves_[i]];
    }
    // A whole number in the low bits of 2^52 is that much more than 2^52.
    constexpr double base = 0x1p52;
    const double* const from = chunk.coordinates[axis];
    double* HWY_RESTRICT const to = targets_.coordinates[axis];
    const std::uint64_t shift = axis % 4 * 16;
    const auto moved = [&](std::size_t i) HWY_ATTR {
      const std::uint64_t biased = deltas_[i] >> shift & 0xFFFFU;
      return from[i] + (std::bit_cast<double>(biased | std::bit_cast<std::uint64_t>(base)) -
                        (base + LatticeTables::delta_bias));
    };
    const model::Range bounds = board_.bounds()[axis];
    if (!board_.wraps(axis) || rules_.stride()[axis].magnitude() > bounds.size()) {
      for (std::size_t i = 0; i < count; ++i) to[i] = moved(i);
      return true;
    }
    const auto low = static_cast<double>(bounds.low);
    const auto high = static_cast<double>(bounds.high);
    const double size = high - low + 1;
    for (std::size_t i = 0; i < count; ++i) {
      const double at = moved(i);
      to[i] = at + (at < low ? size : 0) - (at > high ? size : 0);
    }
    return false;
  }

  /// Clamps and blocks. It makes `room` negative where a walker is still past a side.
  void meet_sides(std::size_t axis, Column& fates, Column& room) {
    const std::size_t count = targets_.size;
    const model::Range bounds = board_.bounds()[axis];
    const auto low = static_cast<double>(bounds.low);
    const auto high = static_cast<double>(bounds.high);
    double* HWY_RESTRICT const to = targets_.coordinates[axis];

    const auto limits_of = [&](Side side) HWY_ATTR {
      return std::pair{
          board_.low_side(axis) == side && bounds.low != -model::unbounded ? low : -HUGE_VAL,
          board_.high_side(axis) == side && bounds.high != model::unbounded ? high : HUGE_VAL};
    };
    for (const Side side :
         {Side::clamp, Side::block, board_.wraps(axis) ? Side::wrap : Side::absorb}) {
      const auto [least, most] = limits_of(side);
      if (std::isinf(least) && std::isinf(most)) continue;
      if (side == Side::clamp) {
        for (std::size_t i = 0; i < count; ++i) to[i] = std::min(std::max(to[i], least), most);
      } else if (side == Side::block) {
        for (std::size_t i = 0; i < count; ++i)
          fates[i] = std::min(to[i] - least, most - to[i]) < 0 ? blocked : fates[i];
      } else {
        for (std::size_t i = 0; i < count; ++i)
          room[i] = std::min(room[i], std::min(to[i] - least, most - to[i]));
      }
    }
  }

  /// Finds the targets. The board is asked about those that may lie past an edge or on something.
  void meet_edges(const Chunk& chunk, Column& fates) {
    const std::size_t count = chunk.size;
    Column room;  // negative for those
    std::fill_n(room.begin(), count, terrain_.has_map() ? -1 : 0);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      if (move_along(axis, chunk)) meet_sides(axis, fates, room);
    }
    for (const model::Plane& plane : board_.planes()) find_near_plane(plane, room);
    if (!terrain_.marks().empty()) find_among_marks(room);
    if (has_traps_) {
      std::fill_n(types_.begin(), count, model::free_cell);
      std::fill_n(trap_kills_.begin(), count, 0);
    }
    for (const std::size_t i : Selection(count, room, 0)) {
      if (fates[i] == irregular) continue;
      model::Point target = targets_.cell(i, axes_);
      const Landing landing = board_.land_without_formulas(target);
      targets_.place(i, landing.kind == Landing::lands ? target : chunk.cell(i, axes_), axes_);
      if (landing.kind == Landing::lands) {
        set_type(i, landing.type);
      } else {
        fates[i] =
            landing.kind == Landing::blocked ? blocked : rules_.exits().of_edge(landing.edge);
      }
    }
  }

  void meet_walls(const Chunk& chunk, Column& fates) {
    const std::size_t count = chunk.size;
    const bool has_types = has_traps_ && (terrain_.has_map() || !terrain_.marks().empty());
    const auto go_back = [&]() HWY_ATTR {
      const Selection held(count, fates, alive);
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        for (const std::size_t i : held) targets_.coordinates[axis][i] = chunk.coordinates[axis][i];
      }
      if (!has_types) return;
      for (const std::size_t i : held) set_type(i, terrain_.without_regions(chunk.cell(i, axes_)));
    };
    go_back();
    for (const std::size_t wall : tables_.walls) {
      const Column& holds =
          columns_[wall].read(targets_, [&](std::size_t i) HWY_ATTR { return fates[i] == alive; });
      for (std::size_t i = 0; i < count; ++i)
        fates[i] = (fates[i] == alive ? holds[i] : 0) != 0 ? blocked : fates[i];
    }
    if (!tables_.walls.empty()) go_back();
    if (rules_.redraws()) return;
    for (std::size_t i = 0; i < count; ++i) fates[i] = fates[i] == blocked ? alive : fates[i];
  }

  void find_near_plane(const model::Plane& plane, Column& room) const {
    const std::size_t count = targets_.size;
    constexpr double slack = 0x1p-48;  // for the rounding of huge terms
    const auto min = static_cast<double>(plane.min);
    Column excess;
    std::fill_n(excess.begin(), count, 0.5 - min - slack * std::abs(min));
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const auto factor = static_cast<double>(plane.normal[axis]);
      const double* const at = targets_.coordinates[axis];
      for (std::size_t i = 0; i < count; ++i)
        excess[i] += factor * at[i] - slack * std::abs(factor * at[i]);
    }
    for (std::size_t i = 0; i < count; ++i) room[i] = std::min(room[i], excess[i]);
  }

  void find_among_marks(Column& room) const {
    const std::size_t count = targets_.size;
    Column distance;
    std::fill_n(distance.begin(), count, 0);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const auto low = static_cast<double>(terrain_.marked_box()[axis].low);
      const auto high = static_cast<double>(terrain_.marked_box()[axis].high);
      const double* const at = targets_.coordinates[axis];
      for (std::size_t i = 0; i < count; ++i)
        distance[i] = std::max(distance[i], std::max(low - at[i], at[i] - high));
    }
    for (std::size_t i = 0; i < count; ++i) room[i] = std::min(room[i], distance[i] - 1);
  }

  void set_type(std::size_t i, model::CellType type) {
    types_[i] = type;
    trap_kills_[i] = type == model::free_cell ? 0 : terrain_.kill(type).to_double();
  }

  void meet_trap(const LatticeTables::Trap& trap, const Column& fates) {
    const std::size_t count = targets_.size;
    const auto type = static_cast<double>(trap.type);
    if (trap.where) {
      const auto first_listed = static_cast<double>(terrain_.first_listed());
      const auto is_open = [&](std::size_t i) HWY_ATTR {
        const double earlier = fates[i] == alive ? types_[i] : type;
        return std::min(earlier - first_listed, type - earlier) < 0;
      };
      const Column& holds = columns_[*trap.where].read(targets_, is_open);
      const double kill = terrain_.kill(trap.type).to_double();
      for (std::size_t i = 0; i < count; ++i) {
        const bool is_trap = (is_open(i) ? holds[i] : 0) != 0;
        types_[i] = is_trap ? type : types_[i];
        trap_kills_[i] = is_trap ? kill : trap_kills_[i];
      }
    }
    if (!trap.kill_rule) return;
    const auto is_on_it = [&](std::size_t i)
                              HWY_ATTR { return (fates[i] == alive ? types_[i] : 0) == type; };
    const Column& kills = columns_[*trap.kill_rule].read(targets_, is_on_it);
    for (std::size_t i = 0; i < count; ++i)
      trap_kills_[i] = is_on_it(i) ? kills[i] : trap_kills_[i];
  }

  void meet_hazards(Column& fates) {
    const std::size_t count = targets_.size;
    if (has_traps_) {
      for (const LatticeTables::Trap& trap : tables_.traps) meet_trap(trap, fates);
      draw_uniforms(lanes_, count, drawn_);
      const auto is_trapped = [&](std::size_t i) HWY_ATTR {
        return drawn_[i] < (fates[i] == alive ? trap_kills_[i] : 0);
      };
      for (const std::size_t i : Selection::where(count, is_trapped))
        fates[i] = rules_.exits().of_trap(static_cast<model::CellType>(types_[i]));
    }
    if (!tables_.kill_rule && tables_.kill == 0) return;
    draw_uniforms(lanes_, count, drawn_);
    const double* const kills =
        tables_.kill_rule
            ? columns_[*tables_.kill_rule]
                  .read(targets_, [&](std::size_t i) HWY_ATTR { return fates[i] == alive; })
                  .data()
            : kills_.data();
    const auto exit = static_cast<double>(rules_.exits().kill());
    for (std::size_t i = 0; i < count; ++i)
      fates[i] = drawn_[i] < (fates[i] == alive ? kills[i] : 0) ? exit : fates[i];
  }

  /// Walkers that have not had their step draw again, which gives each open move its share. The few
  /// that are left after some attempts, and the irregular ones, ask the model.
  void finish(const Chunk& chunk, Column& fates, int attempt) {
    constexpr int most_attempts = 6;
    const Selection waiting(chunk.size, fates, alive);
    if (attempt < most_attempts && waiting.size() > 2) {
      std::array<std::array<Column, limits::axes>, 2> cells;
      const Chunk from = Chunk::in(cells[0], waiting.size());
      const Chunk again = Chunk::in(cells[1], waiting.size());
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        double* next = from.coordinates[axis];
        for (const std::size_t i : waiting) *next++ = chunk.coordinates[axis][i];
      }
      Column outcomes{};
      (*this)(from, again, outcomes, attempt + 1);
      for (std::size_t next = 0; const std::size_t i : waiting) {
        chunk.place(i, again.cell(next, axes_), axes_);
        fates[i] = outcomes[next++];
      }
      return;
    }
    for (const std::size_t i : waiting) {
      rules_.transitions(chunk.cell(i, axes_), row_);
      const model::Transition<ExtFloat>& drawn = draw_transition(row_, direct_());
      chunk.place(i, drawn.target, axes_);
      fates[i] = drawn.survives() ? alive : drawn.exit;
    }
  }

  static Column filled_with(double value) {
    Column column;
    column.fill(value);
    return column;
  }

  LaneStream lanes_;
  const LatticeTables& tables_;
  const model::Lattice& rules_ = tables_.rules;
  const model::Board& board_ = rules_.board();
  const model::Terrain& terrain_ = board_.terrain();
  std::size_t axes_ = rules_.axes();
  bool has_traps_ = terrain_.may_have_traps();
  Xoshiro direct_;
  std::vector<RuleColumn> columns_;
  std::vector<Column> chances_;
  /// By move: one of those, or of the rules' columns.
  std::vector<const double*> weights_;
  model::Transitions<ExtFloat> row_;
  Chunk targets_;

  Column drawn_{};
  Column types_;
  Column trap_kills_;
  Column kills_ = filled_with(tables_.kill);
  Indices moves_;
  std::array<std::uint64_t, chunk_size> deltas_;
};

}  // namespace

std::uint64_t walk_lattice_columns(const LatticeTables& tables, Block& block, Tally& tally) {
  LatticeStep step(tables, block.random());
  return walk_columns(tables.rules, step, block, tally);
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(walk_lattice_columns);

Engine column_engine(const model::Lattice& rules, const Execution& execution) {
  const auto walk = SOJOURN_DISPATCH(walk_lattice_columns, execution.kernel);
  return [walk, tables = std::make_shared<const LatticeTables>(rules, execution)](
             Block& block, Tally& tally) { return walk(*tables, block, tally); };
}

}  // namespace sojourn::simulate
#endif
