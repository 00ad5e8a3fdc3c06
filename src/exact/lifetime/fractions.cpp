// Elimination on fractions spends its time on common divisors. Instead it is done modulo many
// primes, and the numerator and the denominator of Cramer's rule are put together from those.

#include "exact/lifetime/fractions.hpp"

#include <cmath>

#include "core/gmp.hpp"
#include "core/resources.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::exact {
namespace {

__extension__ using Double = unsigned __int128;

/// A number modulo a prime below 2^62. The constants 0 and 1 need not know the prime.
struct Residue {
  Residue() = default;
  explicit Residue(std::uint64_t number, std::uint64_t modulus = 0)
      : value(number), prime(modulus) {}

  friend Residue operator+(Residue left, Residue right) {
    const std::uint64_t modulus = left.prime | right.prime;
    const std::uint64_t sum = left.value + right.value;
    return Residue(sum >= modulus ? sum - modulus : sum, modulus);
  }
  friend Residue operator*(Residue left, Residue right) {
    const std::uint64_t modulus = left.prime | right.prime;
    const Double product = Double{left.value} * right.value;
    return Residue(static_cast<std::uint64_t>(modulus == 0 ? product : product % modulus), modulus);
  }
  /// By Fermat's theorem; dividing by 0 gives 0.
  friend Residue operator/(Residue left, Residue right) {
    for (std::uint64_t power = right.prime - 2; power != 0; power /= 2, right = right * right) {
      if (power % 2 == 1) left = left * right;
    }
    return left;
  }
  Residue& operator+=(Residue other) { return *this = *this + other; }
  bool operator==(const Residue& other) const { return value == other.value; }

  std::uint64_t value = 0;
  std::uint64_t prime = 0;
};

/// The graph with each row multiplied by its common denominator, which `scales` receives.
Graph<mpz_class> clear_denominators(const Graph<Rational>& graph, std::vector<mpz_class>& scales) {
  Graph<mpz_class> result;
  for (State state = 0; state < graph.size(); ++state) {
    mpz_class& scale = scales.emplace_back(1);
    for (const auto& edge : graph[state]) include_denominator(scale, edge.chance);
    for (const auto& edge : graph[state])
      result.edges.push_back({edge.target, numerator_over(edge.chance, scale)});
    result.end_row();
  }
  return result;
}

}  // namespace

LifetimeFractions find_fractions(const System& system, ExtFloat rough_mean,
                                 const Execution& execution) {
  const StateSpace& states = system.states;
  const EliminationOrder& order = system.order;
  require_memory((2 * static_cast<double>(order.stored) + order.working) * sizeof(Residue) +
                     200 * states.model().most_moves(states.size()),
                 execution, "the mean as a fraction", "leave out --rational");
  std::vector<mpz_class> scales;
  const Graph<mpz_class> graph = clear_denominators(states.graph<Rational>(), scales);
  if (graph.ends != system.graph.ends)
    throw InputError("a chance is so close to 0 that rounding loses it; leave out --rational");
  mpz_class start_scale = 1;
  for (State state = 0; state < states.starts(); ++state)
    include_denominator(start_scale, states.start_chance(state));
  std::vector<mpz_class> start;
  start.reserve(states.starts());
  for (State state = 0; state < states.starts(); ++state)
    start.push_back(numerator_over(states.start_chance(state), start_scale));
  // The determinant of an M-matrix is at most the product of its diagonal.
  double bits = static_cast<double>(rough_mean.exponent()) + bit_length(start_scale) + 3;
  for (const mpz_class& scale : scales) bits += bit_length(scale - 1);

  require_memory(bits / 2 * states.exits(), execution, "the exits as fractions",
                 "leave out --rational");
  constexpr unsigned prime_bits = 61;
  Progress progress(execution, std::ceil(bits / prime_bits) * order.effort);
  // For each exit, then the mean, and last 1: its value times the determinant.
  std::vector<mpz_class> numerators(states.exits() + 2);
  mpz_class modulus = 1;
  for (mpz_class prime = mpz_class(1) << prime_bits; bit_length(modulus) <= bits;) {
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    const auto reduce = [&](const mpz_class& number) {
      return Residue(mpz_fdiv_ui(number.get_mpz_t(), prime.get_ui()), prime.get_ui());
    };
    const Elimination<Residue> elimination(
        system.whole, order, Factors::both,
        [&](State, std::size_t edge) { return reduce(graph.edges[edge].chance); },
        [&](State) { return Residue(0, prime.get_ui()); }, multiply_plainly<Residue>, system.pool,
        progress);
    Residue product = reduce(1);
    for (const Residue inverse : elimination.inverses()) product = product * inverse;
    if (product.value == 0) continue;  // the prime divides a pivot

    std::vector<Residue> visits(states.size());
    std::ranges::transform(start, visits.begin(), reduce);
    visits = elimination.solve(visits, SystemSide::left);  // each over its row's scale
    std::vector<Residue> values(numerators.size());
    for (State state = 0; state < states.size(); ++state) {
      if (!states.model().has_ended(states.point(state)))
        values[states.exits()] += visits[state] * reduce(scales[state]);
      system.whole.for_each_edge(state, [&](std::size_t edge, State target) {
        if (target == Subsystem::outside)
          values[system.graph.edges[edge].target - states.size()] +=
              visits[state] * reduce(graph.edges[edge].chance);
      });
    }
    values.back() = reduce(start_scale);
    const Residue determinant = reduce(1) / product;
    const Residue over_modulus = reduce(1) / reduce(modulus);
    for (std::size_t i = 0; i < values.size(); ++i)  // the Chinese remainder theorem
      numerators[i] +=
          modulus * ((values[i] * determinant + reduce(-numerators[i])) * over_modulus).value;
    modulus *= prime;
  }
  LifetimeFractions fractions{lowest_terms(numerators[states.exits()], numerators.back()), {}};
  for (State exit = 0; exit < states.exits(); ++exit)
    fractions.exits.push_back(lowest_terms(numerators[exit], numerators.back()));
  return fractions;
}

}  // namespace sojourn::exact
