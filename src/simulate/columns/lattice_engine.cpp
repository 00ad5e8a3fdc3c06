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
        columns_(tables.tables.begin(), tables.tables.end()),
        sums_(tables.weights.size()) {
    for (std::size_t axis = 0; axis < axes_; ++axis)
      targets_.coordinates[axis] = moved_[axis].data();
  }

  void operator()(const Chunk& chunk, Column& fates, int attempt = 0) {
    targets_.size = chunk.size;
    draw_moves(chunk.size, tables_.weights.empty() ? nullptr : &chunk, fates);
    meet_edges(chunk, fates);
    for (const std::size_t wall : tables_.walls) {
      const Column& holds =
          columns_[wall].read(targets_, [&](std::size_t i) HWY_ATTR { return fates[i] == alive; });
      for (std::size_t i = 0; i < targets_.size; ++i)
        fates[i] = (fates[i] == alive ? holds[i] : 0) != 0 ? blocked : fates[i];
    }
    const Selection held(board_.may_block() || !tables_.weights.empty() ? chunk.size : 0,
                         [&](std::size_t i) HWY_ATTR { return fates[i] < alive; });
    for (const std::size_t i : held) {
      const model::Point cell = chunk.cell(i, axes_);
      targets_.place(i, cell, axes_);
      if (fates[i] == irregular || rules_.redraws()) continue;
      fates[i] = alive;
      set_type(i, terrain_.without_regions(cell));
    }
    meet_hazards(fates);
    for (std::size_t axis = 0; axis < axes_; ++axis)
      std::copy_n(moved_[axis].begin(), chunk.size, chunk.coordinates[axis]);
    if (held.size() > 0) finish(chunk, fates, attempt);
  }

 private:
  /// `cells` is null if the weights are the same everywhere.
  void draw_moves(std::size_t count, const Chunk* cells, Column& fates) {
    draw_uniforms(lanes_, count, drawn_);
    std::fill_n(fates.begin(), count, alive);
    Column passed;
    std::fill_n(passed.begin(), count, 0);
    for (const double sum : tables_.sums) {
      for (std::size_t i = 0; i < count; ++i) passed[i] += sum <= drawn_[i] ? 1 : 0;
    }
    if (cells != nullptr) {
      const double* before = passed.data();
      for (std::size_t move = 0; move < sums_.size(); ++move) {
        for (const std::size_t rule : tables_.weights[move]) {
          const Column& weights =
              columns_[rule].read(*cells, [](std::size_t) HWY_ATTR { return true; });
          double* const sums = sums_[move].data();
          for (std::size_t i = 0; i < count; ++i) sums[i] = before[i] + weights[i];
          before = sums;
        }
      }
      for (std::size_t i = 0; i < count; ++i) {
        drawn_[i] *= before[i];
        fates[i] = std::isnan(before[i]) ? irregular : alive;
      }
      // Where the total is 0 or NaN, all sums are passed, and the walker stays.
      for (const Column& sums : sums_) {
        for (std::size_t i = 0; i < count; ++i) passed[i] += sums[i] > drawn_[i] ? 0 : 1;
      }
    }
    for (std::size_t i = 0; i < count; ++i) moves_[i] = static_cast<std::int32_t>(passed[i]);
  }

  /// Finds the targets. The board is asked about those that may lie past an edge or on something.
  void meet_edges(const Chunk& chunk, Column& fates) {
    const std::size_t count = chunk.size;
    Column room;  // negative for those
    std::fill_n(room.begin(), count, terrain_.has_map() ? -1 : 0);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const double* const deltas = tables_.deltas[axis].data();
      const double* const from = chunk.coordinates[axis];
      double* HWY_RESTRICT const to = moved_[axis].data();
      const auto low = static_cast<double>(board_.bounds()[axis].low);
      const auto high = static_cast<double>(board_.bounds()[axis].high);
      for (std::size_t i = 0; i < count; ++i) {
        to[i] = from[i] + deltas[moves_[i]];
        room[i] = std::min(room[i], std::min(to[i] - low, high - to[i]));
      }
    }
    for (const model::Plane& plane : board_.planes()) find_near_plane(plane, room);
    if (!terrain_.marks().empty()) find_among_marks(room);
    if (has_traps_) {
      std::fill_n(types_.begin(), count, model::free_cell);
      std::fill_n(trap_kills_.begin(), count, 0);
    }
    for (const std::size_t i :
         Selection(count, [&](std::size_t one) HWY_ATTR { return room[one] < 0; })) {
      if (fates[i] != alive) continue;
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

  void find_near_plane(const model::Plane& plane, Column& room) const {
    const std::size_t count = targets_.size;
    constexpr double slack = 0x1p-48;  // for the rounding of huge terms
    const auto min = static_cast<double>(plane.min);
    Column excess;
    std::fill_n(excess.begin(), count, 0.5 - min - slack * std::abs(min));
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const auto factor = static_cast<double>(plane.normal[axis]);
      for (std::size_t i = 0; i < count; ++i)
        excess[i] += factor * moved_[axis][i] - slack * std::abs(factor * moved_[axis][i]);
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
      for (std::size_t i = 0; i < count; ++i)
        distance[i] =
            std::max(distance[i], std::max(low - moved_[axis][i], moved_[axis][i] - high));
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
      for (const std::size_t i : Selection(count, is_trapped))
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
    const Selection waiting(chunk.size, [&](std::size_t i) HWY_ATTR { return fates[i] < alive; });
    if (attempt < most_attempts && waiting.size() > 2) {
      std::array<Column, limits::axes> cells;
      Chunk again{.size = waiting.size()};
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        double* next = again.coordinates[axis] = cells[axis].data();
        for (const std::size_t i : waiting) *next++ = chunk.coordinates[axis][i];
      }
      Column outcomes;
      (*this)(again, outcomes, attempt + 1);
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
  /// The running sums of the weights, by move.
  std::vector<Column> sums_;
  model::Transitions<ExtFloat> row_;
  Chunk targets_;

  std::array<Column, limits::axes> moved_;
  Column drawn_;
  Column types_;
  Column trap_kills_;
  Column kills_ = filled_with(tables_.kill);
  std::array<std::int32_t, chunk_size> moves_;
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
  const auto walk = is_scalar(execution.kernel)
                        ? HWY_STATIC_DISPATCH(walk_lattice_columns)
                        : SOJOURN_DISPATCH(walk_lattice_columns, execution.kernel);
  return [walk, tables = std::make_shared<const LatticeTables>(rules, execution)](
             Block& block, Tally& tally) { return walk(*tables, block, tally); };
}

}  // namespace sojourn::simulate
#endif
