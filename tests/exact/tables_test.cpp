// The lifetime's tables by place, against the fundamental matrix in fractions.

#include <algorithm>
#include <cmath>
#include <map>

#include "core/rational_math.hpp"
#include "model/generator.hpp"
#include "support/as_chain.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/random_formulas.hpp"

namespace sojourn::test {
namespace {

using Row = std::vector<Rational>;
using model::Point;

constexpr LifetimeOptions with_tables{.by_start = true, .visits = true};

/// (I - Q)^-1 by Gauss and Jordan. A state that is returned to for ever has no steps in Q.
class Fundamental {
 public:
  explicit Fundamental(const model::Generator& model) {
    for (const auto seeds : {model::Generator::Seeds::start, model::Generator::Seeds::everywhere}) {
      model.for_each(seeds, 1e3, [&](const Point& state) { number(state); });
      if (start.empty()) start.resize(states.size(), Rational(1) / Rational(states.size()));
    }
    for (std::size_t i = 0; !model.start_chances().empty() && i < start.size(); ++i)
      start[i] = model.start_chances().exact(i);
    model::Transitions<Rational> row;
    for (std::size_t from = 0; from < states.size(); ++from) {
      model.transitions(Point(states[from]), row);
      exits.emplace_back();
      for (const auto& one : row) {
        Rational& sum = one.survives() ? steps_[{from, number(one.target)}]
                                       : exits[from][model.exit_names()[one.exit]];
        sum = sum + one.chance;
      }
    }
    find_recurrent();
    invert();
  }

  std::size_t number(const Point& state) {
    const auto found = static_cast<std::size_t>(std::ranges::find(states, state) - states.begin());
    if (found == states.size()) states.push_back(state);
    return found;
  }

  [[nodiscard]] Row times_inverse(const Row& left) const {
    Row product(states.size());
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t j = 0; j < states.size(); ++j)
        product[j] = product[j] + left[i] * inverse[i][j];
    }
    return product;
  }

  [[nodiscard]] Rational flow(const Row& visits, const std::string& exit) const {
    Rational sum;
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (exits[i].contains(exit)) sum = sum + visits[i] * exits[i].at(exit);
    }
    return sum;
  }

  std::vector<Point> states;
  Row start;
  std::vector<std::map<std::string, Rational>> exits;
  std::vector<Row> inverse;

 private:
  void find_recurrent() {
    const std::size_t size = states.size();
    std::vector leads(size, std::vector<bool>(size));
    for (const auto& step : steps_) leads[step.first.first][step.first.second] = true;
    for (std::size_t via = 0; via < size; ++via) {
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; leads[i][via] && j < size; ++j)
          leads[i][j] = leads[i][j] || leads[via][j];
      }
    }
    std::vector<bool> recurrent(size);
    for (std::size_t i = 0; i < size; ++i) {
      recurrent[i] = exits[i].empty();
      for (std::size_t j = 0; j < size; ++j)
        recurrent[i] = recurrent[i] && (!leads[i][j] || (leads[j][i] && exits[j].empty()));
    }
    std::erase_if(steps_, [&](const auto& step) { return recurrent[step.first.first]; });
    for (std::size_t i = 0; i < size; ++i) {
      if (recurrent[i]) exits[i]["never"] = 1;
    }
  }

  void invert() {
    const std::size_t size = states.size();
    inverse.assign(size, Row(2 * size));
    for (std::size_t i = 0; i < size; ++i) inverse[i][i] = inverse[i][size + i] = 1;
    for (const auto& [ends, chance] : steps_)
      inverse[ends.first][ends.second] = inverse[ends.first][ends.second] - chance;
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
      const Rational divisor = inverse[pivot][pivot];
      for (Rational& entry : inverse[pivot]) entry = entry / divisor;
      for (std::size_t i = 0; i < size; ++i) {
        const Rational factor = i == pivot ? Rational() : inverse[i][pivot];
        for (std::size_t j = pivot; factor != Rational() && j < 2 * size; ++j)
          inverse[i][j] = inverse[i][j] - factor * inverse[pivot][j];
      }
    }
    for (Row& row : inverse)
      row.erase(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(size));
  }

  std::map<std::pair<std::size_t, std::size_t>, Rational> steps_;
};

