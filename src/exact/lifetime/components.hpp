#pragma once

#include <span>
#include <vector>

#include "exact/lifetime/subsystem.hpp"

namespace sojourn::exact {

/// The classes of states that can all reach one another. An edge leads only within a class, or to
/// an earlier one.
class Components {
 public:
  explicit Components(const Graph<ExtFloat>& graph);

  [[nodiscard]] State size() const { return static_cast<State>(ends_.size() - 1); }
  /// In ascending order.
  [[nodiscard]] std::span<const State> members(State number) const {
    return std::span(states_).subspan(ends_[number], ends_[number + 1] - ends_[number]);
  }

  /// Each state's class, and its position there.
  std::vector<State> owner;
  std::vector<State> position;

 private:
  std::vector<State> states_;
  std::vector<State> ends_;
};

/// What can become of a walker on a state.
enum class Fate : std::uint8_t {
  dies,
  may_live,
  /// It never leaves the state's class, and comes back for ever.
  returns,
};

std::vector<Fate> find_fates(const Graph<ExtFloat>& graph, const Components& components);

/// Whether an exit can be reached from every state. It is far quicker than finding the classes.
bool all_can_leave(const Graph<ExtFloat>& graph, const IncomingEdges& incoming);

}  // namespace sojourn::exact
