// Elimination on fractions spends its time on common divisors. Instead it is done modulo many
// primes, and the numerator and the denominator of Cramer's rule are put together from those.

#include "exact/lifetime/mean_fraction.hpp"

#include "core/gmp.hpp"
#include "core/resources.hpp"
#include "exact/lifetime/elimination.hpp"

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

Rational mean_fraction(const StateSpace& states, const EliminationOrder& order, ExtFloat ceiling,
                       const SolverContext& context) {
  require_memory((order.stored + order.working) * sizeof(Residue) +
                     200 * states.model().most_moves(states.size()),
                 context.execution, "the mean as a fraction", "leave out --rational");
  std::vector<mpz_class> scales;
  const Graph<mpz_class> graph = clear_denominators(states.graph<Rational>(), scales);
  mpz_class start_scale = 1;
  for (State state = 0; state < states.starts(); ++state)
    include_denominator(start_scale, states.start_chance(state));
  std::vector<mpz_class> start;
  start.reserve(states.starts());
  for (State state = 0; state < states.starts(); ++state)
    start.push_back(numerator_over(states.start_chance(state), start_scale));
  // The determinant of an M-matrix is at most the product of its diagonal.
  double bits = static_cast<double>(ceiling.exponent()) + bit_length(start_scale) + 2;
  for (const mpz_class& scale : scales) bits += bit_length(scale - 1);

  Progress progress(context.execution, bits);
  Progress quiet(context.execution, 0);
  mpz_class numerator = 0;
  mpz_class determinant = 0;
  mpz_class modulus = 1;
  for (mpz_class prime = mpz_class(1) << 61U; bit_length(modulus) <= bits;) {
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    const auto reduce = [&](const mpz_class& number) {
      return Residue(mpz_fdiv_ui(number.get_mpz_t(), prime.get_ui()), prime.get_ui());
    };
    const Elimination<Residue> elimination(order, graph, reduce, {}, context.pool, quiet);
    Residue product = reduce(1);
    for (const Residue inverse : elimination.inverses()) product = product * inverse;
    if (product.value == 0) continue;  // the prime divides a pivot

    std::vector<Residue> means;
    means.reserve(scales.size());
    for (const mpz_class& scale : scales) means.push_back(reduce(scale));
    means = elimination.solve_right(means);
    Residue total;
    for (State state = 0; state < states.starts(); ++state)
      total += reduce(start[state]) * means[state];
    const auto extend = [&](mpz_class& known, Residue wanted) {  // the Chinese remainder theorem
      known += modulus * ((wanted + reduce(-known)) / reduce(modulus)).value;
    };
    extend(numerator, total / product);
    extend(determinant, reduce(1) / product);
    modulus *= prime;
    progress.advance(61);
  }
  return lowest_terms(numerator, determinant * start_scale);
}

}  // namespace sojourn::exact