Rational sum_of(const Row& row) {
  Rational sum;
  for (const Rational& entry : row) sum = sum + entry;
  return sum;
}

Rational sum_of(const CellTable::Column& column) {
  Rational sum;
  for (const Probability value : column.values) sum = sum + to_rational(ExtFloat(value));
  return sum;
}

void check_by_start(const CellTable& table, const model::Generator& model, Fundamental& truth) {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (model.has_ended(model::to_point(table.cell(row)))) {
      REQUIRE(table.columns.front().values[row].is_zero());
      continue;
    }
    const Row& visits = truth.inverse.at(truth.number(model::to_point(table.cell(row))));
    for (const CellTable::Column& column : table.columns) {
      CAPTURE(row, column.name);
      const bool is_mean = column.name == "mean_lifetime";
      REQUIRE(column.is_infinite(row) == (is_mean && truth.flow(visits, "never") != Rational()));
      if (column.is_infinite(row)) continue;
      REQUIRE(relative_error(column.values[row], is_mean
                                                     ? sum_of(visits)
                                                     : truth.flow(visits, column.name.substr(5))) <=
              column.relative_error_bound);
      REQUIRE(column.relative_error_bound < 1e-9);
    }
  }
}

/// Returns whether all walkers die.
bool check_tables(const Walk& walk) {
  Fundamental truth(generator_of(walk));
  const Lifetime lifetime = exact_lifetime(walk, with_tables);
  check_by_start(lifetime.by_start, generator_of(walk), truth);

  const Row visits = truth.times_inverse(truth.start);
  const Row later = truth.times_inverse(visits);
  const Lifetime fractions = exact_lifetime(walk, {.rational = true, .decay = false});
  for (std::size_t i = 0; i < lifetime.exits.size(); ++i) {
    const Rational chance = truth.flow(visits, lifetime.exits[i].name);
    REQUIRE(fractions.exit_details[i].fraction == chance);
    REQUIRE(relative_error(lifetime.exits[i].chance, chance) <= lifetime.exit_error_bound);
    REQUIRE(lifetime.exit_details[i].mean.has_value() == (lifetime.exits[i].name != "never"));
    if (const auto mean = lifetime.exit_details[i].mean)
      REQUIRE(relative_error(*mean, truth.flow(later, lifetime.exits[i].name) / chance) <=
              lifetime.exit_mean_error_bound);
  }

  const CellTable::Column& stays = lifetime.visits.columns.at(0);
  const CellTable::Column& deaths = lifetime.visits.columns.at(1);
  for (std::size_t row = 0; row < lifetime.visits.size(); ++row) {
    const std::size_t state = truth.number(model::to_point(lifetime.visits.cell(row)));
    const bool is_state = state < visits.size();  // a certain trap has deaths, and no visits
    REQUIRE(stays.is_infinite(row) == (is_state && truth.exits[state].contains("never")));
    if (!stays.is_infinite(row))
      REQUIRE(relative_error(stays.values[row], is_state ? visits[state] : Rational()) <=
              stays.relative_error_bound);
  }
  truth.states.resize(visits.size());
  const Rational mortal = Rational(1) - truth.flow(visits, "never");
  REQUIRE(relative_error(to_ext_float(sum_of(deaths)).probability(), mortal) <=
          deaths.relative_error_bound + 1e-15);
  if (lifetime.moments) REQUIRE(relative_error(lifetime.moments->mean, sum_of(stays)) < 1e-11);
  return lifetime.moments.has_value();
}

}  // namespace

TEST_CASE("the tables by place match fractions, on lattices and on chains") {
  int immortal = 0;
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    CAPTURE(seed);
    const bool extreme = seed % 4 == 3;
    const Variety variety{.bounded = true,
                          .extreme = extreme,
                          .most_axes = 2,
                          .most_cells_per_axis = extreme ? 3 : 6};
    const WalkSpec spec =
        seed % 4 == 1 ? random_varying_walk(seed, variety) : random_walk(seed, variety);
    immortal +=
        (seed % 4 == 2 ? check_tables(Chain(as_chain(spec))) : check_tables(Walk(spec))) ? 0 : 1;
  }
  CHECK(immortal > 5);
}

