#include "exact/lifetime/escape.hpp"

#include <fmt/format.h>

#include <queue>
#include <unordered_set>

#include "core/progress.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "model/lattice/board_model.hpp"
#include "model/state_space.hpp"

namespace sojourn::exact {

using model::Point;

void require_confined(const model::Generator& model, const Execution& execution) {
  constexpr double bytes_per_cell = 200;
  std::vector<std::size_t> open_axes;
  for (std::size_t axis = 0; axis < model.axes(); ++axis) {
    if (!model.state_box()[axis].is_bounded()) open_axes.push_back(axis);
  }
  if (open_axes.empty()) return;
  const double most = std::min(4e6, static_cast<double>(memory_limit(execution)) / bytes_per_cell);
  if (model.on_board() == nullptr) {
    if (model::StateSpace::explore(model, {}, most, execution)) return;
    throw InputError(fmt::format(
        "the lifetime needs a list of the states, but walkers can reach over {}; use exact or "
        "simulate up to a horizon",
        with_commas(static_cast<std::uint64_t>(most))));
  }
  const auto refuse = [&](std::size_t axis, std::string_view finding) {
    throw InputError(fmt::format(
        "the lifetime needs a bounded board, or rules that confine the walker, but axis {} is "
        "unbounded ({}){}; give it bounds, or use exact or simulate up to a horizon",
        axis, model::format_range(model.state_box()[axis]), finding));
  };
  if (model.fewest_reachable() > 1e12) refuse(open_axes.front(), "");

  // A region in the plane that is this wide has far too many cells, but one on a line has not.
  const model::BoardModel& rules = *model.on_board();
  const std::int64_t far = model.axes() == 1 ? 1'200'000 : 100'000;
  const Point home = rules.start().box().cell(0);
  std::priority_queue<std::pair<std::int64_t, Point>> waiting;
  std::unordered_set<Point, model::PointHash> seen;
  const auto add = [&](const Point& cell) {
    if (!seen.insert(cell).second) return;
    std::int64_t distance = 0;
    for (const std::size_t axis : open_axes) {
      if (!rules.start().box()[axis].grown({-far, far}).contains(cell[axis]))
        refuse(axis, fmt::format(", and walkers can get as far as {}", model.name_of(cell)));
      distance += std::abs(cell[axis] - home[axis]);
    }
    waiting.emplace(distance, cell);
  };
  rules.start().for_each(rules.board(), add);

  for (model::Transitions<ExtFloat> row;
       !waiting.empty() && static_cast<double>(seen.size()) < most;) {
    check_stop(execution);
    model.transitions(waiting.top().second, row);
    waiting.pop();
    for (const model::Transition<ExtFloat>& one : row) {
      if (one.survives()) add(one.target);
    }
  }
  if (!waiting.empty())
    refuse(open_axes.front(),
           fmt::format(", and walkers can reach over {} cells", with_commas(seen.size())));
}

}  // namespace sojourn::exact
