#include "model/lattice/start.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/field_error.hpp"
#include "core/text.hpp"
#include "model/checks.hpp"

namespace sojourn::model {
namespace {

Point center(const Board& board) {
  Point cell{};
  for (std::size_t axis = 0; axis < board.axes(); ++axis) {
    const Range range = board.bounds()[axis];
    if (!range.is_bounded()) {
      throw FieldError("start",
                       fmt::format("axis {} runs from {}, so it has no center; give a cell", axis,
                                   format_range(range)));
    }
    cell[axis] = range.low + range.size() / 2;
  }
  return cell;
}

Point marked(const WalkSpec& spec) {
  constexpr std::string_view choices = R"(give a cell such as [0, 0], "center" or "uniform")";
  if (!spec.map || spec.map->starts.empty()) {
    throw FieldError("start", fmt::format("is needed{}; {}",
                                          spec.map ? ", as the map marks none" : "", choices));
  }
  const std::vector<Point>& starts = spec.map->starts;
  if (starts.size() > 1) {
    throw FieldError("start",
                     fmt::format("the map marks more than one, at {} and {}; keep one, or {}",
                                 format_cell(starts[0], 2), format_cell(starts[1], 2), choices));
  }
  return starts.front();
}

void check_start(Point cell, const Board& board, const std::string& field) {
  const Landing landing = board.land(cell);
  const std::string where = format_cell(cell, board.axes());
  if (landing.kind == Landing::blocked)
    throw FieldError(field, fmt::format("{} is {}", where, board.terrain().wall_name()));
  if (landing.kind == Landing::fatal) {
    const Plane& plane = board.planes()[landing.edge - 2 * board.axes()];
    throw FieldError(field, fmt::format("{} is outside the half-space {} . cell >= {}", where,
                                        format_cell(plane.normal, board.axes()), plane.min));
  }
}

}  // namespace

void set_start(WalkSpec& spec, const std::variant<Cell, Center, Uniform, WeightedStart>& start) {
  if (const auto* cell = std::get_if<Cell>(&start)) spec.start = *cell;
  if (std::holds_alternative<Center>(start)) spec.start = Center{};
  if (std::holds_alternative<Uniform>(start)) spec.start = Uniform{};
  if (const auto* weighted = std::get_if<WeightedStart>(&start)) spec.weighted_start = *weighted;
}

Start::Start(const WalkSpec& spec, const Board& board) {
  if (const std::optional<WeightedStart>& start = spec.weighted_start) {
    if (start->map && (!start->cells.empty() || !start->weights.empty()))
      throw FieldError("start", "give cells and their weights, or a map, but not both");
    start->map ? set_map(*start->map, board) : set_cells(*start, board);
    const std::size_t count = cells_.size() + listed_.size();
    if (count == 1) {
      box_ = Box::of(weighted_cell(0));
      listed_.clear();
      return;
    }
    sums_.reserve(count);
    for (double sum = 0; sums_.size() < count; sums_.push_back(sum))
      sum += chances_.empty() ? 1 : chances_.rounded(sums_.size()).to_double();
    return;
  }
  if (std::holds_alternative<Uniform>(spec.start)) {
    set_uniform(board);
    return;
  }
  Point cell{};
  if (const Cell* given = std::get_if<Cell>(&spec.start)) {
    cell = checked_cell(*given, board.axes(), board.bounds(), "start");
  } else {
    cell = std::holds_alternative<Center>(spec.start) ? center(board) : marked(spec);
  }
  check_start(cell, board, "start");
  box_ = Box::of(cell);
}

void Start::set_cells(const WeightedStart& start, const Board& board) {
  if (start.cells.empty()) throw FieldError("start.cells", "there must be at least one cell");
  if (!start.weights.empty() && start.weights.size() != start.cells.size()) {
    throw FieldError("start.weights", fmt::format("{} for {}; give one for each cell",
                                                  counted(start.weights.size(), "weight"),
                                                  counted(start.cells.size(), "cell")));
  }
  const Rational one = 1;
  std::map<Point, Rational> merged;
  for (std::size_t i = 0; i < start.cells.size(); ++i) {
    const std::string field = element("start.cells", i);
    const Point cell = checked_cell(start.cells[i], board.axes(), board.bounds(), field);
    const Rational& weight = start.weights.empty() ? one : start.weights[i];
    check_weight(weight, element("start.weights", i));
    if (weight == Rational()) continue;
    check_start(cell, board, field);
    merged[cell] = merged[cell] + weight;
  }
  if (merged.empty()) throw FieldError("start.weights", "all are 0; at least one must be positive");
  std::vector<Rational> weights;
  box_ = Box::of(merged.begin()->first);
  for (const auto& [cell, weight] : merged) {
    cells_.push_back(cell);
    weights.push_back(weight);
    box_ = box_.including(cell);
  }
  chances_.set(std::move(weights));
}

void Start::set_map(const RasterData& map, const Board& board) {
  const std::string field = "start.map";
  const Box& bounds = board.bounds();
  const bool line = board.axes() == 1 && std::min(map.rows, map.columns) == 1;
  if (line ? bounds[0].size() != std::ssize(map.values)
           : board.axes() != 2 || bounds[0].size() != map.rows || bounds[1].size() != map.columns) {
    throw FieldError(field, fmt::format("its {} rows and {} columns are not the shape of the board",
                                        map.rows, map.columns));
  }
  std::vector<double> weights;
  std::uint64_t outside = 0;
  std::uint32_t next = 0;
  bounds.for_each(board.axes(), [&](Point cell) {
    const std::uint32_t index = next++;
    const double weight = map.values[index];
    if (weight < 0 || std::isinf(weight))
      throw FieldError(field, fmt::format("the cell {} has {}; a weight is finite, and 0 or more",
                                          map.name_of(index), weight));
    if (weight == 0) return;
    const bool stands = board.land(cell).kind == Landing::lands;
    outside += !stands && weight > 0 ? 1U : 0U;
    if (!stands || std::isnan(weight)) return;
    box_ = listed_.empty() ? Box::of(cell) : box_.including(cell);
    listed_.push_back(index);
    weights.push_back(weight);
  });
  if (listed_.empty())
    throw FieldError(field, "no cell that a walker can stand on has a positive weight");
  std::vector<Rational> fractions;
  for (std::uint32_t& index : listed_) {
    if (!map.fractions.empty()) fractions.push_back(map.exact(index));
    index = static_cast<std::uint32_t>(box_.index(bounds.cell(index)));
  }
  fractions.empty() ? chances_.set(std::move(weights)) : chances_.set(std::move(fractions));
  if (outside > 0)
    notes_.push_back(
        {field, fmt::format("on {}, no walker can stand, so the weight there is left out",
                            counted(outside, "cell"))});
}

Point Start::draw_by_weight(std::uint64_t word) const {
  const double drawn = static_cast<double>(word >> 12U) * 0x1p-52 * sums_.back();
  return weighted_cell(
      static_cast<std::size_t>(std::ranges::upper_bound(sums_, drawn) - sums_.begin()));
}

void Start::for_each(const Board& board, const std::function<void(const Point&)>& visit) const {
  for (std::size_t index = 0; index < weighted_cells(); ++index) visit(weighted_cell(index));
  if (is_weighted()) return;
  box_.for_each(board.axes(), [&](const Point& cell) {
    if (includes(board, cell)) visit(cell);
  });
}

void Start::add_to(Digest& digest) const {
  for (const Range range : box_) {
    digest.add(range.low);
    digest.add(range.high);
  }
  for (std::size_t index = 0; index < weighted_cells(); ++index)
    digest.add(std::uint64_t{PointHash()(weighted_cell(index))});
  chances_.add_to(digest);
}

bool Start::includes(const Board& board, Point cell) const {
  if (!uniform_) return true;
  const Landing landing = board.land(cell);
  return landing.kind == Landing::lands &&
         (landing.type == free_cell ||
          !board.terrain().chances_on<ExtFloat>(landing.type, cell).second.is_zero());
}

bool Start::probe(const Board& board, int probes, int wanted) const {
  Digest words;
  const auto next_word = [&] {
    words.add(std::uint64_t{1});
    return words.value();
  };
  for (; probes > 0 && wanted > 0; --probes) {
    if (includes(board, draw_from_box(board.axes(), next_word))) --wanted;
  }
  return wanted == 0;
}

void Start::set_uniform(const Board& board) {
  uniform_ = true;
  box_ = board.hull();
  for (std::size_t axis = 0; axis < board.axes() && box_.cells() > 0; ++axis) {
    if (box_[axis].magnitude() > limits::coordinate) {
      throw FieldError("start", fmt::format("\"uniform\" needs a bounded board, but axis {} runs "
                                            "from {}",
                                            axis, format_range(board.bounds()[axis])));
    }
  }
  if (box_.cells() > 0 && probe(board, 1024, 16)) return;
  if (box_.cells() > static_cast<double>(limits::map_cells)) {
    if (probe(board, 1 << 22, 1)) return;
    throw FieldLimitError("start",
                          "\"uniform\" found no cell to start on in 4 million tries; "
                          "tighten the bounds around the cells that are free");
  }
  std::uint32_t index = 0;
  box_.for_each(board.axes(), [&](const Point& cell) {
    if (includes(board, cell)) listed_.push_back(index);
    ++index;
  });
  if (listed_.empty()) {
    throw FieldError("start",
                     "\"uniform\" has no cell to start on: each is a wall, a certain "
                     "trap or outside a half-space");
  }
}

}  // namespace sojourn::model
