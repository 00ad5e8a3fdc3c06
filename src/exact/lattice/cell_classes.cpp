#include "exact/lattice/cell_classes.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "exact/lattice/strips.hpp"

namespace sojourn::exact {
namespace {

using model::Landing;
using model::MoveSet;

/// The types below this one make classes.
model::CellType classed_types(const model::Lattice& rules) {
  const model::Terrain& terrain = rules.board().terrain();
  return kills_by_place(rules) ? terrain.named_types() : terrain.types();
}

model::CellType type_at(const model::Lattice& rules, Point cell) {
  const Landing landing = rules.board().land(cell);
  if (landing.kind != Landing::lands) return model::wall_cell;
  return landing.type < classed_types(rules) ? landing.type : model::free_cell;
}

/// It may leave out the listed walls and traps.
template <typename Id>
void read_strip(const Window& window, const Strip& strip, Id* types) {
  const model::Board& board = window.rules().board();
  const std::size_t axis = window.lattice_axis(window.inner());
  const auto cell = [&](std::size_t i) {
    Point place = strip.first;
    place[window.inner()] += static_cast<std::int64_t>(i);
    return window.cell(place);
  };
  Point first = cell(0);
  Point last = cell(strip.length - 1);
  // Half-spaces are convex, so a straight strip is inside them if its ends are.
  if (!kills_by_place(window.rules()) &&
      last[axis] - first[axis] + 1 == static_cast<std::int64_t>(strip.length) &&
      board.land(first).kind != Landing::fatal && board.land(last).kind != Landing::fatal) {
    board.terrain().read_maps(first, axis, std::span(types, strip.length));
    return;
  }
  for (std::size_t i = 0; i < strip.length; ++i)
    types[i] = static_cast<Id>(type_at(window.rules(), cell(i)));
}

/// The type of every place, laid out like a table. A place outside a half-space counts as a wall.
IdArray read_cell_types(const Window& window, const ThreadPool& pool, Progress& progress) {
  const model::Board& board = window.rules().board();
  IdArray types(static_cast<std::size_t>(window.table_size()), classed_types(window.rules()) - 1);
  const Strips strips(window, window.places());
  types.change([&](auto& all) {
    pool.for_each(strips.batches(), [&](std::uint64_t batch, std::uint64_t end, unsigned) {
      for (; batch < end; ++batch) {
        progress.advance(0);
        strips.for_each_in(
            batch, [&](const Strip& strip) { read_strip(window, strip, &all[strip.offset]); });
      }
    });
  });
  for (const auto& [cell, type] : board.terrain().marks()) {
    if (const Point place = window.place(cell); window.places().contains(place))
      types.set(window.offset(place), type_at(window.rules(), cell));
  }
  return types;
}

/// Numbers the classes as they turn up.
class ClassNumbering {
 public:
  explicit ClassNumbering(CellClasses& found) : found_(found) {}

  std::uint32_t id_of(model::CellType type, const MoveSet& blocked) {
    const auto [pattern, is_new] =
        patterns_.try_emplace(blocked, static_cast<std::uint32_t>(found_.patterns.size()));
    if (is_new) found_.patterns.push_back(blocked);
    const std::uint64_t key = std::uint64_t{type} << 32U | pattern->second;
    if (const auto known = classes_.find(key); known != classes_.end()) return known->second;
    const auto id = static_cast<std::uint32_t>(found_.classes.size());
    found_.classes.push_back({type, pattern->second});
    // With many values among many walls, remembering more would only cost memory.
    if (classes_.size() < remembered) classes_.emplace(key, id);
    return id;
  }

  /// The same, and quicker, for a walk of up to 32 moves.
  std::uint32_t id_of(model::CellType type, std::uint32_t blocked) {
    const std::uint64_t key = std::uint64_t{type} << 32U | blocked;
    auto& [recent_key, id] = recent_[key * 0x9E3779B97F4A7C15U >> (64 - recent_bits)];
    if (std::exchange(recent_key, key) != key) id = id_of(type, MoveSet(blocked));
    return id;
  }

 private:
  static constexpr unsigned recent_bits = 12;
  static constexpr std::size_t remembered = std::size_t{1} << 18U;