TEST_CASE("the tables by place match fractions on a landscape") {
  CHECK(check_tables(
      landscape_from("resistance = [[1, 2, 30], [4, 0.5, 6], [7, 8, 1]]\nmortality = "
                     "0.01\nfidelity = 0.25\ndirections = 4\nstart = [0, 1]\nsteps = 1")));
}

TEST_CASE("a death counts for the trap, or for the cell that was left") {
  const Walk walk = walk_from(
      "size = [3]\nmoves = 'nearest'\ntraps = [{ cells = [[2]] }]\nstart = [0]\nsteps = 2");
  const auto column = [](const CellTable& table, std::size_t number) {
    std::vector<double> values;
    for (const Probability value : table.columns.at(number).values)
      values.push_back(std::round(value.to_double() * 12));
    return values;
  };
  const CellTable whole = exact_lifetime(walk, with_tables).visits;
  CHECK(column(whole, 0) == std::vector<double>{16, 8, 0});
  CHECK(column(whole, 1) == std::vector<double>{8, 0, 4});
  const CellTable early = exact_visits(walk);
  CHECK(column(early, 0) == std::vector<double>{15, 6, 0});
  CHECK(column(early, 1) == std::vector<double>{6, 0, 3});
}

TEST_CASE("tables keep their digits where a drift takes them far below doubles") {
  // Along axis 1 this is a gambler's ruin.
  const Lifetime lifetime =
      exact_lifetime(walk_from("size = [6, 900]\nmoves = 'nearest'\nweights = [1, 1, 9, "
                               "1]\nboundary = ['block', 'absorb']\nstart = [0, 0]\nsteps = 0"),
                     with_tables);
  const auto chances = std::ranges::min(
      lifetime.by_start.columns, {},
      [](const CellTable::Column& column) { return std::ranges::min(column.values); });
  CHECK(std::abs(std::ranges::min(chances.values).log10() - (std::log10(8) - 901 * std::log10(9))) <
        1e-9);
  CHECK(std::ranges::none_of(lifetime.visits.columns[0].values, &Probability::is_zero));
}

TEST_CASE("the hazard keeps the digits that the decay rate cannot") {
  const Lifetime lifetime = exact_lifetime(walk_from(
      "size = [5, 5]\nmoves = 'king'\nboundary = 'wrap'\nkill = 1e-30\nstart = [0, 0]\nsteps = 0"));
  CHECK(relative_error(lifetime.hazard.value.to_double(), 1e-30) < 1e-12);
  CHECK(lifetime.hazard.lower <= lifetime.hazard.value);
  CHECK(relative_error(lifetime.hazard.upper.to_double(), lifetime.hazard.lower.to_double()) <
        1e-9);
}

TEST_CASE("large tables have the same bits on every kernel and thread count, and add up") {
  const Walk walk = walk_from(
      "size = [130, 150]\nmoves = 'king'\nweights = ['1 + x0 % 3', 1, 1, 1, 2, 1, 1, '1 + x1 / "
      "99']\nstart = [40, 40]\nsteps = 0");
  LifetimeOptions options = with_tables;
  options.decay = false;
  const Lifetime first = exact_lifetime(walk, options, {1, Kernel("scalar")});
  CHECK(relative_error(first.moments->mean, sum_of(first.visits.columns[0])) < 1e-12);
  CHECK(relative_error(Probability(1), sum_of(first.visits.columns[1])) < 1e-12);
  for (const Kernel kernel : Kernel::available()) {
    const Lifetime other = exact_lifetime(walk, options, {5, kernel});
    CHECK(other.moments->variance == first.moments->variance);
    CHECK(other.visits.columns[1].values == first.visits.columns[1].values);
    CHECK(other.by_start.columns[2].values == first.by_start.columns[2].values);
  }
}

}  // namespace sojourn::test
