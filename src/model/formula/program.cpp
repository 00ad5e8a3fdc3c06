#include "model/formula/program.hpp"

#include <map>
#include <tuple>

#include "core/gmp.hpp"

namespace sojourn::model {
namespace {

using Code = Instruction::Code;
using Kind = Node::Kind;
using Operator = Node::Operator;

/// An instruction's number, which stands for its result.
using Whole = std::uint32_t;

struct Fraction {
  Whole top;
  Whole bottom;
};

/// Writes instructions, each only once. A fault in a part that is needed always reaches the
/// numerator as NaN, and `select` drops one in a part that is not.
class Compiler {
 public:
  explicit Compiler(std::vector<Instruction>& out) : out_(out) {}

  Fraction compile(const Node& node) {
    switch (node.kind) {
      case Kind::number: {
        const mpq_class& value = RationalAccess::get(node.number);
        return {constant(value.get_num()), constant(value.get_den())};
      }
      case Kind::coordinate: return {emit({.code = Code::coordinate, .index = node.index}), one_};
      case Kind::random:
        return {emit({.code = Code::random, .index = node.index}),
                constant(mpz_class(1) << random_bits)};
      default: return finish(node, compile(node.operands.front()));
    }
  }

 private:
  Fraction finish(const Node& node, Fraction value) {
    const auto rest = std::span(node.operands).subspan(1);
    switch (node.kind) {
      case Kind::negation: return {select(value.top, zero_, one_), one_};
      case Kind::abs: return {magnitude(value.top), value.bottom};
      case Kind::floor: return {floor(value), one_};
      case Kind::power: return power(value, compile(rest[0]));
      case Kind::choice: {
        const Fraction chosen = compile(rest[0]);
        return choose(value.top, chosen, compile(rest[1]));
      }
      default: break;
    }
    Whole all_hold = one_;
    for (const Node& operand : rest) {
      const Fraction next = compile(operand);
      switch (node.kind) {
        case Kind::arithmetic: value = arithmetic(value, operand.joined_by, next); break;
        case Kind::all: value = {select(value.top, truth(next.top), zero_), one_}; break;
        case Kind::any: value = {select(value.top, one_, truth(next.top)), one_}; break;
        case Kind::min: value = choose(less(next, value), next, value); break;
        case Kind::max: value = choose(less(value, next), next, value); break;
        default:
          all_hold = select(all_hold, compare(value, operand.joined_by, next), zero_);
          value = next;
      }
    }
    return node.kind == Kind::comparison ? Fraction{all_hold, one_} : value;
  }

  Whole emit(const Instruction& instruction) {
    const auto [place, is_new] =
        emitted_.try_emplace({instruction.code, instruction.operands, instruction.index},
                             static_cast<Whole>(out_.size()));
    if (is_new) out_.push_back(instruction);
    return place->second;
  }
  Whole emit(Code code, Whole a, Whole b = 0, Whole c = 0) { return emit({code, {a, b, c}}); }

  Whole constant(const mpz_class& value) {
    constexpr double most_bits = 1000;
    if (bit_length(value) > most_bits) return emit(Code::sign, zero_);  // NaN
    const auto [place, is_new] = by_value_.try_emplace(value, static_cast<Whole>(out_.size()));
    if (is_new) {
      out_.push_back({.constant = value.get_d()});
      values_[place->second] = value;
    }
    return place->second;
  }

  /// Null unless it is a constant.
  [[nodiscard]] const mpz_class* known(Whole whole) const {
    const auto found = values_.find(whole);
    return found == values_.end() ? nullptr : &found->second;
  }

  Whole multiply(Whole a, Whole b) {
    if (a == one_ || b == one_) return a == one_ ? b : a;
    if (known(a) != nullptr && known(b) != nullptr) return constant(*known(a) * *known(b));
    return emit(Code::multiply, a, b);
  }
  Whole subtract(Whole a, Whole b) { return emit(Code::subtract, a, b); }
  Whole sign(Whole a) {
    return known(a) != nullptr && a != zero_ ? constant(sgn(*known(a))) : emit(Code::sign, a);
  }
  Whole select(Whole condition, Whole a, Whole b) {
    if (known(condition) != nullptr) return condition != zero_ ? a : b;
    return emit(Code::select, condition, a, b);
  }
  Whole truth(Whole a) {
    const bool is_truth = out_[a].code == Code::less || out_[a].code == Code::equal;
    return is_truth ? a : select(a, one_, zero_);
  }
  Whole magnitude(Whole a) {
    const Whole negative = emit(Code::less, a, zero_);
    return select(negative, subtract(zero_, a), a);
  }
  Whole floor(Fraction a) {
    return a.bottom == one_ ? a.top : emit(Code::quotient, a.top, a.bottom);
  }

