#include "exact/grounds.hpp"

#include "exact/strips.hpp"

namespace sojourn::exact {
namespace {

using model::Landing;

model::Ground ground_at(const model::Board& board, Point cell) {
  const Landing landing = board.land(cell);
  return landing.kind == Landing::lands ? landing.ground : model::wall_ground;
}

/// It may leave out the listed walls and traps.
template <typename Id>
void read_strip(const Window& window, const Strip& strip, Id* grounds) {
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
  if (last[axis] - first[axis] + 1 == static_cast<std::int64_t>(strip.length) &&
      board.land(first).kind != Landing::fatal && board.land(last).kind != Landing::fatal) {
    board.terrain().read_maps(first, axis, std::span(grounds, strip.length));
    return;
  }
  for (std::size_t i = 0; i < strip.length; ++i)
    grounds[i] = static_cast<Id>(ground_at(board, cell(i)));
}

}  // namespace

IdArray read_grounds(const Window& window, const Team& team, Meter& meter) {
  const model::Board& board = window.rules().board();
  IdArray grounds(static_cast<std::size_t>(window.table_size()), board.terrain().grounds() - 1);
  const Strips strips(window, window.places());
  grounds.change([&](auto& all) {
    team.for_each(strips.batches(), [&](std::uint64_t batch, std::uint64_t end, unsigned) {
      for (; batch < end; ++batch) {
        meter.advance(0);
        strips.for_each_in(
            batch, [&](const Strip& strip) { read_strip(window, strip, &all[strip.offset]); });
      }
    });
  });
  for (const auto& [cell, ground] : board.terrain().marks()) {
    if (const Point place = window.place(cell); window.places().contains(place))
      grounds.set(window.offset(place), ground_at(board, cell));
  }
  return grounds;
}

}  // namespace sojourn::exact
