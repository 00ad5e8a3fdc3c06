#pragma once

#include <deque>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "sojourn/model/custom.hpp"

namespace sojourn::model {

/// The states of a user's class, as far as anyone has asked for them. They are numbered breadth
/// first from the start, so their numbers do not depend on who asks. Any thread may use it.
class StateList {
 public:
  struct Edge {
    /// As the class gave it.
    double chance;
    std::uint32_t exit;
    std::uint32_t target;
  };

  explicit StateList(CustomRules rules);

  [[nodiscard]] const CustomRules& rules() const { return rules_; }

  /// It lists all the states before this one first, and throws LimitError if they do not fit.
  [[nodiscard]] std::vector<Edge> edges(std::uint32_t state) const;
  [[nodiscard]] std::string name_of(std::uint32_t state) const;

  /// What the first 65,536 states show.
  struct Survey {
    /// If those are all.
    std::optional<std::uint32_t> states;
    std::size_t longest_row = 1;
  };
  [[nodiscard]] Survey survey() const;
  /// Among all that were listed so far.
  [[nodiscard]] std::size_t longest_row() const;

 private:
  /// False if there is no such state.
  bool list_through(std::uint32_t state) const;
  std::uint32_t number(const void* state) const;

  CustomRules rules_;
  double memory_limit_;

  mutable std::mutex mutex_;
  mutable std::deque<std::string> states_;
  mutable std::unordered_map<std::string_view, std::uint32_t> numbers_;
  mutable std::vector<Edge> edges_;
  mutable std::vector<std::size_t> ends_{0};
  mutable std::size_t longest_row_ = 1;
  mutable std::optional<Survey> survey_;
};

}  // namespace sojourn::model
