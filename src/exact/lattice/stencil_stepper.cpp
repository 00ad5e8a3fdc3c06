#include "exact/lattice/stencil_stepper.hpp"

#include <fmt/format.h>

#include "core/resources.hpp"
#include "exact/integer_vector.hpp"
#include "exact/lattice/stencil_vector.hpp"
#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

void require_bytes(const Window& window, double bytes, const Execution& execution) {
  require_memory(
      bytes, execution,
      fmt::format("the exact answer, with {:.3g} cells within reach,", window.places().cells()),
      "use simulate, which needs no table");
}

class StencilStepper final : public IntegerStepper {
 public:
  StencilStepper(Window window, const Execution& execution, double other_bytes)
      : window_(std::move(window)),
        execution_(execution),
        other_bytes_(other_bytes),
        pool_(execution) {
    require_vectors(sizeof(double) + (needs_classes(window_.rules()) ? 0.5 : 0));
    Progress progress(execution, 0);
    classes_ = classify(window_, pool_, progress);
    require_vectors(sizeof(double));
  }

  [[nodiscard]] double size() const override { return window_.table_size(); }
  [[nodiscard]] double updates() const override { return cell_updates(window_); }
  [[nodiscard]] ExtFloat truncation_error() const override { return window_.chance_outside(); }

  void for_each_state(States /*which*/, const Visit& visit) const override {
    window_.places().for_each(window_.rules().axes(), [&](const Point& place) {
      if (place[window_.inner()] % 4096 == 0) check_stop(execution_);
      Point cell = window_.cell(place);
      if (window_.rules().board().land(cell).kind == model::Landing::lands)
        visit(cell, window_.offset(place));
    });
  }

  [[nodiscard]] double error_bound(double more) const override {
    // Every term is non-negative, so it is enough to count the roundings along any one path.
    const double steps = static_cast<double>(window_.rules().steps()) + 2;
    return rounding_bound(steps * roundings_per_step(window_.rules(), classes_) +
                          Strips(window_, window_.places()).sum_depth() + 4 + more);
  }

  void require_vectors(double bytes_per_value) const override {
    const auto coefficients = static_cast<double>(classes_.classes.size() * 6 * sizeof(ExtFloat));
    require_bytes(window_,
                  (kills_by_place(window_.rules()) ? 3 : 2) * size() * bytes_per_value +
                      classes_.bytes() + coefficients + other_bytes_,
                  execution_);
  }

  [[nodiscard]] IntegerVector in_integers() const override {
    const Coefficients<Rational> exact = exact_coefficients(window_.rules(), classes_);
    mpz_class of_weights = 1;
    mpz_class of_gains = 1;
    mpz_class of_shares = 1;
    for (const Rational& weight : exact.weights) include_denominator(of_weights, weight);
    for (const auto& one : exact.classes) {
      include_denominator(of_gains, one.gain);
      include_denominator(of_shares, one.share);
    }
    Coefficients<mpz_class> whole;
    mpz_class mass = 1;  // a multiple of every share
    for (const Rational& weight : exact.weights)
      whole.weights.push_back(numerator_over(weight, of_weights));
    for (const auto& one : exact.classes) {
      whole.classes.push_back({numerator_over(one.gain, of_gains),
                               numerator_over(one.stay, of_weights),
                               numerator_over(one.share, of_shares)});
      mass = lcm(mass, whole.classes.back().share);
    }
    mpz_class of_spares = 1;
    const std::vector<Rational> spares = spares_by_place(
        window_, [&](model::CellType type) { return Rational(1) - terrain_.exact_kill(type); });
    for (const Rational& spare : spares) include_denominator(of_spares, spare);
    for (const Rational& spare : spares) whole.spares.push_back(numerator_over(spare, of_spares));
    auto vector = std::make_unique<StencilVector<mpz_class>>(context_, std::move(whole), mass);
    const std::uint64_t start_cells = vector->start_cells();
    return {std::move(vector), of_weights * of_gains * of_spares, start_cells};
  }

 private:
  [[nodiscard]] std::optional<ScaledVector> in_doubles() const override {
    const Coefficients<ExtFloat> coefficients = rounded_coefficients(window_.rules(), classes_);
    const auto lowest = [](ExtFloat least, ExtFloat other) {
      return other.is_zero() ? least : std::min(least, other);
    };
    ExtFloat weight(1);
    ExtFloat gain(1);
    for (const ExtFloat one : coefficients.weights) weight = lowest(weight, one);
    for (const auto& one : coefficients.classes) {
      gain = lowest(gain, one.gain);
      weight = lowest(weight, one.share);
    }
    Coefficients<double> doubles =
        coefficients.converted([](ExtFloat value) { return value.to_double(); });
    ExtFloat least_spare(1);
    doubles.spares = spares_by_place(window_, [&](model::CellType type) {
      const ExtFloat spare = terrain_.spare(type);
      least_spare = lowest(least_spare, spare);
      return spare.to_double();
    });
    const ExtFloat least = weight * gain * least_spare;
    if (!ScaledVector::suits(least)) return std::nullopt;
    return ScaledVector(std::make_unique<StencilVector<double>>(context_, std::move(doubles), 1.0,
                                                                row_kernels(execution_.kernel)),
                        least);
  }

  [[nodiscard]] std::unique_ptr<StateVector<ExtFloat>> in_ext_floats() const override {
    Coefficients<ExtFloat> coefficients = rounded_coefficients(window_.rules(), classes_);
    coefficients.spares =
        spares_by_place(window_, [&](model::CellType type) { return terrain_.spare(type); });
    return std::make_unique<StencilVector<ExtFloat>>(context_, std::move(coefficients),
                                                     ExtFloat(1));
  }

  Window window_;
  const model::Terrain& terrain_ = window_.rules().board().terrain();
  const Execution& execution_;
  double other_bytes_;
  CellClasses classes_;
  ThreadPool pool_;
  StencilContext context_{window_, classes_, pool_};
};

}  // namespace

std::unique_ptr<IntegerStepper> stencil_stepper(const Window& window, const Execution& execution,
                                                double other_bytes) {
  return std::make_unique<StencilStepper>(window, execution, other_bytes);
}

double cell_updates(const Window& window) {
  const std::uint64_t steps = window.rules().steps();
  const std::uint64_t samples = std::min<std::uint64_t>(steps, 256);
  double sum = 0;
  for (std::uint64_t i = 1; i <= samples; ++i) sum += window.active(steps * i / samples).cells();
  return samples == 0 ? 0 : sum * static_cast<double>(steps) / static_cast<double>(samples);
}

void require_room(const Window& window, const Execution& execution) {
  require_bytes(
      window,
      window.table_size() * (2.0 * sizeof(double) + (needs_classes(window.rules()) ? 1 : 0)),
      execution);
}

}  // namespace sojourn::exact
