#include "input/scope.hpp"

#include <fmt/format.h>

#include "model/formula/expression.hpp"

namespace sojourn::input {

const Rational& Scope::value_of(const std::string& name, Parameter& parameter) const {
  if (parameter.value) return *parameter.value;
  const Field field(*parameter.definition, fmt::format("{}{}", parameter_prefix, name), this);
  if (const std::string fault = model::fault_in_name(name); !fault.empty()) field.fail(fault);
  if (parameter.is_being_read) throw InputError(name + " is defined in terms of itself");
  if (depth_ == limits::formula_depth)
    throw LimitError(
        fmt::format("parameters refer to each other past the limit of {} deep", depth_));
  parameter.is_being_read = true;
  ++depth_;
  // Those that it names come first, so that no formula is parsed in the middle of another.
  for (const std::string_view word : model::names_in(parameter.definition->text)) {
    if (const auto found = parameters_.find(word); found != parameters_.end())
      field.blame([&] { value_of(found->first, found->second); });
  }
  parameter.value = field.rational();
  --depth_;
  return *parameter.value;
}

void Scope::check() const {
  for (auto& [name, parameter] : parameters_) value_of(name, parameter);
}

Formula Scope::parse(std::string_view text, std::string origin, bool has_coordinates) const {
  model::NameLookup names{[&](std::string_view name) -> const Rational* {
    const auto found = parameters_.find(name);
    if (found == parameters_.end()) return nullptr;
    found->second.is_used = true;
    return &value_of(found->first, found->second);
  }};
  names.has_coordinates = has_coordinates;
  for (const auto& [name, parameter] : parameters_) names.known.push_back(name);
  return model::Expression::parse(text, names, std::move(origin));
}

}  // namespace sojourn::input
