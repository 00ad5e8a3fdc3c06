#include "model/formula/enclosure.hpp"

#include <cmath>

#include "core/gmp.hpp"

namespace sojourn::model {
namespace {

using Kind = Node::Kind;
using Operator = Node::Operator;

constexpr Ball unknown{0, 0, NAN};
/// More than an operation on pairs of doubles can lose, as a share of its operands' size.
constexpr double rounding = 0x1p-100;
/// Covers the rounding of the radii themselves.
constexpr double margin = 1 + 0x1p-40;

bool is_exact(Ball a) { return a.low == 0 && a.radius == 0; }
Ball truth(bool holds) { return {holds ? 1.0 : 0.0}; }
Ball negated(Ball a) { return {-a.high, -a.low, a.radius}; }

/// Knuth's sum, which loses nothing. Far from 1, a product's low part would underflow.
inline Ball sum_of(double a, double b, double radius) {
  const double sum = a + b;
  const double size = std::abs(sum);
  if (!(size < 0x1p400) || (size < 0x1p-400 && (size > 0 || radius != 0))) return unknown;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b), radius * margin};
}

inline Ball plus(Ball a, Ball b) {
  if (is_exact(a) && is_exact(b)) return sum_of(a.high, b.high, 0);
  const Ball highs = sum_of(a.high, b.high, 0);
  return sum_of(
      highs.high, highs.low + (a.low + b.low),
      highs.radius + a.radius + b.radius + rounding * (std::abs(a.high) + std::abs(b.high)));
}

inline Ball times(Ball a, Ball b) {
  const double product = a.high * b.high;
  const double lost = std::fma(a.high, b.high, -product);
  if (is_exact(a) && is_exact(b)) return sum_of(product, lost, 0);
  return sum_of(product, lost + (a.high * b.low + a.low * b.high),
                a.radius * (std::abs(b.high) + b.radius) + b.radius * std::abs(a.high) +
                    rounding * std::abs(product));
}

/// -1, 0 or 1, if the ball shows it.
std::optional<int> sign(Ball a) {
  if (a.high == 0 && a.radius == 0) return 0;
  if (!(std::abs(a.high) > 2 * a.radius)) return std::nullopt;
  return a.high < 0 ? -1 : 1;
}

Ball over(Ball a, Ball b) {
  if (sign(b).value_or(0) == 0) return unknown;
  const double first = a.high / b.high;
  const double rest = std::fma(-first, b.high, a.high) + (a.low - first * b.low);
  if (is_exact(a) && is_exact(b) && rest == 0) return sum_of(first, 0, 0);
  return sum_of(
      first, rest / b.high,
      2 * (a.radius + std::abs(first) * b.radius) / std::abs(b.high) + rounding * std::abs(first));
}

Ball floor_of(Ball a) {
  const Ball whole{std::floor(a.high)};
  const Ball part = plus(a, negated(whole));
  return sign(part).value_or(-1) >= 0 && sign(plus(part, {-1})) == -1 ? whole : unknown;
}

Ball power(Ball base, Ball exponent) {
  const double count = std::abs(exponent.high);
  if (!is_exact(exponent) || count != std::floor(count) || count > 1000 || std::isnan(base.radius))
    return unknown;
  if (exponent.high == 2) return times(base, base);
  if (exponent.high < 0) base = over({1}, base);
  Ball result{1};
  for (auto rest = static_cast<unsigned>(count); rest > 0; rest /= 2) {
    if (rest % 2 == 1) result = times(result, base);
    if (rest > 1) base = times(base, base);
  }
  return result;
}

Ball arithmetic(Ball a, Operator by, Ball b) {
  switch (by) {
    case Operator::plus: return plus(a, b);
    case Operator::minus: return plus(a, negated(b));
    case Operator::times: return times(a, b);
    case Operator::over: return over(a, b);
    default: return plus(a, negated(times(b, floor_of(over(a, b)))));
  }
}

}  // namespace

std::optional<double> Ball::rounded() const {
  // to_ext_float() cuts a fraction to 63 bits before it rounds, which matters close to a tie.
  const double reach = radius + 0x1p-61 * std::abs(high);
  const bool is_decided = high + (low + reach) == high && high + (low - reach) == high;
  return is_decided ? std::optional(high) : std::nullopt;
}

Ball Ball::complement() const { return plus({1}, negated(*this)); }

Enclosure::Enclosure(const Node& node)
    : kind_(node.kind), joined_by_(node.joined_by), index_(node.index) {
  for (const Node& operand : node.operands) operands_.emplace_back(operand);
  if (node.kind != Kind::number) return;
  const mpq_class& value = RationalAccess::get(node.number);
  if (std::abs(bit_length(value.get_num()) - bit_length(value.get_den())) > 390) {
    number_ = unknown;
    return;
  }
  const mpq_class rest = value - value.get_d();
  number_ = sum_of(value.get_d(), rest.get_d(), rest == 0 ? 0 : rounding * std::abs(value.get_d()));
}

Ball Enclosure::at(std::span<const std::int64_t> cell) const {
  if (kind_ == Kind::number) return number_;
  if (kind_ == Kind::coordinate) return {static_cast<double>(cell[index_])};
  if (kind_ == Kind::random) {
    const std::uint64_t bits =
        random_numerator(index_, cell.size(), [&](std::size_t axis) { return cell[axis]; });
    return {std::ldexp(static_cast<double>(bits), -static_cast<int>(random_bits))};
  }
  const Ball first = operands_.front().at(cell);
  if (kind_ == Kind::floor) return floor_of(first);
  if (kind_ == Kind::power) return power(first, operands_[1].at(cell));
  if (kind_ == Kind::abs) return first.high < 0 ? negated(first) : first;
  if (kind_ != Kind::negation && kind_ != Kind::choice && kind_ != Kind::all && kind_ != Kind::any)
    return combined(first, cell);

  std::optional<int> side = sign(first);
  if (!side) return unknown;
  if (kind_ == Kind::negation) return truth(*side == 0);
  if (kind_ == Kind::choice) return operands_[*side != 0 ? 1 : 2].at(cell);
  for (std::size_t i = 1; side && i < operands_.size() && (*side != 0) == (kind_ == Kind::all); ++i)
    side = sign(operands_[i].at(cell));
  return side ? truth(*side != 0) : unknown;
}

Ball Enclosure::combined(Ball first, std::span<const std::int64_t> cell) const {
  for (const Enclosure& operand : std::span(operands_).subspan(1)) {
    const Ball next = operand.kind_ == Kind::number ? operand.number_ : operand.at(cell);
    if (kind_ == Kind::arithmetic) {
      first = arithmetic(first, operand.joined_by_, next);
      continue;
    }
    const std::optional<int> order = sign(plus(first, negated(next)));
    if (!order) return unknown;
    if (kind_ == Kind::comparison && !holds(operand.joined_by_, *order)) return truth(false);
    if (kind_ == Kind::comparison || (*order > 0) == (kind_ == Kind::min)) first = next;
  }
  return kind_ == Kind::comparison ? truth(true) : first;
}

}  // namespace sojourn::model
