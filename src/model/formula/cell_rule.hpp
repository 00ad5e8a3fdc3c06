#pragma once

#include <utility>

#include "core/ext_float.hpp"
#include "model/formula/enclosure.hpp"
#include "model/formula/program.hpp"

namespace sojourn::model {

/// A formula that serves as one rule of a walk. Asking for its value on a cell throws InputError,
/// which names the formula and the cell, if it has none or one that the rule does not allow.
class CellRule {
 public:
  enum class Role : std::uint8_t { condition, weight, chance };

  /// `field` is its place in the WalkSpec.
  CellRule(Formula formula, Role role, std::string field, std::size_t axes);

  [[nodiscard]] Role role() const { return role_; }
  [[nodiscard]] const std::string& field() const { return field_; }
  [[nodiscard]] const Expression& expression() const { return Expression::of(formula_); }
  [[nodiscard]] const Program& program() const { return program_; }

  /// For a condition.
  [[nodiscard]] bool holds(const Point& cell) const;

  /// A weight or a chance: a Rational, or an ExtFloat with one rounding.
  template <typename Number>
  [[nodiscard]] Number value(const Point& cell) const;
  /// A chance and its complement, likewise.
  template <typename Number>
  [[nodiscard]] std::pair<Number, Number> chance(const Point& cell) const;

 private:
  [[nodiscard]] Ball enclosed(const Point& cell) const {
    return enclosure_.at(std::span(cell).first(program_.axes));
  }
  [[nodiscard]] Rational exact(const Point& cell) const;

  Formula formula_;
  Role role_;
  std::string field_;
  Program program_;
  Enclosure enclosure_;
};

template <>
Rational CellRule::value(const Point& cell) const;
template <>
ExtFloat CellRule::value(const Point& cell) const;
template <>
std::pair<Rational, Rational> CellRule::chance(const Point& cell) const;
template <>
std::pair<ExtFloat, ExtFloat> CellRule::chance(const Point& cell) const;

}  // namespace sojourn::model
