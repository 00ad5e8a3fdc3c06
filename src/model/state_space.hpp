// A finite model written out: its states numbered, and its transitions as a sparse matrix.
#pragma once

#include <optional>

#include "core/huge_pages.hpp"
#include "model/generator.hpp"

namespace sojourn::model {

/// A state's number in a StateSpace.
using State = std::uint32_t;

/// Sparse rows. A target from size() on is no state: it is the exit with that excess as its number.
template <typename Number>
struct Graph {
  struct Edge {
    State target;
    Number chance;
  };

  HugeTable<Edge> edges;
  std::vector<std::size_t> ends{0};

  [[nodiscard]] State size() const { return static_cast<State>(ends.size() - 1); }
  std::span<const Edge> operator[](State state) const {
    return std::span(edges).subspan(ends[state], ends[state + 1] - ends[state]);
  }
  void end_row() { ends.push_back(edges.size()); }
};

/// How far a search for states goes.
struct Search {
  Generator::Seeds seeds = Generator::Seeds::start;
  /// States that take this many steps to reach are found, but their own steps are not looked at.
  std::uint64_t steps = ~std::uint64_t{0};

  /// All that matters up to the horizon.
  static Search to_horizon(const Generator& model) {
    return {Generator::Seeds::start, model.steps()};
  }
};

/// The states that walkers can reach from the seeds, numbered breadth first.
class StateSpace {
 public:
  /// Nothing if there are more than `most`.
  static std::optional<StateSpace> explore(const Generator& model, Search search, double most,
                                           const Execution& execution);

  /// The same, but it throws LimitError, naming `what`, if the states and transitions would need
  /// more than the memory limit at so many bytes each.
  static StateSpace within_memory(const Generator& model, Search search, double bytes_per_state,
                                  double bytes_per_move, const Execution& execution,
                                  std::string_view what, std::string_view advice);

  [[nodiscard]] const Generator& model() const { return *model_; }
  [[nodiscard]] State size() const { return size_; }
  [[nodiscard]] std::size_t transitions() const { return transitions_; }
  [[nodiscard]] State exits() const { return static_cast<State>(model_->exit_names().size()); }
  [[nodiscard]] Point point(State state) const {
    return to_point(std::span(points_).subspan(state * axes_, axes_));
  }

  /// The state must be one of these.
  [[nodiscard]] State number_of(const Point& state) const { return numbers_[slot(state)] - 1; }

  [[nodiscard]] Box bounding_box() const;

  /// The states from this one on lie at the end of the search. In a graph each leads to itself.
  [[nodiscard]] State first_unexplored() const { return first_unexplored_; }
  /// The states below this are the seeds.
  [[nodiscard]] State starts() const { return starts_; }
  /// A start state's chance is its weight over the total.
  [[nodiscard]] ExtFloat start_weight(State state) const;
  [[nodiscard]] ExtFloat total_start_weight() const {
    return ExtFloat(model_->start_chances().empty() ? starts_ : 1);
  }
  [[nodiscard]] Rational start_chance(State state) const;

  /// Goes on from all the states that a walker could be put on. They are numbered after the others.
  void add_all_others(const Execution& execution);

  /// The transitions in ExtFloat, found by all threads. The search must have come to its end.
  [[nodiscard]] Graph<ExtFloat> graph(const ThreadPool& pool) const;

  /// The transitions in ExtFloat or Rational, each passed through `convert`.
  template <typename Number, typename Convert = std::identity>
  [[nodiscard]] auto graph(Convert convert = {}) const {
    Graph<std::decay_t<std::invoke_result_t<Convert, const Number&>>> result;
    result.edges.reserve(transitions_);
    Transitions<Number> row;
    for (State state = 0; state < first_unexplored_; ++state) {
      model_->transitions(point(state), row);
      for (const Transition<Number>& one : row)
        result.edges.push_back({one.survives() ? numbers_[slot(one.target)] - 1 : size_ + one.exit,
                                convert(one.chance)});
      result.end_row();
    }
    for (State state = first_unexplored_; state < size_; ++state) {
      result.edges.push_back({state, convert(Number(1))});
      result.end_row();
    }
    return result;
  }

 private:
  StateSpace(const Generator& model, double most);
  /// Where in numbers_ a state is, or would go.
  [[nodiscard]] std::size_t slot(const Point& state) const;
  void add(const Point& state);
  /// Looks at the steps from the unexplored states. False once there are more than `most`.
  bool search(std::uint64_t steps, double most, const Execution& execution);

  const Generator* model_;
  std::size_t axes_;
  Box box_;
  /// Whether numbers_ has a slot for every point of the box. Otherwise it is a hash table.
  bool direct_;
  Table<State> numbers_;  // plus 1, so that 0 is an empty slot
  std::vector<std::int64_t> points_;
  State size_ = 0;
  State starts_ = 0;
  State first_unexplored_ = 0;
  std::size_t transitions_ = 0;
  /// The transitions before each part of so many states.
  static constexpr State part = 4096;
  std::vector<std::size_t> part_offsets_;
};

}  // namespace sojourn::model
