#include "simulate/reachability.hpp"

#include <deque>
#include <unordered_set>

#include "core/progress.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::simulate {

bool is_out_of_reach(const model::Generator& model, const model::Question& question,
                     double most_states, const Execution& execution) try {
  if (model.has_memory()) return false;
  const model::Box box = model.state_box();
  const bool is_small = box.cells() <= std::min(0x1p28, 1000 * most_states);
  if (!is_small) most_states = std::min(most_states, 0x1p15);
  std::vector<bool> marks(is_small ? static_cast<std::size_t>(box.cells()) : 0);
  std::unordered_set<model::Point, model::PointHash> others;
  std::deque<std::int64_t> waiting;
  const std::size_t axes = model.axes();
  double seen = 0;
  const auto add = [&](const model::Point& state) {
    if (seen > most_states || (is_small ? marks[box.index(state)] : !others.insert(state).second))
      return;
    if (is_small) marks[box.index(state)] = true;
    waiting.insert(waiting.end(), state.data(), state.data() + axes);
    ++seen;
  };
  if (!model.for_each(model::Generator::Seeds::start, most_states, add)) return false;
  for (model::Transitions<ExtFloat> row; !waiting.empty() && seen <= most_states;) {
    check_stop(execution);
    model::Point state{};
    for (std::size_t axis = 0; axis < axes; ++axis, waiting.pop_front())
      state[axis] = waiting.front();
    model.transitions(state, row);
    for (const model::Transition<ExtFloat>& one : row) {
      if (one.survives()) add(one.target);
      if (!one.survives() && question.includes(one.exit)) return false;
    }
  }
  return seen <= most_states;
} catch (const InputError&) {
  return false;  // a formula's fault is an error only if a walker gets there
}

}  // namespace sojourn::simulate
