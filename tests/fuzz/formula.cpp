// Any text must give an InputError, or a formula whose program agrees with its exact value.
#include <cmath>
#include <cstdlib>

#include "core/rational_math.hpp"
#include "model/formula/enclosure.hpp"
#include "model/formula/program.hpp"
#include "sojourn/core/error.hpp"

namespace {

using namespace sojourn;

void check(const Formula& formula, const model::Program& program,
           const std::vector<std::int64_t>& cell) {
  const model::Program::Result quick = program.run(model::to_point(cell));
  const auto close = model::Enclosure(model::Expression::of(formula).root()).at(cell).rounded();
  try {
    const Rational truth = formula.at(cell);
    if (close && *close >= 0 && (truth < Rational() || to_ext_float(truth) != ExtFloat(*close)))
      std::abort();
    if (std::isfinite(quick.numerator) && (quick.numerator == 0) != (truth == Rational()))
      std::abort();
    if (quick.is_exact() && truth != Rational(static_cast<std::int64_t>(quick.numerator),
                                              static_cast<std::int64_t>(quick.denominator)))
      std::abort();
  } catch (const LimitError&) {
    return;  // the program may never form the long number
  } catch (const InputError&) {
    if (std::isfinite(quick.numerator) || close) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const Formula formula(std::string(data, data + size), {{"n", 20}, {"p", Rational(1, 3)}});
    const model::Expression& expression = model::Expression::of(formula);
    expression.check_axes(2);
    const model::Program program(expression.root(), 2);
    check(formula, program, {0, 1});
    check(formula, program, {-7, 3});
    check(formula, program, {94'906'267, -1'000'000'000'000});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
