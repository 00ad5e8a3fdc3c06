// A formula as straight-line code on whole numbers that doubles hold: the fast way to its value.
//
// The code finds a numerator and a positive denominator. A number below 2^53 is exact. A larger one
// is rounded, and an operation whose result could then be far off, or wrongly decided, gives NaN.
// So does a division by zero. After NaN or infinity, the caller asks an Enclosure.
#pragma once

#include <cmath>
#include <limits>

#include "model/formula/expression.hpp"

namespace sojourn::model {

/// Below this, whole numbers in doubles are exact.
inline constexpr double exact_below = 0x1p53;

struct Instruction {
  enum class Code : std::uint8_t {
    constant,
    coordinate,
    random,
    add,
    subtract,
    multiply,
    /// floor(a / b)
    quotient,
    /// a^b for b >= 0
    power,
    /// 1 or -1
    sign,
    less,
    equal,
    /// b if a is not 0, and c otherwise
    select,
  };

  Code code = Code::constant;
  /// The earlier instructions whose results are a, b and c.
  std::array<std::uint32_t, 3> operands{};
  double constant = 0;
  /// As Node::index.
  std::uint64_t index = 0;
};

/// One operation on a, b and c. It has no branch but for `power`, so that loops over it vectorise.
template <Instruction::Code code>
[[gnu::always_inline]] inline double operate(double a, double b, double c) {
  using Code = Instruction::Code;
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  const double size = std::abs(a) + std::abs(b);
  if constexpr (code == Code::add || code == Code::subtract) {
    const double term = code == Code::add ? b : -b;
    return (a * term < 0 ? size : 0) < exact_below ? a + term : unknown;
  } else if constexpr (code == Code::multiply) {
    return a * b;
  } else if constexpr (code == Code::quotient) {
    return (b != 0 ? size : exact_below) < exact_below / 2 ? std::floor(a / b) : unknown;
  } else if constexpr (code == Code::power) {
    if (!(b >= 0 && b < exact_below)) return unknown;
    double result = 1 + 0 * a;
    for (auto rest = static_cast<std::uint64_t>(b); rest > 0; rest /= 2, a *= a)
      result *= rest % 2 == 1 ? a : 1;
    return result;
  } else if constexpr (code == Code::sign) {
    return a > 0 ? 1 : a < 0 ? -1 : unknown;
  } else if constexpr (code == Code::select) {
    return (a != 0 ? b : c) + 0 * a;
  } else {
    const double answer = (code == Code::less ? a < b : a == b) ? 1 : 0;
    const double margin = size < exact_below ? -1 : size * 0x1p-30;
    return std::abs(a - b) > margin ? answer : unknown;
  }
}

/// Calls visit.template operator()<code>() for a code that operate() takes.
template <typename Visit>
[[gnu::always_inline]] inline auto with_code(Instruction::Code code, Visit visit) {
  using Code = Instruction::Code;
  switch (code) {
    case Code::add: return visit.template operator()<Code::add>();
    case Code::subtract: return visit.template operator()<Code::subtract>();
    case Code::multiply: return visit.template operator()<Code::multiply>();
    case Code::quotient: return visit.template operator()<Code::quotient>();
    case Code::power: return visit.template operator()<Code::power>();
    case Code::sign: return visit.template operator()<Code::sign>();
    case Code::less: return visit.template operator()<Code::less>();
    case Code::equal: return visit.template operator()<Code::equal>();
    default: return visit.template operator()<Code::select>();
  }
}

struct Program {
  struct Result {
    double numerator;
    double denominator;

    [[nodiscard]] bool is_exact() const {
      return std::abs(numerator) < exact_below && denominator < exact_below;
    }
  };

  Program(const Node& root, std::size_t axis_count);

  [[nodiscard]] Result run(const Point& cell) const;

  std::size_t axes;
  std::vector<Instruction> instructions;
  /// The instructions that give the result.
  std::uint32_t numerator = 0;
  std::uint32_t denominator = 0;
};

}  // namespace sojourn::model