  CellClasses& found_;
  std::unordered_map<MoveSet, std::uint32_t> patterns_{{MoveSet{}, 0}};
  std::unordered_map<std::uint64_t, std::uint32_t> classes_{{0, 0}};
  std::vector<std::pair<std::uint64_t, std::uint32_t>> recent_{std::size_t{1} << recent_bits};
};

/// Where no move is blocked, a class is a type of cell.
CellClasses classes_of_types(const Window& window, IdArray types) {
  CellClasses found;
  const model::Board& board = window.rules().board();
  // A kind of trap that is out of reach must not enter the fractions' denominators.
  const bool sees_all = window.places().cells() >= board.bounds().cells();
  std::vector<std::uint8_t> in_use(classed_types(window.rules()), sees_all ? 1 : 0);
  const bool all_free = types.visit([&](const auto& all) {
    for (std::size_t i = 0; !sees_all && i < all.size(); ++i) in_use[all[i]] = 1;
    return std::ranges::all_of(all, [](auto type) { return type == model::free_cell; });
  });
  if (all_free) return found;
  for (model::CellType type = 1; type < in_use.size(); ++type)
    found.classes.push_back({in_use[type] != 0 ? type : model::wall_cell});
  found.ids = std::move(types);
  return found;
}

template <typename Id>
CellClasses classes_among_obstacles(const Window& window, const std::vector<Id>& types,
                                    Progress& progress) {
  const model::Lattice& rules = window.rules();
  // Deep inside the window, every move's target is a place, and is blocked only if that is a wall.
  Box deep = window.places();
  std::vector<std::ptrdiff_t> distances;
  for (const model::WeightedMove& move : rules.moves()) {
    const Point delta = window.reorder(move.delta);
    distances.push_back(window.distance(delta));
    for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
      deep[axis] = deep[axis].within(window.places()[axis].grown({-delta[axis], -delta[axis]}));
    }
  }
  const bool few_moves = distances.size() <= 32;
  const bool walls_block = rules.board().planes().empty();

  CellClasses found{IdArray(types.size())};
  ClassNumbering numbering(found);
  const std::size_t inner = window.inner();
  window.places().for_each(inner, [&](Point place) {
    progress.advance(0);
    Point middle = place;
    middle[inner] = deep[inner].low;
    const Range deep_columns = deep.contains(middle) ? deep[inner] : Range{0, -1};
    for (std::size_t offset = window.offset(place); place[inner] <= window.places()[inner].high;
         ++place[inner], ++offset) {
      const Id* here = &types[offset];
      const bool is_deep = deep_columns.contains(place[inner]);
      std::uint32_t walls = 0;
      for (std::size_t move = 0; is_deep && move < distances.size(); ++move)
        walls |= (here[distances[move]] == model::wall_cell ? 1U : 0U) << move % 32;
      if (*here == model::wall_cell) walls = 0;
      const bool known =
          *here == model::wall_cell || (is_deep && (walls == 0 || (few_moves && walls_block)));
      found.ids.set(offset, known
                                ? numbering.id_of(*here, walls)
                                : numbering.id_of(*here, rules.blocked_moves(window.cell(place))));
    }
  });
  if (found.all_plain()) found.ids = {};
  return found;
}

}  // namespace

double CellClasses::bytes() const {
  const std::size_t width = ids.visit([](const auto& all) { return sizeof(all[0]); });
  return static_cast<double>(ids.size() * width + classes.size() * sizeof(CellClass) +
                             patterns.size() * sizeof(MoveSet));
}

bool kills_by_place(const model::Lattice& rules) {
  const model::Terrain& terrain = rules.board().terrain();
  return terrain.types() - terrain.named_types() > 1U << 12U;
}

bool needs_classes(const model::Lattice& rules) {
  const model::Board& board = rules.board();
  return board.may_block() || !board.terrain().empty() || !board.planes().empty();
}

CellClasses classify(const Window& window, const ThreadPool& pool, Progress& progress) {
  if (!needs_classes(window.rules())) return {};
  IdArray types = read_cell_types(window, pool, progress);
  if (!window.rules().board().has_obstacles()) return classes_of_types(window, std::move(types));
  return types.visit(
      [&](const auto& all) { return classes_among_obstacles(window, all, progress); });
}

}  // namespace sojourn::exact
