#include "input/sweep.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/rational_math.hpp"
#include "core/text.hpp"

namespace sojourn::input {
namespace {

using Kind = Value::Kind;

std::optional<Rational> as_rational(const Value& value) {
  if (value.kind != Kind::number && value.kind != Kind::text) return std::nullopt;
  try {
    return Rational::parse(value.text);
  } catch (const InputError&) {
    return std::nullopt;  // a word, a file name or inf
  }
}

Value normalised(Value value) {
  for (Value& item : value.items) item = normalised(std::move(item));
  if (const auto number = value.kind == Kind::number ? as_rational(value) : std::nullopt) {
    const std::string plain = is_whole(*number) ? number->to_string() : to_display(*number);
    if (plain.find('/') == std::string::npos) value.text = plain;
  }
  return value;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_json(const Value& value) {
  std::vector<std::string> parts;
  parts.reserve(value.items.size());
  for (const Value& item : value.items) {
    parts.push_back((value.kind == Kind::table ? json_string(item.key) + ":" : "") + to_json(item));
  }
  if (value.kind == Kind::list) return fmt::format("[{}]", join(parts, ","));
  if (value.kind == Kind::table) return fmt::format("{{{}}}", join(parts, ","));
  const bool literal = value.kind != Kind::text && nlohmann::json::accept(value.text);
  return literal ? value.text : json_string(value.text);
}

}  // namespace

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

SweepValue to_sweep_value(const Value& value) {
  const Value plain = normalised(value);
  SweepValue result{plain.kind == Kind::text ? plain.text : plain.to_toml(), to_json(plain), {}};
  if (const Value* name = value.find("name"); name != nullptr && name->kind == Kind::text)
    result.text = name->text;
  if (as_rational(value)) result.number = Field(value, "").real();
  return result;
}

}  // namespace sojourn::input
