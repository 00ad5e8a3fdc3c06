#include "study/records.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace sojourn::study {

std::size_t Sweep::points() const {
  std::size_t count = 1;
  for (const SweepAxis& axis : axes) count *= axis.values.size();
  return count;
}

std::size_t Sweep::position(std::size_t point, std::size_t axis) const {
  for (std::size_t later = axis + 1; later < axes.size(); ++later)
    point /= axes[later].values.size();
  return point % axes[axis].values.size();
}

std::vector<std::size_t> Sweep::along(std::size_t point, std::size_t axis) const {
  std::size_t stride = 1;
  for (std::size_t later = axis + 1; later < axes.size(); ++later)
    stride *= axes[later].values.size();
  std::vector<std::size_t> found(axes[axis].values.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    found[i] = point - position(point, axis) * stride + i * stride;
  return found;
}

std::string Sweep::describe(std::size_t point, std::optional<std::size_t> except) const {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axis != except)
      parts.push_back(axes[axis].key + " = " + abridge(value(point, axis).text, 40));
  }
  return join(parts, ", ");
}

std::vector<ExitRow> pair_exits(const LifetimeLaw* exact, const EstimatedLaw* estimated) {
  std::vector<ExitRow> rows;
  if (estimated != nullptr) {
    for (const ExitShare& exit : estimated->exits) {
      rows.push_back(
          {exit.name, exact != nullptr ? std::optional(Probability()) : std::nullopt, exit.share});
    }
  }
  if (exact == nullptr) return rows;
  for (const ExitChance& exit : exact->exits) {
    const auto row = std::ranges::find(rows, exit.name, &ExitRow::name);
    (row != rows.end() ? *row : rows.emplace_back(ExitRow{exit.name, {}, {}})).exact = exit.chance;
  }
  return rows;
}

bool holds(Probability lower, Probability upper, Probability exact, double relative_error) {
  if (lower <= exact && exact <= upper) return true;
  const Probability nearer = exact < lower ? lower : upper;
  return std::abs(nearer.log10() - exact.log10()) <= relative_error;
}

bool PointRecord::covered() const {
  return exact && holds(estimate.interval.lower, estimate.interval.upper, exact->survival,
                        exact->relative_error_bound);
}

}  // namespace sojourn::study
