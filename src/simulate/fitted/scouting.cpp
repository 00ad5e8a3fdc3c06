#include "simulate/fitted/scouting.hpp"

#include <algorithm>
#include <numeric>

namespace sojourn::simulate {
namespace {

/// Of those that are not 0, or else 1.
double median_of(std::vector<double> values) {
  std::erase(values, 0);
  std::ranges::sort(values);
  return values.empty() ? 1 : values[values.size() / 2];
}

void add_scale(std::span<const double> values, const std::function<double(double)>& shape,
               GuideNetwork& network) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double variance = 0;
  for (const double value : values) mean += shape(value) / count;
  for (const double value : values) variance += std::pow(shape(value) - mean, 2) / count;
  network.centres.push_back(static_cast<float>(std::clamp(mean, -1e7, 1e7)));
  network.scales.push_back(static_cast<float>(1 / std::sqrt(variance + 2)));
}

void draw_weights(GuideNetwork& network, Random& random) {
  const NetworkLayout layout(network);
  network.weights.resize(layout.clocks * layout.per_clock());
  const double size = 0.5 / std::sqrt(static_cast<double>(layout.features()));
  for (std::size_t i = 0; i < layout.first_own(); ++i) {
    const bool is_constant = i / sums_count + 1 == layout.features();
    if (i % sums_count > 0)
      network.weights[i] = static_cast<float>(size * (2 * random.uniform() - 1) -
                                              (!is_constant                  ? 0
                                               : i % sums_count < first_head ? 1
                                                                             : 4));
  }
  std::fill_n(network.weights.data() + layout.first_own() + layout.features() - 1, layout.inputs,
              static_cast<float>(3 - std::log(static_cast<double>(layout.inputs) + 1)));
}

}  // namespace

GuideNetwork first_network(const Goal& goal, std::size_t alternative, GuidedStep& step,
                           Random& random) {
  const GuideInputs& inputs = goal.alternatives[alternative].inputs;
  std::vector<std::vector<double>> values(inputs.size());
  std::vector<std::vector<double>> changes(inputs.size());
  std::vector<double> rates;
  const auto keep = [&](std::span<const double> now) {
    for (std::size_t i = 0; i < now.size(); ++i) values[i].push_back(now[i]);
  };
  const GuidedStep::Visit visit = [&](const GuidedStep::ScatteredMove& move) {
    if (random() % 8 == 0) keep(move.inputs);
    for (const auto [input, value] : move.changes)
      changes[input].push_back(std::abs(value - move.inputs[input]));
    rates.push_back(move.total_rate);
  };
  std::vector<double> last;
  for (int trial = 0; trial < 128; ++trial) {
    Variables state = step.start(random).state;
    step.scatter(state, random, visit);
    inputs.read(state, last);
    keep(last);
  }

  GuideNetwork network{.places = std::vector<std::uint32_t>(inputs.size())};
  const auto is_curved = [&](std::size_t input) {
    const auto [low, high] = std::ranges::minmax(values[input]);
    return low != 0 || high > 1 || median_of(changes[input]) != 1;
  };
  std::vector<std::size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  network.curved = static_cast<std::uint32_t>(
      std::stable_partition(order.begin(), order.end(), is_curved) - order.begin());
  for (const std::size_t input : order) {
    network.places[input] = static_cast<std::uint32_t>(network.units.size());
    const double origin = network.origins.emplace_back(values[input].front());
    const double unit = network.units.emplace_back(std::max(1e-100, median_of(changes[input])));
    add_scale(
        values[input], [=](double value) { return (value - origin) / unit; }, network);
  }
  for (const bool is_log : {true, false}) {
    for (std::size_t place = 0; place < network.curved; ++place) {
      const auto shape = [is_log, unit = network.units[place]](double value) {
        const double size = std::abs(value / unit);
        return std::copysign(is_log ? std::log1p(size) : size / (1 + size), value);
      };
      add_scale(values[order[place]], shape, network);
    }
  }
  network.shortest_time = goal.is_continuous    ? std::clamp(0.3 / median_of(rates),
                                                             1e-6 * goal.horizon, 1e-3 * goal.horizon)
                          : goal.counts_steps() ? 0.5
                                                : 0;
  draw_weights(network, random);
  return network;
}

ExtFloat walk_scattered(const Goal& goal, GuidedStep& step, std::uint64_t longest_walk,
                        Random& random) {
  GuidedWalker walker = step.start(random);
  step.scatter(walker.state, random, [&](const GuidedStep::ScatteredMove& move) {
    walker.log_weight += std::log(move.chance / move.drawn_chance);
    if (goal.is_continuous) {  // it is made to jump within a quarter of the time left
      const double chance = -std::expm1(-move.total_rate * walker.time_left / 4);
      walker.log_weight += std::log(chance);
      walker.time_left += std::log1p(-chance * random.uniform()) / move.total_rate;
    } else if (goal.counts_steps()) {
      walker.time_left -= 1;
    }
    walker.has_ended = move.ends_walk;
  });
  if (walker.has_ended || (goal.horizon > 0 && !(walker.time_left > 0))) return {};
  step.look_at(walker);
  // The guide may be wrong where it has come.
  walker.is_unguided = goal.question.is_survival() && random() % 2 == 0;
  while (!walker.has_ended && walker.age < longest_walk) step.step(walker, random);
  return walker.has_ended && walker.log_weight > -1e17 ? ExtFloat::exp(walker.log_weight)
                                                       : ExtFloat();
}

}  // namespace sojourn::simulate
