#include "simulate/columns/rule_table.hpp"

namespace sojourn::simulate {
namespace {

using Role = model::CellRule::Role;

double value_of(const model::CellRule& rule, const model::Point& cell) {
  const auto [numerator, denominator] = rule.program().run(cell);
  const double quick =
      (rule.role() == Role::condition ? value_from<Role::condition>
       : rule.role() == Role::weight  ? value_from<Role::weight>
                                      : value_from<Role::chance>)(numerator, denominator);
  if (!std::isnan(quick)) return quick;
  if (rule.role() == Role::condition) return rule.holds(cell) ? 1 : 0;
  const auto value = rule.value<ExtFloat>(cell);
  constexpr std::int64_t most_bits = 500;
  return rule.role() == Role::chance || std::abs(value.exponent()) < most_bits ? value.to_double()
                                                                               : quick;
}

}  // namespace

RuleTable::RuleTable(const model::CellRule& rule, const model::Box& box, double& room)
    : rule_(rule) {
  for (const model::Instruction& one : rule.program().instructions) {
    if (one.code == model::Instruction::Code::coordinate) box_[one.index] = box[one.index];
    if (one.code == model::Instruction::Code::random) box_ = box;
  }
  constexpr double most_cells = 0x1p24;
  const double bytes = box_.cells() * sizeof(double);
  if (rule.expression().constant() != nullptr || box_.cells() > most_cells || bytes > room) return;
  room -= bytes;
  known_.resize(static_cast<std::size_t>(box_.cells()));
}

double RuleTable::find(const model::Point& cell) const {
  const double value = value_of(rule_, cell);
  if (!keeps_values()) return value;
  model::Point place = cell;
  for (std::size_t axis = 0; axis < place.size(); ++axis)
    place[axis] = std::clamp(place[axis], box_[axis].low, box_[axis].high);
  std::atomic_ref(known_[box_.index(place)])
      .store(std::bit_cast<std::uint64_t>(value) ^ blank, std::memory_order_relaxed);
  return value;
}

}  // namespace sojourn::simulate
