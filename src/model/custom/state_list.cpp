#include "model/custom/state_list.hpp"

#include <fmt/format.h>

#include "core/limits.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::model {

StateList::StateList(CustomRules rules)
    : rules_(std::move(rules)), memory_limit_(static_cast<double>(memory_limit({})) / 2) {
  number(rules_.start.data());
}

std::uint32_t StateList::number(const void* state) const {
  const std::string_view bytes(static_cast<const char*>(state), rules_.start.size());
  if (const auto known = numbers_.find(bytes); known != numbers_.end()) return known->second;
  const auto count = static_cast<std::uint32_t>(states_.size());
  if (count >= limits::chain_states ||
      count * (static_cast<double>(bytes.size()) + 120) +
              static_cast<double>(2 * edges_.size() * sizeof(Edge)) >
          memory_limit_) {
    throw LimitError(fmt::format(
        "the model has over {} states within reach, which is more than can be listed; use simulate",
        with_commas(count)));
  }
  return numbers_[states_.emplace_back(bytes)] = count;
}

bool StateList::list_through(std::uint32_t state) const {
  const TransitionSink sink = [this](double chance, std::uint32_t exit, const void* target) {
    edges_.push_back({chance, exit, exit == no_exit ? number(target) : 0});
  };
  while (ends_.size() - 1 <= state && ends_.size() - 1 < states_.size()) {
    edges_.resize(ends_.back());  // in case the class threw halfway through this state
    rules_.transitions(states_[ends_.size() - 1].data(), sink);
    longest_row_ = std::max(longest_row_, edges_.size() - ends_.back());
    ends_.push_back(edges_.size());
  }
  return state < ends_.size() - 1;
}

std::vector<StateList::Edge> StateList::edges(std::uint32_t state) const {
  const std::lock_guard lock(mutex_);
  if (!list_through(state)) throw InputError(fmt::format("there is no state {}", state));
  return {edges_.data() + ends_[state], edges_.data() + ends_[state + 1]};
}

std::string StateList::name_of(std::uint32_t state) const {
  const std::lock_guard lock(mutex_);
  if (state >= states_.size() && !list_through(state))
    throw InputError(fmt::format("there is no state {}", state));
  return rules_.name ? rules_.name(states_[state].data()) : std::to_string(state);
}

StateList::Survey StateList::survey() const {
  const std::lock_guard lock(mutex_);
  if (survey_) return *survey_;
  // Large states and long rows end it sooner.
  constexpr std::size_t most_bytes = std::size_t{1} << 26U;
  Survey found;
  for (std::uint32_t state = 0; !found.states && state <= 1U << 16U; ++state) {
    if (ends_[state] * (rules_.start.size() + 120) > most_bytes) break;
    if (!list_through(state)) found.states = state;
    if (!found.states)
      found.longest_row = std::max(found.longest_row, ends_[state + 1] - ends_[state]);
  }
  return survey_.emplace(found);
}

std::size_t StateList::longest_row() const {
  const std::lock_guard lock(mutex_);
  return longest_row_;
}

}  // namespace sojourn::model
