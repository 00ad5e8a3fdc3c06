#include "simulate/weighted/atlas.hpp"

#include <algorithm>
#include <limits>

#include "core/kernel_access.hpp"
#include "core/resources.hpp"

namespace sojourn::simulate {

Atlas::Atlas(const GuidedWalk& walk, const Execution& execution)
    : walk_(walk),
      box_(walk.rules().reach(walk.rules().steps())),
      pitch_((walk.rules().moves().size() + Chart::padding - 1) / Chart::padding * Chart::padding) {
  const std::size_t stages = Guide::Stages::bin_of(walk.rules().steps()) + 1;
  const double bytes =
      box_.cells() *
      static_cast<double>(stages * (pitch_ * (sizeof(double) + sizeof(Chart::Hop)) + 16));
  if (is_scalar(execution.kernel) || walk.rules().has_memory() ||
      bytes > std::min(256e6, static_cast<double>(memory_limit(execution)) / 8))
    return;
  kernels_ = chart_kernels(execution.kernel);
  charts_ = decltype(charts_)(stages);
}

bool Atlas::pays_for(std::uint64_t steps) {
  constexpr double steps_per_row = 3;
  const double price = steps_per_row * box_.cells() * static_cast<double>(charts_.size());
  return !charts_.empty() &&
         (static_cast<double>(steps_) >= price || static_cast<double>(steps_ += steps) >= price);
}

const Chart& Atlas::chart(std::size_t stage) {
  auto& entry = charts_[stage];
  std::call_once(entry.first, [&] { entry.second = make_chart(stage); });
  return entry.second;
}

std::uint32_t Atlas::place(model::Point cell) const {
  const model::Board& board = walk_.rules().board();
  for (std::size_t axis = 0; axis < board.axes(); ++axis) {
    if (board.wraps(axis)) cell[axis] = board.bounds()[axis].wrap(cell[axis]);
  }
  // Only a step after the horizon could leave the box.
  return box_.contains(cell) ? static_cast<std::uint32_t>(box_.index(cell)) : 0;
}

Chart Atlas::make_chart(std::size_t stage) const {
  const model::Rules& rules = walk_.rules();
  const auto places = static_cast<std::size_t>(box_.cells());
  Chart chart{pitch_,
              std::vector<double>(places),
              {},
              Table<double>(places * pitch_, std::numeric_limits<double>::infinity()),
              std::vector<Chart::Hop>(places * pitch_)};
  std::vector<Wide> values(places);
  Particle particle;
  for (std::size_t here = 0; here < places; ++here) {
    model::Point cell = box_.cell(here);
    if (rules.board().land(cell).kind != model::Landing::lands || !walk_.guide().covers(cell))
      continue;
    particle.position = rules.position(cell);
    values[here] = walk_.guide().value(cell, {}, stage);
    Proposal proposal;
    walk_.propose(particle, stage, proposal);
    chart.totals[here] = proposal.total;
    for (std::size_t move = 0; move < (proposal.total > 0 ? rules.moves().size() : 1); ++move) {
      if (proposal.total > 0) chart.sums[here * pitch_ + move] = proposal.sums[move];
      if (proposal.total > 0 && proposal.terms[move] == 0) continue;
      const Arrival arrival = walk_.follow(particle, proposal, move);
      chart.hops[here * pitch_ + move] = {arrival.factor.to_double(), place(arrival.position.cell)};
      chart.factor_bits = std::max(chart.factor_bits, 1 + std::abs(arrival.factor.exponent()));
    }
  }
  const Wide unit(1, -std::max_element(values.begin(), values.end())->exponent());
  for (const Wide value : values) {
    chart.values.push_back((value * unit).to_double());
    chart.value_bits = std::max(chart.value_bits, 1 - (value * unit).exponent());
  }
  return chart;
}

}  // namespace sojourn::simulate
