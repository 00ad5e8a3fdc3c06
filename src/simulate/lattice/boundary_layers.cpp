#include "simulate/lattice/boundary_layers.hpp"

#include <vector>

#include "model/geometry.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::int64_t most_true_steps = 8;
/// Longer moves make the layers too deep to be worth their cost.
constexpr std::int64_t longest_layered_move = 8;

/// The layer along the edge at 0.
std::vector<double> low_layer(const std::map<std::int64_t, ExtFloat>& changes, std::int64_t last,
                              double steps, const Profile& profile) {
  const std::int64_t stride = std::max(-changes.begin()->first, changes.rbegin()->first);
  const std::int64_t true_steps = std::min(most_true_steps, static_cast<std::int64_t>(steps));
  const std::int64_t depth = std::min(most_true_steps * stride / 2, last / 2);
  if (stride > longest_layered_move) return {};
  const auto size = [&](std::int64_t steps_to_come) {
    return static_cast<std::size_t>(std::min(last, depth + steps_to_come * stride) + 1);
  };
  std::vector<ExtFloat> values(size(true_steps));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = ExtFloat::exp(
        profile(steps - static_cast<double>(true_steps), static_cast<std::int64_t>(i)));
  for (std::int64_t left = true_steps; left > 0; --left) {
    std::vector<ExtFloat> before(size(left - 1));
    for (std::size_t i = 0; i < before.size(); ++i) {
      for (const auto& [change, chance] : changes) {
        const std::size_t target = i + static_cast<std::size_t>(change);  // wraps below 0
        if (target < values.size()) before[i] += chance * values[target];
      }
    }
    values = std::move(before);
  }
  // The chances may have been rounded to 0, so a zero proves nothing.
  if (std::ranges::any_of(values, &ExtFloat::is_zero)) return {};
  const double offset = profile(steps, depth) - values.back().log();
  std::vector<double> layer;
  layer.reserve(values.size());
  for (const ExtFloat value : values) layer.push_back(value.log() + offset);
  return layer;
}

}  // namespace

std::map<std::int64_t, double> boundary_layers(const std::map<std::int64_t, ExtFloat>& changes,
                                               std::int64_t last, double steps,
                                               const Profile& profile) {
  std::map<std::int64_t, double> logs;
  std::int64_t reading = 0;
  for (const double value : low_layer(changes, last, steps, profile)) logs[reading++] = value;
  if (last == model::unbounded) return logs;
  std::map<std::int64_t, ExtFloat> mirrored;
  for (const auto& [change, chance] : changes) mirrored[-change] = chance;
  const auto from_last = [&](double left, std::int64_t distance) {
    return profile(left, last - distance);
  };
  reading = last;
  for (const double value : low_layer(mirrored, last, steps, from_last)) logs[reading--] = value;
  return logs;
}

}  // namespace sojourn::simulate
