// What a guide is learned on: the states of a model, or regions of them that behave alike.
#pragma once

#include <optional>
#include <unordered_map>

#include "model/question.hpp"
#include "model/state_space.hpp"
#include "simulate/learned/features.hpp"

namespace sojourn::simulate {

using model::State;
using Edge = model::Graph<ExtFloat>::Edge;

/// Region 0 is the goal's exits, and leads to itself. The others are numbered breadth first from
/// the start. Edges to other exits are left out. Without a horizon, states have no stays.
struct Regions {
  /// The values are part of a guide's hash.
  enum class Kind : std::uint8_t {
    /// None: each axis has a table of its own.
    axes = 0,
    /// A region is one state.
    states = 1,
    /// A region is the cells on which the rules see no difference.
    features = 2,
    /// Likewise, but some sides are passed over, so a guide overrates its walkers.
    fewer_features = 3,
  };
  static constexpr State goal = 0;
  static constexpr State unknown = ~State{0};

  /// Nothing if there are more than `most`, or if the model has no such features.
  static std::optional<Regions> of(const model::Generator& model, const model::Question& question,
                                   Kind kind, double most, const Execution& execution);

  static bool has_features(const model::Generator& model, const model::Question& question,
                           Kind kind);

  /// The region of a cell that walkers can reach, or `unknown`.
  [[nodiscard]] State find(const model::Point& cell) const {
    if (states) return states->number_of(cell) + 1;
    const auto found = numbers.find(features_of(cell));
    return found == numbers.end() ? unknown : found->second;
  }
  [[nodiscard]] model::Point features_of(const model::Point& cell) const {
    model::Point values{};
    for (std::size_t i = 0; i < features.list.size(); ++i) values[i] = features.list[i].at(cell);
    return values;
  }

  Kind kind = Kind::states;
  model::Graph<ExtFloat> graph{};
  std::vector<Edge> starts{};
  /// Whether the horizon cut the search short. Then the last regions lead to themselves.
  bool is_cut = false;

  /// A bound on the chance of the ways that the graph leaves out.
  ExtFloat neglected{};

  /// For find(): either this is set, or the others.
  std::optional<model::StateSpace> states{};
  Features features{};
  std::unordered_map<model::Point, State, model::PointHash> numbers{};
  /// For features, by edge: the number of its move, unless it stands for no move.
  std::vector<std::optional<std::uint8_t>> moves{};
};

}  // namespace sojourn::simulate
