#include "simulate/lattice/path_guide.hpp"

#include <string>
#include <unordered_map>

#include "simulate/weighted/smc.hpp"

namespace sojourn::simulate {
namespace {

using model::Point;
using Transitions = std::vector<std::uint16_t>;

/// In place of a state, for a move that closes a loop and for padding.
constexpr std::uint16_t closed = 0xFFFF;
constexpr std::size_t longest_memory = 24;
/// The chain has all but forgotten its start after so many steps.
constexpr std::size_t most_steps_ahead = 16;
/// No state's guess is a smaller share of the greatest. A walker in a dead end is of no use at the
/// horizon, but it is still alive, and the curve needs enough of those.
constexpr double least_value = 1.0 / 32;

/// The table for a period. It is for no more steps than are left.
std::size_t table_of(std::size_t period) {
  static_assert(Periods::dense >= most_steps_ahead);
  return static_cast<std::size_t>(std::bit_width(std::min(period, most_steps_ahead)));
}

/// The sum and the greatest of the coordinates' magnitudes.
std::array<std::int64_t, 2> norms(const Point& offset) {
  std::array<std::int64_t, 2> found{};
  for (const std::int64_t value : offset)
    found = {found[0] + std::abs(value), std::max(found[1], std::abs(value))};
  return found;
}

/// The chain that avoids loops of up to `memory` steps, by state and move. Empty if it has too many
/// states.
Transitions explore(const std::vector<Point>& deltas, std::size_t memory, std::size_t most_states) {
  std::array<std::int64_t, 2> longest{};
  for (const Point& delta : deltas)
    longest = {std::max(longest[0], norms(delta)[0]), std::max(longest[1], norms(delta)[1])};
  // A state is its moves, the latest first, back to the oldest cell that such a loop could still
  // hit.
  std::vector<std::string> states{""};
  std::unordered_map<std::string, std::size_t> numbers{{"", 0}};
  Transitions next;
  for (std::size_t state = 0; state < states.size(); ++state) {
    for (std::size_t move = 0; move < deltas.size(); ++move) {
      std::string path = static_cast<char>(move) + states[state];
      Point offset{};
      std::size_t kept = 0;
      bool closes = false;
      for (std::size_t age = 1; age <= path.size() && !closes; ++age) {
        offset = model::shifted(offset, deltas[static_cast<std::uint8_t>(path[age - 1])]);
        const std::array<std::int64_t, 2> away = norms(offset);
        const auto left = static_cast<std::int64_t>(memory - age);
        closes = away[0] == 0;
        if (away[0] <= left * longest[0] && away[1] <= left * longest[1]) kept = age;
      }
      path.resize(kept);
      if (!closes && numbers.try_emplace(path, states.size()).second) states.push_back(path);
      next.push_back(closes ? closed : static_cast<std::uint16_t>(numbers[path]));
    }
    if (states.size() > most_states) return {};
    next.resize((state + 1) * padded_moves(deltas.size()), closed);
  }
  return next;
}

}  // namespace

PathGuide::PathGuide(const model::Lattice& rules)
    : pitch_(padded_moves(rules.moves().size())), periods_(Periods::bin_of(rules.steps()) + 1) {
  // There is always room to remember the last move.
  const std::size_t most_states = std::max<std::size_t>(
      pitch_ + 1, std::clamp<std::uint64_t>(32 * rules.steps(), 4096, 32'768) / pitch_);
  for (std::size_t memory = 1; memory <= std::min(longest_memory, rules.steps()); ++memory) {
    Transitions next = explore(rules.deltas(), memory, most_states);
    if (next.empty()) break;
    next_ = std::move(next);
  }

  const std::size_t states = next_.size() / pitch_;
  std::vector<double> values(states, 1.0);
  for (std::size_t left = 0; left <= most_steps_ahead; ++left) {
    const auto after = [&](std::size_t i) { return next_[i] == closed ? 0 : values[next_[i]]; };
    std::vector<double> before(states);
    for (std::size_t state = 0; state < states; ++state) {
      for (std::size_t move = 0; move < rules.moves().size(); ++move)
        before[state] += rules.moves()[move].chance.to_double() * after(state * pitch_ + move);
    }
    if (left == 0 || std::has_single_bit(left)) tabulate(values);
    values = std::move(before);
  }
}

void PathGuide::tabulate(std::vector<double> values) {
  const double top = *std::ranges::max_element(values);
  for (double& value : values) {
    value = value > least_value * top ? value / top : least_value;
    // Within 0.09 of the logarithm, and exactly the same on any system.
    const ExtFloat parts(value);
    log2_values_.push_back(static_cast<double>(parts.exponent()) + 2 * parts.mantissa());
  }
  for (const std::uint16_t state : next_)
    ratios_.push_back(state == closed ? 0 : static_cast<float>(values[state]));
}

GuideFactor PathGuide::factor() const {
  const std::size_t states = next_.size() / pitch_;
  GuideFactor tables{.bits = ratio_bits(ratios_),
                     .log2_value = [this, states](std::uint32_t state, std::size_t period) {
                       return log2_values_[table_of(period) * states + state];
                     }};
  for (std::size_t state = 0; state < states; ++state)
    tables.rows.push_back(static_cast<std::uint32_t>(state * pitch_));
  for (std::size_t period = 0; period < periods_; ++period)
    tables.ratios.push_back(&ratios_[table_of(period) * next_.size()]);
  return tables;
}

}  // namespace sojourn::simulate
