#include "exact/fractions.hpp"

#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "exact/integer_vector.hpp"
#include "exact/method.hpp"
#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

/// Whether each path has the same chance and either survives or does not.
bool can_count_paths(const model::Lattice& model) {
  if (model.homogeneous_lattice() == nullptr || model.equal_moves() == 0 || model.redraws() ||
      model.kill() != Rational())
    return false;
  if (model.trap_density() != Rational()) return false;
  const model::Terrain& terrain = model.board().terrain();
  for (model::CellType type = model::first_trap; type < terrain.types(); ++type) {
    if (!terrain.kill(type).is_zero() && !terrain.spare(type).is_zero()) return false;
  }
  return true;
}

/// Returns the number of start cells.
std::uint64_t run(const model::Generator& model, const CurveGrid& grid, const Execution& execution,
                  ExactResult& result) {
  const auto stepper = make_integer_stepper(model, execution);
  constexpr double bytes_per_integer = 48;
  stepper->require_vectors(bytes_per_integer);
  const IntegerVector integers = stepper->in_integers();
  StateVector<mpz_class>& vector = *integers.numerators;

  // Where nothing survives, the numbers stop growing at an unknown step; so that is checked as it
  // goes.
  const auto require = [&](std::uint64_t steps) {
    const double bytes = static_cast<double>(steps) * bit_length(integers.per_step) / 8;
    const double of_curve = static_cast<double>(std::min(steps, grid.size())) / stepper->size();
    stepper->require_vectors(bytes_per_integer + bytes * (1 + of_curve));
  };
  require(result.survival.is_zero() ? 1 : model.steps());

  mpz_class denominator = vector.unit();
  const auto steps = static_cast<double>(model.steps());
  Progress progress(execution, steps * steps / 2);
  Progress quiet(execution, 0);
  for (std::uint64_t step = 1; step <= model.steps(); ++step) {
    vector.advance(1, quiet);
    denominator *= integers.per_step;
    progress.advance(static_cast<double>(step));
    const bool may_end = result.survival.is_zero() && step % 64 == 0;
    if (may_end) require(step + 64);
    if (step != model.steps() && !grid.holds(step) && !may_end) continue;
    result.fraction = lowest_terms(vector.total(), denominator);
    if (grid.holds(step)) result.curve[grid.index_from(step)].fraction = result.fraction;
    if (*result.fraction == Rational()) break;
  }
  return integers.start_states;
}

}  // namespace

void add_fractions(const model::Generator& model, const CurveGrid& grid, const Execution& execution,
                   ExactResult& result) {
  const bool certain = model.safe_steps() == model.steps();
  result.fraction = 1;
  for (ExactPoint& point : result.curve) point.fraction = certain || point.step == 0 ? 1 : 0;
  // A certain walk is solved only to count its start cells, and only if that is quick.
  const model::Lattice* lattice = model.homogeneous_lattice();
  const bool uniform = lattice != nullptr && lattice->start().is_uniform();
  const bool solved =
      !certain || (uniform && stepping_cost(model, Direction::forward).operations < 1e8 &&
                   lattice->start().box().cells() < 1e6);
  const std::uint64_t start_cells = solved ? run(model, grid, execution, result) : uniform ? 0 : 1;

  result.survival = to_ext_float(*result.fraction).probability();
  for (ExactPoint& point : result.curve)
    point.survival = to_ext_float(*point.fraction).probability();
  result.relative_error_bound = certain ? 0 : rounding_bound(1);

  constexpr std::uint64_t longest_count = 1'000'000;
  if (lattice != nullptr && start_cells > 0 && (solved || model.steps() <= longest_count))
    count_paths(*lattice, start_cells, result);
}

void count_paths(const model::Lattice& model, std::uint64_t start_cells, ExactResult& result) {
  if (!can_count_paths(model)) return;
  mpz_class all;
  mpz_ui_pow_ui(all.get_mpz_t(), model.equal_moves(),
                result.survival.is_zero() ? 0 : model.steps());
  result.paths = *result.fraction * lowest_terms(all * start_cells, 1);
}

}  // namespace sojourn::exact
