#include <fmt/format.h>

#include "core/gmp.hpp"
#include "core/text.hpp"
#include "model/formula/expression.hpp"

namespace sojourn::model {
namespace {

using Kind = Node::Kind;
using Operator = Node::Operator;

[[noreturn]] void fail_too_long(std::size_t position) {
  throw FormulaFault{
      position,
      fmt::format("a value is past the limit of {} digits", with_commas(limits::decimal_digits)),
      true};
}

[[noreturn]] void fail_zero_divisor(std::size_t position) {
  throw FormulaFault{position, "this divides by zero"};
}

void check_digits(const mpq_class& value, std::size_t position) {
  for (const mpz_class* part : {&value.get_num(), &value.get_den()}) {
    // GMP's count may be one too many.
    if (mpz_sizeinbase(part->get_mpz_t(), 10) > limits::decimal_digits &&
        mpz_class(abs(*part)).get_str().size() > limits::decimal_digits)
      fail_too_long(position);
  }
}

mpq_class floor_of(const mpq_class& value) {
  mpq_class result;
  mpz_fdiv_q(result.get_num_mpz_t(), value.get_num_mpz_t(), value.get_den_mpz_t());
  return result;
}

mpq_class power(mpq_class base, const mpq_class& exponent, std::size_t position) {
  if (exponent.get_den() != 1)
    throw FormulaFault{
        position, fmt::format("the power {} is not a whole number", abridge(exponent.get_str()))};
  if (exponent < 0 && base == 0) fail_zero_divisor(position);
  if (exponent < 0) base = 1 / base;
  mpz_class times = abs(exponent.get_num());
  const double bits = std::max(bit_length(base.get_num()), bit_length(base.get_den()));
  if (bits == 1 && times > 2) times = 2 - times % 2;  // the base is 0, 1 or -1
  if (times > 4 * limits::decimal_digits || (bits - 1) * times.get_d() > 4 * limits::decimal_digits)
    fail_too_long(position);
  for (mpz_ptr part : {base.get_num_mpz_t(), base.get_den_mpz_t()})
    mpz_pow_ui(part, part, times.get_ui());
  check_digits(base, position);
  return base;
}

void apply(mpq_class& left, const Node& operand, const mpq_class& right) {
  const Operator join = operand.joined_by;
  if ((join == Operator::over || join == Operator::modulo) && right == 0)
    fail_zero_divisor(operand.joined_at);
  switch (join) {
    case Operator::plus: left += right; break;
    case Operator::minus: left -= right; break;
    case Operator::times: left *= right; break;
    case Operator::over: left /= right; break;
    default: left -= right * floor_of(left / right);
  }
  check_digits(left, operand.joined_at);
}

mpq_class value_of(const Node& node, std::span<const std::int64_t> cell) {
  if (node.kind == Kind::number) return RationalAccess::get(node.number);
  if (node.kind == Kind::coordinate) return cell[node.index];
  if (node.kind == Kind::random) {
    return mpq_class(random_numerator(node.index, cell.size(),
                                      [&](std::size_t axis) { return cell[axis]; })) >>
           random_bits;
  }
  mpq_class value = value_of(node.operands.front(), cell);
  const auto rest = std::span(node.operands).subspan(1);
  const auto is_true = [&](const Node& operand) { return value_of(operand, cell) != 0; };
  switch (node.kind) {
    case Kind::all: return value != 0 && std::ranges::all_of(rest, is_true) ? 1 : 0;
    case Kind::any: return value != 0 || std::ranges::any_of(rest, is_true) ? 1 : 0;
    case Kind::negation: return value == 0 ? 1 : 0;
    case Kind::power: return power(value, value_of(rest[0], cell), rest[0].joined_at);
    case Kind::abs: return abs(value);
    case Kind::floor: return floor_of(value);
    case Kind::choice: return value_of(rest[value != 0 ? 0 : 1], cell);
    default: break;
  }
  for (const Node& operand : rest) {
    mpq_class next = value_of(operand, cell);
    if (node.kind == Kind::arithmetic) {
      apply(value, operand, next);
    } else if (node.kind == Kind::comparison) {
      if (!holds(operand.joined_by, cmp(value, next))) return 0;
      value = std::move(next);
    } else if ((next < value) == (node.kind == Kind::min)) {
      value = std::move(next);
    }
  }
  return node.kind == Kind::comparison ? mpq_class(1) : value;
}

}  // namespace

bool holds(Operator relation, int order) {
  switch (relation) {
    case Operator::less: return order < 0;
    case Operator::at_most: return order <= 0;
    case Operator::greater: return order > 0;
    case Operator::at_least: return order >= 0;
    case Operator::equal: return order == 0;
    default: return order != 0;
  }
}

Rational evaluate(const Node& node, std::span<const std::int64_t> cell) {
  return RationalAccess::make(value_of(node, cell));
}

}  // namespace sojourn::model
