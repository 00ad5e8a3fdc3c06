#include "exact/lattice/coefficients.hpp"

#include "core/rational_math.hpp"

namespace sojourn::exact {
namespace {

template <typename Number, typename Convert, typename Spare>
Coefficients<Number> make(const model::Lattice& rules, const CellClasses& classes, Convert convert,
                          Spare spare) {
  Coefficients<Number> result;
  std::vector<Number> chances;
  const Rational spared = Rational(1) - rules.kill();
  for (const model::WeightedMove& move : rules.moves()) {
    chances.push_back(convert(move.probability));
    result.weights.push_back(convert(move.probability * spared));
  }

  const Number one = convert(1);
  std::vector<typename Coefficients<Number>::OfClass> of_pattern;
  for (const model::MoveSet& blocked : classes.patterns) {
    Number stay;
    Number open;
    for (std::size_t move = 0; move < chances.size(); ++move) {
      if (blocked[move]) {
        stay = stay + result.weights[move];
      } else {
        open = open + chances[move];
      }
    }
    const bool redrawn = rules.redraws() && blocked.any() && blocked.count() < chances.size();
    of_pattern.push_back({Number(), redrawn ? Number() : stay, redrawn ? open : one});
  }

  result.classes.reserve(classes.classes.size());
  for (const CellClass& cells : classes.classes) {
    auto& added = result.classes.emplace_back(of_pattern[cells.pattern]);
    if (cells.type != model::wall_cell) added.gain = spare(cells.type) / added.share;
  }
  return result;
}

}  // namespace

Coefficients<ExtFloat> rounded_coefficients(const model::Lattice& rules,
                                            const CellClasses& classes) {
  return make<ExtFloat>(rules, classes, to_ext_float,
                        [&](model::CellType type) { return rules.board().terrain().spare(type); });
}

Coefficients<Rational> exact_coefficients(const model::Lattice& rules, const CellClasses& classes) {
  return make<Rational>(
      rules, classes, [](const Rational& value) { return value; },
      [&](model::CellType type) { return Rational(1) - rules.board().terrain().exact_kill(type); });
}

double roundings_per_step(const model::Lattice& rules, const CellClasses& classes) {
  const auto moves = static_cast<double>(rules.moves().size());
  return (classes.all_plain() ? moves + 1 : 2 * moves + 7) + (kills_by_place(rules) ? 4 : 0);
}

}  // namespace sojourn::exact
