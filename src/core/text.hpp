// Small helpers for reading words and writing messages.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sojourn {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

/// Lowers the ASCII letters, whatever the locale.
std::string lower(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The length in bytes of the UTF-8 character that starts the text; 0 if it is not valid.
std::size_t utf8_length(std::string_view text);

/// A user's text with control characters and broken UTF-8 spelled out, safe for a terminal and
/// for XML.
std::string printable(std::string_view text);
/// printable(), cut to about `length` bytes.
std::string abridge(std::string_view text, std::size_t length = 60);
/// abridge() in quotes.
std::string quote(std::string_view text);

/// "1,000,000"
std::string with_commas(std::uint64_t count);
/// "1 step", "2,000 steps"
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// "1.5 GiB"
std::string format_bytes(double bytes);

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// `Did you mean "x"? Allowed: x, y, z`, the guess only if one is close.
std::string suggest(std::string_view typed, std::span<const std::string> known);

}  // namespace sojourn
