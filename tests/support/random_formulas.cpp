#include "support/random_formulas.hpp"

#include <fmt/format.h>

#include <array>

#include "sojourn/core/error.hpp"

namespace sojourn::test {
namespace {

template <std::size_t size>
const char* one_of(std::mt19937_64& random, const std::array<const char*, size>& choices) {
  return choices.at(random() % size);
}

class Varier {
 public:
  Varier(std::uint64_t seed, bool extreme) : random_(seed), extreme_(extreme) {}

  WalkSpec vary(WalkSpec spec) {
    axes_ = spec.axes.size();
    for (Axis& axis : spec.axes) {
      if (axis.low_side != Side::wrap && one_in(4)) axis.low_side = Side::clamp;
      if (axis.low_side != Side::wrap && one_in(4)) axis.high_side = Side::clamp;
    }
    if (!one_in(3)) {
      for (std::size_t move = 0; move < spec.moves.size(); ++move)
        spec.weight_formulas.emplace_back(weight());
    }
    if (one_in(3)) spec.kill_formula.emplace(chance());
    if (one_in(3)) spec.wall_formulas.emplace_back(condition());
    while (one_in(2)) {
      const auto place = static_cast<std::ptrdiff_t>(random_() % (spec.traps.size() + 1));
      spec.traps.insert(spec.traps.begin() + place, Trap{.kill = Rational(1, one_in(2) ? 1 : 3),
                                                         .name = "region",
                                                         .where = Formula(condition())});
    }
    for (Trap& trap : spec.traps) {
      if (one_in(3)) trap.kill_formula.emplace(chance());
    }
    if (const Cell* start = std::get_if<Cell>(&spec.start); start != nullptr && one_in(3)) {
      Cell other = *start;
      other[random_() % axes_] += one_in(2) ? 1 : -1;
      spec.weighted_start = {{*start, other, *start}, {1, static_cast<int>(random_() % 5), 1}};
    }
    return spec;
  }

 private:
  bool one_in(std::uint64_t cases) { return random_() % cases == 0; }
  /// Each draw is a statement of its own, as the order of arguments is up to the compiler.
  std::string whole() {
    const std::uint64_t axis = random_() % axes_;
    const std::uint64_t other = random_() % axes_;
    const std::uint64_t factor = random_() % 4;
    return fmt::format("(x{} + {} * x{} + {})", axis, factor, other, random_() % 5);
  }
  std::string condition() {
    const std::string number = whole();
    return fmt::format(
        fmt::runtime(one_of(random_, std::array{"{0} % 5 == 0", "random(7) < 0.25",
                                                "{0} > 7 and not {0} % 2", "2 < abs({0}) <= 3"})),
        number);
  }
  std::string weight() {
    const std::string number = whole();
    if (extreme_ && one_in(2)) return fmt::format("(1 + {} % 2) * 1e-400", number);
    return fmt::format(fmt::runtime(one_of(
                           random_, std::array{"{0} % 3", "1/3", "abs({0}) / 7", "2^({0} % 4 - 2)",
                                               "if({0} > 0, 1 / {0}, 0)", "floor(4 * random(1))"})),
                       number);
  }
  std::string chance() {
    const std::string number = whole();
    if (extreme_ && one_in(2))
      return fmt::format(fmt::runtime(one_in(2) ? "{} % 2 * 1e-400" : "1 - {} % 2 * 1e-30"),
                         number);
    return fmt::format(
        fmt::runtime(one_of(random_, std::array{"{0} % 4 / 12", "1 / (2 + {0}^2)",
                                                "min(1, abs({0}) / 9)", "random(2) / 4"})),
        number);
  }

  std::mt19937_64 random_;
  bool extreme_;
  std::size_t axes_ = 0;
};

}  // namespace

std::string random_formula(std::mt19937_64& random, std::size_t axes, int depth, bool huge) {
  if (depth == 0 || random() % 6 == 0) {
    if (random() % 2 == 0) return fmt::format("x{}", random() % axes);
    if (huge && random() % 3 == 0)
      return one_of(random, std::array{"9007199254740993", "9007199254740992", "4503599627370497",
                                       "1e-17", "1e305", "1e-400"});
    return one_of(random, std::array{"0", "1", "2", "3", "7", "0.5", "0.1", "(1/3)", "random(1)",
                                     "random(2)"});
  }
  const std::string a = random_formula(random, axes, depth - 1, huge);
  const std::string b = random_formula(random, axes, depth - 1, huge);
  const std::string c = random_formula(random, axes, depth - 1, huge);
  const char* form = one_of(random, std::array{"({0} + {1})",
                                               "({0} - {1})",
                                               "({0} * {1})",
                                               "({0} / {1})",
                                               "({0} % {1})",
                                               "({0} - {1} + {2})",
                                               "(-{0})",
                                               "({0} ^ 2)",
                                               "({0} ^ -1)",
                                               "({0} ^ 0)",
                                               "({0} ^ ({1} % 7 - 3))",
                                               "({0} < {1})",
                                               "({0} <= {1} != {2})",
                                               "({0} == {1})",
                                               "({0} >= {1} > {2})",
                                               "({0} and {1})",
                                               "({0} or {1} or {2})",
                                               "(not {0})",
                                               "abs({0})",
                                               "floor({0})",
                                               "min({0}, {1})",
                                               "max({0}, {1}, {2})",
                                               "if({0}, {1}, {2})"});
  return fmt::format(fmt::runtime(form), a, b, c);
}

WalkSpec random_varying_walk(std::uint64_t seed, const Variety& variety) {
  const WalkSpec plain = random_walk(seed, variety);
  for (Varier varier(seed, variety.extreme);;) {
    WalkSpec spec = varier.vary(plain);
    try {
      static_cast<void>(Walk(spec));
      return spec;
    } catch (const InputError&) {
      continue;  // a start on a wall, say
    }
  }
}

}  // namespace sojourn::test
