#include "simulate/leap/sizes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sojourn::simulate {
namespace {

/// What one step adds to a quantity that must not grow too far. Only sums, products and roots are
/// used, so every machine gets the same bits.
struct Advance {
  /// At least the mean, and not negative.
  double drift = 0;
  double mean_square = 0;
  std::int64_t greatest = 0;

  /// In a leap of this length it stays below this, but for a chance of exp(-exponent).
  [[nodiscard]] std::int64_t bound(double length, double exponent) const {
    if (greatest == 0) return 0;
    const double third = static_cast<double>(greatest) * exponent / 3;
    const double deviation = third + std::sqrt(third * third + 2 * exponent * mean_square * length);
    return static_cast<std::int64_t>(
        std::min(0x1p62, (drift * length + deviation) * (1 + 1e-9) + 1));
  }
};

/// Against the normal.
Advance advance_towards(const model::Point& normal, const model::Lattice& rules) {
  Advance advance;
  for (const model::WeightedMove& move : rules.moves()) {
    const std::int64_t gain = -model::dot(normal, move.delta);
    const double share = move.chance.to_double() * static_cast<double>(gain);
    advance.drift += share + 1e-12 * std::abs(share);  // for rounding
    advance.mean_square += share * static_cast<double>(gain);
    advance.greatest = std::max(advance.greatest, gain);
  }
  advance.drift = std::max(0.0, advance.drift);
  return advance;
}

model::Point unit(std::size_t axis, std::int64_t sign) {
  model::Point point{};
  point[axis] = sign;
  return point;
}

/// A side that wraps is none, unless a map or a half-space begins anew there.
std::vector<model::Plane> faces_of(const model::Lattice& rules) {
  const model::Board& board = rules.board();
  std::vector<model::Plane> faces = board.planes();
  for (std::size_t axis = 0; axis < board.axes(); ++axis) {
    const auto leans = [&](const model::Plane& plane) { return plane.normal[axis] != 0; };
    if (board.wraps(axis) && !board.terrain().has_map() &&
        std::ranges::none_of(board.planes(), leans))
      continue;
    const model::Range range = board.bounds()[axis];
    if (range.low != -model::unbounded) faces.push_back({unit(axis, 1), range.low, ""});
    if (range.high != model::unbounded) faces.push_back({unit(axis, -1), -range.high, ""});
  }
  std::erase_if(faces, [&](const model::Plane& face) {
    return advance_towards(face.normal, rules).greatest == 0;
  });
  return faces;
}

/// The first move that has the same chance.
std::size_t first_like(const model::Lattice& rules, std::size_t move) {
  const auto& moves = rules.moves();
  return static_cast<std::size_t>(
      std::ranges::find(moves, moves[move].probability, &model::WeightedMove::probability) -
      moves.begin());
}

/// A table has some 25 entries for each standard deviation, so this keeps them all within 10 MB.
double longest_leap(const model::Lattice& rules) {
  double roots = 0;
  for (std::size_t move = 0; move < rules.moves().size(); ++move)
    roots +=
        first_like(rules, move) == move ? std::sqrt(rules.moves()[move].chance.to_double()) : 0;
  return std::min(static_cast<double>(rules.steps()), 1536 * 1536 / (roots * roots));
}

}  // namespace

LeapSizes::LeapSizes(const model::Lattice& rules, const Execution& execution, double caution)
    : rules_(rules),
      axes_(rules.axes()),
      obstacles_(rules.board(), execution),
      faces_(faces_of(rules)) {
  // For each part of the room, the ways in which it can be used up.
  std::vector<std::vector<Advance>> advances{{{1, 1, 1}}, {}};
  for (std::size_t side = 0; side < 2 * axes_; ++side)
    advances[1].push_back(advance_towards(unit(side / 2, side % 2 == 0 ? 1 : -1), rules));
  for (const model::Plane& face : faces_) advances.push_back({advance_towards(face.normal, rules)});
  for (const std::vector<Advance>& ways : advances)
    strides_.push_back(
        std::max<std::int64_t>(1, std::ranges::max(ways, {}, &Advance::greatest).greatest));

  const std::uint64_t ways = 1 + 2 * axes_ + faces_.size();
  const double longest = longest_leap(rules);
  // A shorter leap than the first would cost more than its steps.
  for (std::uint64_t length = std::max<std::uint64_t>(32, std::bit_ceil(3 * rules.moves().size()));
       static_cast<double>(length) <= longest;
       length = std::has_single_bit(length) ? length / 2 * 3 : length / 3 * 4) {
    constexpr double above_ln_2 = 0.6932;
    const double exponent = caution * above_ln_2 *
                            static_cast<double>(52 + std::bit_width(ways * rules.steps() / length));
    Size& size = *sizes_.emplace_back(std::make_unique<Size>());
    size.length = length;
    for (const std::vector<Advance>& part : advances) {
      std::int64_t& needed = size.needed.emplace_back(0);
      for (const Advance& way : part)
        needed = std::max(needed, way.bound(static_cast<double>(length), exponent));
    }
  }
}

std::uint64_t LeapSizes::safe_steps(const Room& room) const {
  std::int64_t steps = room[0];
  for (std::size_t i = 1; i < room.size(); ++i)
    steps = std::min(steps, strides_[i] == 1 ? room[i] : room[i] / strides_[i]);
  return static_cast<std::uint64_t>(std::max<std::int64_t>(0, steps));
}

const std::vector<const Discrete*>& LeapSizes::counts(std::size_t size) const {
  const Size& one = *sizes_[size - 1];
  std::call_once(one.built, [&] {
    one.by_move.resize(rules_.moves().size());
    for (std::size_t move = 0; move < one.by_move.size(); ++move) {
      const std::size_t like = first_like(rules_, move);
      one.by_move[move] = like < move ? one.by_move[like]
                                      : &one.tables.emplace_back(Discrete::poisson(
                                            one.length, rules_.moves()[move].probability));
    }
  });
  return one.by_move;
}

}  // namespace sojourn::simulate
