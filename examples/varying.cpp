// Rules that vary from cell to cell: Ehrenfest's urn by formulas, and a road across a landscape.

#include <iostream>
#include <sojourn/sojourn.hpp>

int main() {
  using namespace sojourn;
  const Parameters balls{{"n", 10}};
  const Walk urn({.axes = box({11}),
                  .moves = {{1}, {-1}},
                  .start = Cell{0},
                  .traps = {{.name = "empty", .where = Formula("x0 == 0")}},
                  .weight_formulas = {Formula("n - x0", balls), Formula("x0")}});
  std::cout << "steps until the urn is empty again: "
            << exact_lifetime(urn).moments->mean.to_string() << '\n';

  const Landscape road({.resistance = make_raster(2, 3, {1, 100, 1, 1, 100, 1}),
                        .mortality = {{Rational(1, 100)}},
                        .targets = {{"across", std::vector<Cell>{{0, 2}, {1, 2}}}},
                        .start = Cell{0, 0}});
  for (const ExitChance& exit : exact_lifetime(road).exits)
    std::cout << exit.name << ": " << exit.chance.to_string() << '\n';
}