  /// The factors that bring two fractions over one denominator.
  std::array<Whole, 2> scales(Fraction a, Fraction b) {
    if (a.bottom == b.bottom) return {one_, one_};
    if (known(a.bottom) == nullptr || known(b.bottom) == nullptr) return {b.bottom, a.bottom};
    const mpz_class shared = gcd(*known(a.bottom), *known(b.bottom));
    return {constant(*known(b.bottom) / shared), constant(*known(a.bottom) / shared)};
  }

  /// The two numerators, and the denominator.
  std::array<Whole, 3> aligned(Fraction a, Fraction b) {
    const auto [for_a, for_b] = scales(a, b);
    return {multiply(a.top, for_a), multiply(b.top, for_b), multiply(a.bottom, for_a)};
  }

  Fraction choose(Whole condition, Fraction a, Fraction b) {
    if (a.bottom != b.bottom && (known(a.bottom) == nullptr || known(b.bottom) == nullptr))
      return {select(condition, a.top, b.top), select(condition, a.bottom, b.bottom)};
    const auto [one, other, bottom] = aligned(a, b);
    return {select(condition, one, other), bottom};
  }

  Fraction arithmetic(Fraction a, Operator by, Fraction b) {
    if (by == Operator::over) b = inverse(b);
    if (by == Operator::over || by == Operator::times)
      return {multiply(a.top, b.top), multiply(a.bottom, b.bottom)};
    const auto [left, right, bottom] = aligned(a, b);
    if (by == Operator::plus) return {emit(Code::add, left, right), bottom};
    if (by == Operator::minus) return {subtract(left, right), bottom};
    return {subtract(left, multiply(right, emit(Code::quotient, left, right))), bottom};
  }

  Fraction inverse(Fraction a) {
    const Whole turn = sign(a.top);
    return {multiply(a.bottom, turn), multiply(a.top, turn)};
  }

  Whole less(Fraction a, Fraction b) {
    const auto [left, right, bottom] = aligned(a, b);
    return emit(Code::less, left, right);
  }

  Whole compare(Fraction a, Operator relation, Fraction b) {
    if (relation == Operator::less) return less(a, b);
    if (relation == Operator::greater) return less(b, a);
    if (relation == Operator::at_most) return select(less(b, a), zero_, one_);
    if (relation == Operator::at_least) return select(less(a, b), zero_, one_);
    const auto [left, right, bottom] = aligned(a, b);
    const Whole same = emit(Code::equal, left, right);
    return relation == Operator::equal ? same : select(same, zero_, one_);
  }

  Fraction power(Fraction base, Fraction exponent) {
    const mpz_class* fixed = exponent.bottom == one_ ? known(exponent.top) : nullptr;
    if (fixed != nullptr && *fixed >= 1 && *fixed <= 8) {
      Fraction result = base;
      for (auto left = fixed->get_si(); left > 1; --left)
        result = arithmetic(result, Operator::times, base);
      return result;
    }
    const Whole whole = floor(exponent);
    const Whole is_whole = compare({whole, one_}, Operator::equal, exponent);
    const Whole times = multiply(magnitude(whole), sign(is_whole));
    const Whole negative = emit(Code::less, whole, zero_);
    base = choose(negative, inverse(base), base);
    return {emit(Code::power, base.top, times), emit(Code::power, base.bottom, times)};
  }

  std::vector<Instruction>& out_;
  std::map<std::tuple<Code, std::array<Whole, 3>, std::uint64_t>, Whole> emitted_;
  std::map<mpz_class, Whole> by_value_;
  std::map<Whole, mpz_class> values_;
  Whole zero_ = constant(0);
  Whole one_ = constant(1);
};

}  // namespace

Program::Program(const Node& root, std::size_t axis_count) : axes(axis_count) {
  const Fraction result = Compiler(instructions).compile(root);
  numerator = result.top;
  denominator = result.bottom;
}

Program::Result Program::run(const Point& cell) const {
  std::array<double, 64> few;
  std::vector<double> many(instructions.size() > few.size() ? instructions.size() : 0);
  double* const results = many.empty() ? few.data() : many.data();
  double* next = results;
  for (const Instruction& one : instructions) {
    if (one.code == Code::constant) {
      *next++ = one.constant;
    } else if (one.code == Code::coordinate) {
      *next++ = static_cast<double>(cell[one.index]);
    } else if (one.code == Code::random) {
      *next++ = static_cast<double>(
          random_numerator(one.index, axes, [&](std::size_t axis) { return cell[axis]; }));
    } else {
      *next++ = with_code(one.code, [&]<Code code>() {
        return operate<code>(results[one.operands[0]], results[one.operands[1]],
                             results[one.operands[2]]);
      });
    }
  }
  return {results[numerator], results[denominator]};
}

}  // namespace sojourn::model
