#include "simulate/learned/features.hpp"

#include <cmath>

namespace sojourn::simulate {
namespace {

using model::Node;
using model::Point;
using Slope = std::array<Rational, limits::axes>;

Point unit(std::size_t axis) {
  Point form{};
  form[axis] = 1;
  return form;
}

/// The coefficients of a part of a formula, if it is linear in the coordinates.
std::optional<Slope> slope_of(const Node& node) {
  Slope slope{};
  if (node.kind == Node::Kind::coordinate) slope[node.index] = 1;
  if (node.kind == Node::Kind::number || node.kind == Node::Kind::coordinate) return slope;
  if (node.kind != Node::Kind::arithmetic) return std::nullopt;
  const Node& first = node.operands.front();
  for (const Node& operand : node.operands) {
    const std::optional<Slope> next = slope_of(operand);
    if (!next) return std::nullopt;
    using enum Node::Operator;
    const bool by_number = operand.kind == Node::Kind::number && operand.number != Rational();
    const bool after_number = first.kind == Node::Kind::number && &operand == &first + 1;
    for (std::size_t axis = 0; axis < slope.size(); ++axis) {
      Rational& coefficient = slope[axis];
      if (operand.joined_by == none || operand.joined_by == plus) {
        coefficient = coefficient + (*next)[axis];
      } else if (operand.joined_by == minus) {
        coefficient = coefficient - (*next)[axis];
      } else if (operand.joined_by != modulo && by_number) {
        coefficient = operand.joined_by == times ? coefficient * operand.number
                                                 : coefficient / operand.number;
      } else if (operand.joined_by == times && after_number) {
        coefficient = first.number * (*next)[axis];
      } else {
        return std::nullopt;
      }
    }
  }
  return slope;
}

/// Keeps forms that are independent of those before.
class Basis {
 public:
  void add(const Point& form) {
    Slope rest;
    std::ranges::copy(form, rest.begin());
    for (const Slope& row : echelon_) {
      const Rational factor = rest[leading(row)] / row[leading(row)];
      for (std::size_t axis = 0; axis < rest.size(); ++axis)
        rest[axis] = rest[axis] - factor * row[axis];
    }
    if (leading(rest) == rest.size()) return;
    echelon_.push_back(rest);
    features.push_back({form});
  }

  void add(const Slope& slope) {
    if (leading(slope) == slope.size()) return;
    constexpr std::int64_t most_scale = 100;
    for (std::int64_t scale = 1; scale <= most_scale; ++scale) {
      Point form{};
      bool whole = true;
      for (std::size_t axis = 0; whole && axis < form.size(); ++axis) {
        const auto value = to_signed(slope[axis] * Rational(scale) / slope[leading(slope)]);
        whole = value && std::abs(form[axis] = *value) <= limits::normal_component;
      }
      if (whole) return add(form);
    }
    for (std::size_t axis = 0; axis < slope.size(); ++axis) {
      if (slope[axis] != Rational()) add(unit(axis));
    }
  }

  /// False if it has a random field, which depends on the whole cell.
  bool add(const Node& node) {
    if (const auto slope = slope_of(node)) {
      add(*slope);
      return true;
    }
    if (const std::size_t used = add_remainder(node); used > 0)
      return std::all_of(node.operands.begin() + static_cast<std::ptrdiff_t>(used),
                         node.operands.end(), [&](const Node& one) { return add(one); });
    // x0 < x1 depends on their difference alone.
    if (node.kind == Node::Kind::comparison && node.operands.size() == 2) {
      Node difference{.kind = Node::Kind::arithmetic, .operands = node.operands};
      difference.operands.back().joined_by = Node::Operator::minus;
      return add(difference);
    }
    return node.kind != Node::Kind::random &&
           std::ranges::all_of(node.operands, [&](const Node& one) { return add(one); });
  }

  template <typename Test>
  [[nodiscard]] bool any(Test test) const {
    return std::ranges::any_of(features, test);
  }
  [[nodiscard]] bool uses(std::size_t axis) const {
    return any([&](const Feature& one) { return one.form[axis] != 0; });
  }
  /// How many have no period.
  [[nodiscard]] std::size_t rank() const { return echelon_.size(); }

  std::vector<Feature> features;

 private:
  /// For a node that begins with a form modulo a whole number: how many operands that takes.
  std::size_t add_remainder(const Node& node) {
    const auto divisor = std::ranges::find(node.operands, Node::Operator::modulo, &Node::joined_by);
    if (divisor == node.operands.end() || divisor->kind != Node::Kind::number) return 0;
    const auto slope =
        slope_of({.kind = Node::Kind::arithmetic, .operands = {node.operands.begin(), divisor}});
    Feature feature{.period = to_signed(divisor->number).value_or(0)};
    if (!slope || feature.period <= 0 || feature.period > limits::coordinate) return 0;
    for (std::size_t axis = 0; axis < slope->size(); ++axis) {
      const auto coefficient = to_signed((*slope)[axis]);
      if (!coefficient || std::abs(*coefficient) > limits::normal_component) return 0;
      feature.form[axis] = *coefficient;
    }
    if (std::ranges::count(features, feature) == 0) features.push_back(feature);
    return static_cast<std::size_t>(divisor - node.operands.begin()) + 1;
  }

  static std::size_t leading(const Slope& row) {
    return static_cast<std::size_t>(
        std::ranges::find_if(row, [](const Rational& x) { return x != Rational(); }) - row.begin());
  }

