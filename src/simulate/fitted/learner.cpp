#include "simulate/fitted/learner.hpp"

#include <algorithm>

namespace sojourn::simulate {
namespace {

/// The relative error of h, and not that of its log, so that a rare gain counts in full. A large
/// one counts only by its log, unless draws make such errors part of the mean.
double relative_error(double log_error, const Examples& among) {
  const double steady = among.have_draws ? 4 : 1;
  return std::expm1(std::min(log_error, steady)) + std::clamp(log_error - steady, 0.0, 40.0);
}

/// Most of an error is shared by all states with the same time left, and would drown the rest. So
/// that part is solved for, by damped least-squares temporal differences (Bradtke and Barto 1996).
void fit_level(std::span<Examples> examples, double damping, double rate, GuideNetwork& network) {
  const NetworkLayout layout(network);
  const std::size_t size = layout.clocks;
  std::array<std::array<double, most_clocks + 1>, most_clocks> system{};
  for (const Examples& some : examples) {
    for (const Examples::One& one : some.list) {
      const double error = relative_error(one.error, some);
      for (std::size_t row = 0; row < size; ++row) {
        const double clock = one.weight * double{one.clocks[row]};
        for (std::size_t k = 0; k < size; ++k)
          system[row][k] += clock * (double{one.slopes[k]} + damping * double{one.clocks[k]});
        system[row][row] += 0.01;
        system[row].back() += clock * error;
      }
    }
  }
  // The matrix is positive definite but for noise, so it needs no pivoting.
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    if (!(system[pivot][pivot] > 0)) return;
    for (std::size_t row = 0; row < size; ++row) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (std::size_t k = 0; k <= most_clocks; ++k) system[row][k] -= factor * system[pivot][k];
    }
  }
  for (std::size_t k = 0; k < size; ++k) {
    const double change = rate * system[k].back() / system[k][k];
    if (!(std::abs(change) < 1e4)) continue;
    network.weights[k * layout.per_clock() + layout.first_own() - sums_count] +=
        static_cast<float>(change);
    for (Examples& some : examples) {
      for (Examples::One& one : some.list) {
        one.value += change * double{one.clocks[k]};
        one.error -= change * double{one.slopes[k]};
      }
    }
  }
}

}  // namespace

// The backward equation has false solutions in which walkers drift away, and which only the end of
// the horizon rules out. So the weights that could make such a drift start slowly, and decay.
void Learner::set_speeds(const NetworkLayout& layout, double phases) {
  const double start = terms_ == Terms::own ? 0 : std::min(1.0, 0.001 + phases * phases / 1.5);
  const double decay = 0.04 * std::min(1.0, std::pow(0.5, phases - 3));
  adam_.speeds.clear();
  adam_.decays.clear();
  const auto add = [&](std::size_t count, double speed, double pull) {
    adam_.speeds.insert(adam_.speeds.end(), count, static_cast<float>(speed));
    adam_.decays.insert(adam_.decays.end(), count, static_cast<float>(pull));
  };
  // The more weights a sum has, the less each must move.
  const double shared =
      start * std::sqrt(30.0 / static_cast<double>(std::max<std::size_t>(8, layout.features())));
  for (std::size_t clock = 0; clock < layout.clocks; ++clock) {
    add(layout.first_own() - sums_count, shared, decay);
    add(sums_count, shared, 0);
    add(layout.features() - 1, start, decay);
    add(layout.per_clock() - layout.first_own() - layout.features() + 1, 3, 0);
  }
  for (auto* list : {&adam_.gradient, &adam_.mean, &adam_.mean_square})
    list->resize(adam_.speeds.size());
}

void Learner::learn(std::span<Examples> examples, double phases, GuidedStep& step, Random& random,
                    GuideNetwork& network) {
  constexpr std::size_t batch = 32;
  const NetworkLayout layout(network);
  const double whole = std::floor(phases);
  const double left = 1 - (phases - whole);
  // While the level lags, the other weights take on its error. For survival it can follow faster,
  // since the examples at the horizon hold it in place.
  const double damping = std::max(0.02, 0.1 * std::pow(0.5, whole));
  for (int pass = is_survival_ ? 4 : 1; pass > 0; --pass)
    fit_level(examples, damping, 0.5 * std::min(1.0, 0.05 + 2 * left), network);
  set_speeds(layout, phases);
  const double rate = 0.02 * std::pow(0.7, whole) * (0.003 + left * left);

  std::vector<std::pair<const Examples*, std::size_t>> order;
  for (const Examples& some : examples) {
    for (std::size_t i = 0; i < some.list.size(); ++i) {
      order.emplace_back(&some, i);
      std::swap(order.back(), order[random() % order.size()]);
    }
  }
  for (std::size_t done = 0; const auto& [some, i] : order) {
    const Examples::One& one = some->list[i];
    const NetworkEvaluation& at = step.evaluate(
        std::span(some->inputs).subspan(i * layout.inputs, layout.inputs), one.time_left);
    const double error = relative_error(
        std::min(std::min(one.value + one.error, 0.0) - at.value, some->have_draws ? 4.0 : 8.0),
        *some);
    if (std::isfinite(error))
      kernels_.add_slopes(layout, at, static_cast<float>(one.weight * error),
                          adam_.gradient.data());
    if (++done % batch == 0)
      kernels_.descend(adam_, static_cast<float>(rate * std::sqrt(1 - (fading_ *= 0.999))),
                       network.weights.data());
  }
}

}  // namespace sojourn::simulate
