// Flags whose text has a syntax of its own.

#include <fmt/format.h>

#include <cmath>

#include "commands/content.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "sojourn/commands/commands.hpp"

namespace sojourn::command {

std::uint64_t parse_bytes(const std::string& typed) {
  const std::string text = lower(trim(typed));
  const std::size_t end = std::min(text.find_first_of("kmgtb "), text.size());
  std::string_view unit = trim(std::string_view(text).substr(end));
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit.front()) + 1;
  if (power > 0) unit.remove_prefix(1);
  const input::Value number = input::parse_flag("--memory-limit", text.substr(0, end));
  const input::Field field(number, "");
  const bool valid =
      field.is(input::Value::Kind::number) && (unit.empty() || unit == "b" || unit == "ib");
  const double bytes = valid ? std::ldexp(field.real(), 10 * static_cast<int>(power)) : 0;
  if (bytes < 1) field.fail(fmt::format("{} is not a size such as 500M or 4G", quote(typed)));
  return static_cast<std::uint64_t>(std::min(bytes, 0x1p62));
}

records::Shard read_shard(const std::optional<std::string>& typed) {
  if (!typed) return {};
  const std::vector<std::string_view> parts = split(*typed, '/');
  const auto number = [&](std::string_view text, std::uint64_t most) {
    const input::Value value = input::parse_flag("--shard", text);
    return input::Field(value, "").count(1, most);
  };
  try {
    if (parts.size() == 2) {
      const std::uint64_t count = number(parts[1], limits::shards);
      return {number(parts[0], count), count};
    }
  } catch (const InputError&) {
  }
  throw InputError(
      fmt::format("--shard: {} is not I/N, such as 2/8, with I from 1 to N and N up to {}",
                  quote(*typed), with_commas(limits::shards)));
}

}  // namespace sojourn::command
