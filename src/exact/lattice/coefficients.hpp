#pragma once

#include <vector>

#include "core/ext_float.hpp"
#include "exact/lattice/cell_classes.hpp"

namespace sojourn::exact {

/// The numbers in one step of the recurrence
///
///     next[c] = gain(c) * (sum over moves m of weight(m) * now[c - m]  +  stay(c) * now[c]),
///
/// where the chance of being alive on c is now[c] * share(c). `share` is the probability of the
/// unblocked moves where blocked ones are redrawn, and 1 elsewhere. All terms are non-negative,
/// so nothing cancels.
template <typename Number>
struct Coefficients {
  struct OfClass {
    Number gain{};
    Number stay{};
    Number share{};
  };

  /// For each of the walk's moves, with the chance of escaping `kill` folded in.
  std::vector<Number> weights;
  std::vector<OfClass> classes;
  /// If kills_by_place(): one more factor of the gain, laid out like a table.
  std::vector<Number> spares{};

  template <typename Convert>
  auto converted(Convert convert) const {
    Coefficients<decltype(convert(weights.front()))> result;
    for (const Number& weight : weights) result.weights.push_back(convert(weight));
    result.classes.reserve(classes.size());
    for (const OfClass& one : classes) {
      result.classes.push_back({convert(one.gain), convert(one.stay), convert(one.share)});
    }
    return result;
  }
};

Coefficients<ExtFloat> rounded_coefficients(const model::Lattice& rules,
                                            const CellClasses& classes);
Coefficients<Rational> exact_coefficients(const model::Lattice& rules, const CellClasses& classes);

/// Coefficients::spares, from of_type(the type of a kill map's cell, or free_cell).
template <typename OfType>
auto spares_by_place(const Window& window, OfType of_type) {
  std::vector<decltype(of_type(model::free_cell))> spares;
  if (!kills_by_place(window.rules())) return spares;
  const model::Terrain& terrain = window.rules().board().terrain();
  spares.resize(static_cast<std::size_t>(window.table_size()));
  window.places().for_each(window.rules().axes(), [&](const Point& place) {
    const model::CellType type = terrain.at(window.cell(place));
    spares[window.offset(place)] = of_type(type < terrain.named_types() ? model::free_cell : type);
  });
  return spares;
}

/// An upper bound on the roundings that one step adds along any path, coefficients included.
double roundings_per_step(const model::Lattice& rules, const CellClasses& classes);

}  // namespace sojourn::exact
