#include "exact/banded/band_stepper.hpp"

#include <fmt/format.h>

#include "core/resources.hpp"
#include "exact/banded/band_vector.hpp"

#include "exact/rounding.hpp"

namespace sojourn::exact {
namespace {

using model::Generator;

class BandStepper final : public Stepper {
 public:
  BandStepper(const model::BoardModel& model, Direction direction, const Execution& execution,
              double other_bytes)
      : layout_(model, direction),
        execution_(execution),
        other_bytes_(other_bytes),
        pool_(execution) {
    require_vectors(0);
    doubles_ = std::make_shared<const BandMatrix<double>>(layout_, pool_, execution);
  }

  [[nodiscard]] double size() const override { return static_cast<double>(layout_.rows); }
  [[nodiscard]] double updates() const override {
    return size() * static_cast<double>(layout_.model.steps());
  }

  void for_each_state(States which, const Visit& visit) const override {
    const auto least =
        which == States::all ? BandMatrix<double>::reached : BandMatrix<double>::left;
    for (std::size_t index = 0; index < doubles_->visits.size(); ++index) {
      if (doubles_->visits[index] >= least) visit(layout_.box.cell(index), index);
    }
  }

  [[nodiscard]] double error_bound(double more) const override {
    // Along any path, a step adds the chance's own roundings, those of merging moves that share a
    // target, a product and its row's additions.
    const Generator& model = layout_.model;
    const double per_step =
        model.roundings() + model.most_moves(1) + 1 + static_cast<double>(doubles_->longest_row);
    constexpr auto block = static_cast<double>(BandVector<double>::summed_block);
    const double of_total = std::min(size(), block) / sum_lanes + 5 + size() / block;
    return rounding_bound(static_cast<double>(model.steps()) * per_step + of_total + 5 +
                          model.start_chances().roundings() + more);
  }

  /// The matrix in doubles is always there.
  void require_vectors(double bytes_per_value) const override {
    const double per_cell =
        BandLayout::values_per_cell(layout_.model) * (sizeof(double) + bytes_per_value);
    require_memory(size() * (per_cell + 5) + other_bytes_, execution_,
                   fmt::format("the exact answer, with {:.3g} cells within reach,", size()),
                   "use simulate, which needs no table");
  }

 private:
  template <typename Number, typename Convert>
  [[nodiscard]] std::unique_ptr<StateVector<Number>> make_vector(
      std::shared_ptr<const BandMatrix<Number>> matrix, RowKernels<Number> kernels,
      Convert convert) const {
    auto vector = std::make_unique<BandVector<Number>>(layout_, std::move(matrix), pool_, kernels);
    const model::StartChances& chances = layout_.model.start_chances();
    std::size_t starts = 0;
    const auto start = [&](const model::Point& cell) {
      const bool weighted = !layout_.backward && !chances.empty();
      vector->set(layout_.index(cell), weighted ? convert(chances.rounded(starts)) : Number(1));
      ++starts;
    };
    if (layout_.backward) {
      for_each_state(States::all, [&](const model::Point& cell, std::size_t) { start(cell); });
    } else {
      layout_.model.for_each(Generator::Seeds::start, size(), start);
    }
    vector->set_unit(
        Number(layout_.backward || !chances.empty() ? 1 : static_cast<double>(starts)));
    return vector;
  }

  [[nodiscard]] std::optional<ScaledVector> in_doubles() const override {
    const model::StartChances& chances = layout_.model.start_chances();
    for (std::size_t i = 0; !layout_.backward && i < chances.size(); ++i) {
      if (!ScaledVector::suits(chances.rounded(i))) return std::nullopt;
    }
    if (!ScaledVector::suits(doubles_->least_chance)) return std::nullopt;
    return ScaledVector(make_vector(doubles_, row_kernels(execution_.kernel),
                                    [](ExtFloat chance) { return chance.to_double(); }),
                        doubles_->least_chance);
  }

  [[nodiscard]] std::unique_ptr<StateVector<ExtFloat>> in_ext_floats() const override {
    return make_vector(std::make_shared<const BandMatrix<ExtFloat>>(layout_, pool_, execution_), {},
                       std::identity());
  }

  BandLayout layout_;
  const Execution& execution_;
  double other_bytes_;
  ThreadPool pool_;
  std::shared_ptr<const BandMatrix<double>> doubles_;
};

}  // namespace

std::unique_ptr<Stepper> band_stepper(const model::BoardModel& model, Direction direction,
                                      const Execution& execution, double other_bytes) {
  return std::make_unique<BandStepper>(model, direction, execution, other_bytes);
}

}  // namespace sojourn::exact