  std::vector<Slope> echelon_;
};

bool add_formulas(const model::Lattice& rules, Basis& basis) {
  bool linear = true;
  const auto add = [&](const std::optional<model::CellRule>& rule) {
    linear = linear && (!rule || basis.add(rule->expression().root()));
  };
  const model::Terrain& terrain = rules.board().terrain();
  for (const model::WeightedMove& move : rules.moves()) std::ranges::for_each(move.weights, add);
  std::ranges::for_each(terrain.wall_regions(), add);
  for (const model::CellType type : terrain.formula_traps()) {
    add(terrain.named(type)->where);
    add(terrain.named(type)->kill_rule);
  }
  add(rules.kill_rule());
  return linear;
}

/// Whether it matters to the features where on this axis a walker is.
bool sides_matter(const model::Lattice& rules, const model::Question& question, const Basis& basis,
                  std::size_t axis, bool all_sides) {
  const model::Board& board = rules.board();
  const model::Range bounds = board.bounds()[axis];
  const model::Range reach =
      rules.reach(std::min(question.steps(), limits::steps))[axis].grown(rules.stride()[axis]);
  // A blocked move is lost on all axes.
  const bool couples =
      rules.redraws() || std::ranges::any_of(rules.deltas(), [&](const Point& delta) {
        return delta[axis] != 0 &&
               basis.any([&](const Feature& one) { return model::dot(one.form, delta) != 0; });
      });
  Point jump{};
  if (board.wraps(axis)) jump[axis] = bounds.size();
  const auto matters = [&](Side side, std::uint32_t edge) {
    const auto sees_wrapping = [&](const Feature& one) { return one.at(jump) != 0; };
    if (side == Side::wrap) return basis.any(sees_wrapping);
    if (basis.uses(axis)) return true;
    if (side != Side::absorb) return side == Side::block && couples;
    const bool is_narrow = bounds.size() <= 2 * rules.stride()[axis].size();
    return all_sides || is_narrow || question.includes(rules.exits().of_edge(edge));
  };
  const auto low = static_cast<std::uint32_t>(2 * axis);
  return (reach.low < bounds.low && matters(board.low_side(axis), low)) ||
         (reach.high > bounds.high && matters(board.high_side(axis), low + 1));
}

/// Chernoff's bound on the chance of coming within a move of a side of this axis, while no move is
/// blocked.
ExtFloat chance_of_crossing(const model::Lattice& rules, std::uint64_t steps, std::size_t axis) {
  const model::Range bounds = rules.board().bounds()[axis];
  const model::Range start = rules.start().box()[axis];
  double worst = -1e6;
  for (const double sign : {-1, 1}) {
    const auto distance =
        static_cast<double>((sign < 0 ? start.low - bounds.low : bounds.high - start.high) -
                            rules.stride()[axis].magnitude());
    double best = 0;
    for (int power = -60; power < 8; ++power) {
      const double tilt = std::exp2(power / 2.0);
      double growth = 0;
      for (const model::WeightedMove& move : rules.moves())
        growth += std::max(move.chance.to_double(), 1e-300) *
                  std::exp(sign * tilt * static_cast<double>(move.delta[axis]));
      best = std::min(
          best, static_cast<double>(steps) * std::log(std::max(growth, 1.0)) - tilt * distance);
    }
    worst = std::max(worst, best);
  }
  return ExtFloat(1, static_cast<std::int64_t>(worst / std::log(2)) + 1);
}

void find_far_axes(const model::Lattice& rules, const model::Question& question,
                   Features& features) {
  const model::Board& board = rules.board();
  if (rules.weights_vary() || !board.terrain().wall_regions().empty() || !question.has_horizon())
    return;
  const bool one_axis_at_a_time =
      !rules.redraws() && std::ranges::all_of(rules.deltas(), [](const Point& delta) {
        return std::ranges::count(delta, 0) + 1 >= std::ssize(delta);
      });
  Features found;
  for (std::uint32_t axis = 0; axis < rules.axes(); ++axis) {
    const ExtFloat chance = chance_of_crossing(rules, question.steps(), axis);
    const bool is_asked = (board.low_side(axis) == Side::absorb &&
                           question.includes(rules.exits().of_edge(2 * axis))) ||
                          (board.high_side(axis) == Side::absorb &&
                           question.includes(rules.exits().of_edge(2 * axis + 1)));
    if (chance < ExtFloat(1e-30) && !is_asked) {
      found.far_axes.push_back(axis);
      found.neglected += chance;
    } else if (!one_axis_at_a_time &&
               (board.low_side(axis) == Side::block || board.high_side(axis) == Side::block)) {
      return;  // moves that it blocks are lost on other axes too
    }
  }
  features = found;
}

}  // namespace

std::optional<Features> find_features(const model::Lattice& rules, const model::Question& question,
                                      bool all_sides) {
  const model::Terrain& terrain = rules.board().terrain();
  Basis basis;
  if (terrain.has_map() || !terrain.marks().empty() || !add_formulas(rules, basis))
    return std::nullopt;
  for (const model::Plane& plane : rules.board().planes()) basis.add(plane.normal);
  Features features;
  if (!all_sides) find_far_axes(rules, question, features);
  // One axis can make another's sides matter.
  for (std::size_t round = 0; round < rules.axes(); ++round) {
    for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
      if (std::ranges::count(features.far_axes, axis) == 0 &&
          sides_matter(rules, question, basis, axis, all_sides))
        basis.add(unit(axis));
    }
  }
  if (basis.rank() == rules.axes() || basis.features.size() > limits::axes) return std::nullopt;
  features.list = basis.features;
  for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
    if (!basis.uses(axis)) features.idle_axes.push_back(axis);
  }
  return features;
}

}  // namespace sojourn::simulate
