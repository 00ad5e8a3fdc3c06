

#include <cmath>

#include "core/rational_math.hpp"
#include "model/formula/program.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/random_formulas.hpp"

namespace sojourn::test {
namespace {

std::string value_of(const std::string& text) {
  return Formula(text, {{"n", 20}, {"p_2", Rational(1, 4)}}).at({3, -7}).to_string();
}

std::string repeated(const std::string& part, std::size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

}  // namespace

TEST_CASE("formulas are exact, with Python's precedence") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0.1 + 0.2", "3/10"},
      {"n - x0 * 2", "14"},
      {"1 - p_2 - 1/2", "1/4"},
      {"12 / 3 / 2", "2"},
      {"-2^2", "-4"},
      {"2^-2", "1/4"},
      {"2^3^2", "512"},
      {"(-2/3)^x0", "-8/27"},
      {"0^0", "1"},
      {"(-1)^(10^30 + 1)", "-1"},
      {"x1 % 3", "2"},
      {"7 % -3", "-2"},
      {"-x1 % 3", "1"},
      {"2.5 % 1", "1/2"},
      {"2 * 7 % 4", "2"},
      {"floor(x1 / 2)", "-4"},
      {"abs(x1)", "7"},
      {"min(4, x0, 5)", "3"},
      {"max(x1, -9)", "-7"},
      {"1 + 1 == 2", "1"},
      {"1 < x0 < 2", "0"},
      {"5 > x0 >= 3 != 4", "1"},
      {"(1 < x0) < 2", "1"},
      {"not x0 == 2", "1"},
      {"not 0 and 0", "0"},
      {"1 or 0 and 0", "1"},
      {"2 and x0", "1"},
      {"1_000 + 1e-1 + .5 + 2.", "5013/5"},
      {" x0\t+\n1 ", "4"},
      {"--+x0", "3"},
      {"if(x0 == 3, 5, 1 / (x0 - 3))", "5"},
      {"x0 == 3 or 1 / 0", "1"},
      {"0 and 9^9^9^9", "0"},
      {"if(n > 50, 1 / 0, x0)", "3"},
      {"x0 < 0 < 1 / 0", "0"},
      {"10^9999 / 10^9998", "10"}};
  for (const auto& [text, value] : cases) {
    CAPTURE(text);
    CHECK(value_of(text) == value);
  }
  CHECK(value_of(repeated("(", 64) + "x0" + repeated(")", 64)) == "3");
  CHECK(value_of("0" + repeated("+x0", 3333)) == "9999");
}

TEST_CASE("a formula's error points to its place") {
  CHECK(error_of([] { value_of("2 * (m + 1)"); }) ==
        "\"m\" is not a number or a parameter, nor a coordinate such as x0. Allowed: "
        "n, p_2, at character 6 of the formula:\n    2 * (m + 1)\n         ^");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "but found the end, at character 1"},
      {"1 +", "but found the end, at character 4"},
      {"2x0", "expected an operator such as + or *, but found \"x0\", at character 2"},
      {"(1", "expected an operator or )"},
      {"x0 ** 2", "for **, write ^"},
      {"x0 = 2", "for =, write =="},
      {"x0 && x1", "for &, write and"},
      {"1 if x0 else 2", "write if(condition, a, b)"},
      {"exp(x0)", "formulas are exact in fractions"},
      {"min(1)", "min cannot take 1 value"},
      {"min(1, 2,)", "at character 10"},
      {"1.2.3", "is not a number"},
      {"x2", "the board has 2 axes, so its last coordinate is x1"},
      {"random(x0)", "the seed must be one number"},
      {"2^0.5", "the power 1/2 is not a whole number, at character 2"},
      {"1 + 1 / (x0 - 3)", "on the cell [3, -7], this divides by zero, at character 7"},
      {"x0 % 0", "divides by zero"},
      {"0^-1", "divides by zero"},
      {"9^9^9^9", "past the limit of 10,000 digits"},
      {"x0^99999", "past the limit of 10,000 digits"},
      {"10^9999 * 10", "past the limit of 10,000 digits"},
      {repeated("(", 65) + "1" + repeated(")", 65), "past the limit of 64"},
      {repeated("-", 5000) + "1", "past the limit of 64"},
      {repeated("not ", 2000) + "1", "past the limit of 64"},
      {repeated("1^", 4000) + "1", "past the limit of 64"},
      {repeated("1+", 5000) + "1", "past the limit of 10,000 characters"}};
  for (const auto& [text, message] : cases) {
    const std::string error = error_of([typed = text] { value_of(typed); });
    CAPTURE(text, error);
    CHECK(contains(error, message));
  }
  CHECK_THROWS_AS(Formula("9^9^9^9"), LimitError);
  CHECK(contains(error_of([] { Formula("1", {{"x0", 1}}); }), "cannot name a parameter"));
}

// These three checks fail by chance about once in 1e6 each.
TEST_CASE("a random field is fixed, uniform, and independent between cells and seeds") {
  const Formula low("random(1) < 0.3");
  const Formula same_as_other_seed("(random(1) < 0.5) == (random(2) < 0.5)");
  std::array<std::uint64_t, 3> counts{};
  for (std::int64_t row = -50; row < 50; ++row) {
    for (std::int64_t column = -50; column < 50; ++column) {
      const bool here = low.at({row, column}) == Rational(1);
      counts[0] += here ? 1U : 0U;
      counts[1] += row % 2 == 0 && here && low.at({row + 1, column}) == Rational(1) ? 1U : 0U;
      counts[2] += same_as_other_seed.at({row, column}) == Rational(1) ? 1U : 0U;
    }
  }
  CHECK(plausible({counts[0], 10'000}, 0.3));
  CHECK(plausible({counts[1], 5000}, 0.09));
  CHECK(plausible({counts[2], 10'000}, 0.5));
  // Stored results rest on this value.
  CHECK(value_of("random(2/2)") == "357890187869/549755813888");
}

TEST_CASE("a formula's program gives its exact value, or says that it cannot") {
  std::mt19937_64 random(1);
  int exact = 0;
  int rounded = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::string text = "0 * x0 + " + random_formula(random, 2, 3, round % 2 == 0);
    const Formula formula(text);
    const model::Program program(model::Expression::of(formula).root(), 2);
    for (const Cell& cell : {Cell{0, 1}, Cell{-3, 2}, Cell{94'906'267, -1'000'000'000'000}}) {
      const auto [top, bottom] = program.run(model::to_point(cell));
      if (!std::isfinite(top) || !std::isfinite(bottom)) continue;
      CAPTURE(text, cell, top, bottom);
      const Rational truth = formula.at(cell);
      const Rational size = to_rational(ExtFloat(std::abs(top))) / to_rational(ExtFloat(bottom));
      const Rational found = top < 0 ? Rational() - size : size;
      if (model::Program::Result{top, bottom}.is_exact()) {
        REQUIRE(found == truth);
        ++exact;
      } else {
        REQUIRE((found < Rational()) == (truth < Rational()));
        REQUIRE(relative_error(to_ext_float(size).probability(),
                               std::max(truth, Rational() - truth)) < 1e-13);
        ++rounded;
      }
    }
  }
  CHECK(exact > 6000);
  CHECK(rounded > 300);
}

}  // namespace sojourn::test
