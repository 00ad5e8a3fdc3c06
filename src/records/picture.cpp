#include "records/picture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sojourn::records {
namespace {

using model::Board;
using model::Box;
using model::Range;

Range view_along(const Board& board, std::size_t axis, Range focus) {
  constexpr std::int64_t whole = 400;
  const Range bounds = board.bounds()[axis];
  const model::Terrain& terrain = board.terrain();
  if (terrain.has_map() || bounds.size() <= whole) return bounds;
  const Range near = focus.grown({-whole / 4, whole / 4});
  const Range marked = terrain.marks().empty() ? focus : terrain.marked_box()[axis].within(near);
  if (marked.size() > 0) focus = focus.including(marked.low).including(marked.high);
  const std::int64_t margin =
      std::max<std::int64_t>(terrain.has_regions() && focus.size() < 3 ? 20 : 5, focus.size() / 10);
  return focus.grown({-margin, margin}).within(bounds);
}

class Tiler {
 public:
  explicit Tiler(const Board& board) : board_(board) {
    for (model::CellType type = model::first_trap; type < board.terrain().types(); ++type) {
      const double level = level_of(type);
      if (!std::isfinite(level) || board.terrain().spare(type).is_zero()) continue;
      mildest_ = std::min(mildest_, level);
      deadliest_ = std::max(deadliest_, level);
    }
  }

  char operator()(const model::Point& cell) const {
    try {
      return tile_on(cell);
    } catch (const InputError&) {
      return Picture::undefined;
    }
  }

  /// The commonest tile among up to 4 x 4 cells spread over a patch.
  char operator()(Range rows, Range columns) const {
    std::string samples;
    for (std::int64_t row = rows.low; row <= rows.high; row += (rows.size() + 3) / 4) {
      for (auto column = columns.low; column <= columns.high; column += (columns.size() + 3) / 4) {
        samples += (*this)({row, column});
      }
    }
    return *std::ranges::max_element(samples, {},
                                     [&](char tile) { return std::ranges::count(samples, tile); });
  }

 private:
  [[nodiscard]] char tile_on(model::Point cell) const {
    const model::Landing landing = board_.land(cell);
    if (landing.kind == model::Landing::fatal) return Picture::outside;
    if (landing.kind == model::Landing::blocked) return Picture::wall;
    const auto [kill, spare] = board_.terrain().chances_on<ExtFloat>(landing.type, cell);
    if (kill.is_zero()) return Picture::free;
    if (spare.is_zero()) return Picture::certain_trap;
    if (mildest_ >= deadliest_) return '5';
    const double share = (kill.probability().log10() - mildest_) / (deadliest_ - mildest_);
    return static_cast<char>('1' + std::lround(8 * std::clamp(share, 0.0, 1.0)));
  }

  [[nodiscard]] double level_of(model::CellType type) const {
    return board_.terrain().kill(type).probability().log10();
  }

  const Board& board_;
  double mildest_ = 0;
  double deadliest_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

std::array<std::string, 2> side_words(const Board& board, std::size_t axis) {
  const auto word = [](Side side, std::int64_t end) {
    if (std::abs(end) == model::unbounded) return "open";
    return std::array{"absorb", "block", "wrap", "clamp"}.at(static_cast<std::size_t>(side));
  };
  const Range bounds = board.bounds()[axis];
  return {word(board.low_side(axis), bounds.low), word(board.high_side(axis), bounds.high)};
}

Picture take_picture(const Board& board, const Box& focus, std::int64_t size) {
  Picture picture;
  const Tiler tile_of(board);
  Box view{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    view[axis] = view_along(board, axis, focus[axis]);
    picture.first.push_back(view[axis].low);
    picture.last.push_back(view[axis].high);
    picture.scale = std::max(picture.scale, (view[axis].size() + size - 1) / size);
    const auto words = side_words(board, axis);
    picture.edges.at(2 * axis) = view[axis].low == board.bounds()[axis].low ? words[0] : "open";
    picture.edges.at(2 * axis + 1) =
        view[axis].high == board.bounds()[axis].high ? words[1] : "open";
  }
  const auto patch = [&](std::int64_t first, std::size_t axis) {
    return view[axis].within({first, first + picture.scale - 1});
  };
  for (std::int64_t row = view[0].low; row <= view[0].high; row += picture.scale) {
    std::string& tiles = picture.rows.emplace_back();
    for (std::int64_t column = view[1].low; column <= view[1].high; column += picture.scale) {
      tiles += tile_of(patch(row, 0), patch(column, 1));
    }
  }

  // A listed wall or trap shows even where it is outnumbered. The greatest tile wins, as the marks
  // come in no fixed order.
  for (const auto& mark : board.terrain().marks()) {
    if (!view.contains(mark.first)) continue;
    const auto at = [&](std::size_t axis) {
      return static_cast<std::size_t>((mark.first[axis] - view[axis].low) / picture.scale);
    };
    char& tile = picture.rows[at(0)][at(1)];
    const char marked = tile_of(mark.first);
    tile = tile == Picture::free ? marked : std::max(tile, marked);
  }
  return picture;
}

void mark_targets(const Board& board, Picture& picture) {
  board.bounds().for_each(2, [&](const model::Point& cell) {
    if (board.terrain().at(cell) >= model::first_trap)
      picture.rows[static_cast<std::size_t>(cell[0] / picture.scale)]
                  [static_cast<std::size_t>(cell[1] / picture.scale)] = Picture::certain_trap;
  });
}

}  // namespace sojourn::records
