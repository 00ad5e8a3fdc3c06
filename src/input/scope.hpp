#pragma once

#include <map>
#include <optional>

#include "input/value.hpp"
#include "sojourn/model/formula.hpp"

namespace sojourn::input {

/// A parameter's key among the settings is its name after this.
inline constexpr std::string_view parameter_prefix = "parameters.";

/// The parameters in force. Each is a number or a formula of the others, in any order.
class Scope {
 public:
  struct Parameter {
    const Value* definition;
    std::optional<Rational> value{};
    bool is_being_read = false;
    /// Whether a formula has named it so far.
    bool is_used = false;
  };

  void define(const std::string& name, const Value& definition) {
    parameters_.insert_or_assign(name, Parameter{&definition});
  }
  [[nodiscard]] const std::map<std::string, Parameter, std::less<>>& parameters() const {
    return parameters_;
  }

  // These throw InputError.
  /// Finds the value of every parameter.
  void check() const;
  [[nodiscard]] Formula parse(std::string_view text, std::string origin,
                              bool has_coordinates) const;

 private:
  const Rational& value_of(const std::string& name, Parameter& parameter) const;

  mutable std::map<std::string, Parameter, std::less<>> parameters_;
  mutable std::size_t depth_ = 0;
};

}  // namespace sojourn::input
