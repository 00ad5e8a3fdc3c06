#include "input/table/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "core/text.hpp"

namespace sojourn::input {
namespace {

/// Whether the whole part is in groups of three digits, such as 12,500.
bool is_grouped(std::string_view number, char mark) {
  const std::string_view whole = number.substr(0, number.find(mark == ',' ? '.' : ','));
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if ((whole.size() - at) % 4 == 0 ? whole[at] != mark : !is_digit(whole[at])) return false;
  }
  return true;
}

/// With a decimal point and an ASCII sign, and a percentage as a power of ten.
std::string respelt(std::string text) {
  for (const char* space : {"\u00A0", "\u202F", "\u200B"}) boost::replace_all(text, space, "");
  boost::replace_first(text, "\u2212", "-");
  if (text.starts_with('+')) text.erase(0, 1);
  if (text.ends_with('%')) text = std::string(trim_end(text.substr(0, text.size() - 1))) + "e-2";
  std::ranges::replace(text, ',', '.');
  return text;
}

/// Out of range or not.
bool is_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error != std::errc::invalid_argument && end == text.end() &&
         (is_digit(text.back()) || text.back() == '.');
}

/// How many of the lines have the commonest number of fields, if that is above 1.
std::size_t count_alike(std::span<const std::string_view> lines, char separator) {
  std::map<std::size_t, std::size_t> by_width;
  FieldSplitter split(separator);
  Fields fields;
  std::size_t most = 0;
  for (const std::string_view line : lines) {
    split(line, fields);
    if (fields.size() > 1) most = std::max(most, ++by_width[fields.size()]);
  }
  return most;
}

/// Whether blanks separate numbers in the line, as in "1 2 0,5" or "1 2\t7".
bool has_numbers_between_blanks(std::string_view line, char separator) {
  Fields fields;
  FieldSplitter split(separator == ',' ? ' ' : separator);
  split(line, fields);
  if (separator != ',')
    return std::ranges::any_of(fields, [](std::string_view field) {
      const std::string_view first = take_word(field);
      return is_number(first) && is_number(take_word(field));
    });
  return (fields.size() > 2 || (fields.size() == 2 && is_number(fields[0]))) &&
         std::ranges::all_of(fields, [](std::string_view word) {
           return word.find(',') == std::string_view::npos ||
                  (is_digit(word[0]) && word.back() != ',' && is_number(word));
         });
}

}  // namespace

inline const char* FieldSplitter::end_of_field(std::string_view line) const {
  const char* at = line.begin();
  if (separator_ == ' ') {
    while (at != line.end() && !is_blank(*at)) ++at;
  } else {
    while (at != line.end() && *at != separator_) ++at;
  }
  return at;
}

std::optional<std::string_view> FieldSplitter::take_enclosed(std::string_view& line) {
  const std::size_t first = unquoted_.size();
  std::size_t at = 1;
  if (line[0] == '"') {
    for (;; unquoted_ += line[at++]) {
      if (at == line.size()) return std::nullopt;
      // CSV doubles a quote, and R's write.table puts a backslash before it.
      const std::string_view after = line.substr(std::min(at + 2, line.size()));
      const bool escapes =
          line[at] == '"' || (line[at] == '\\' && end_of_field(after) != after.begin());
      if (escapes && line.substr(at + 1).starts_with('"')) {
        ++at;
      } else if (line[at] == '"') {
        break;
      }
    }
    ++at;
  } else {
    for (int depth = 1; depth > 0 && at < line.size(); ++at)
      depth += line[at] == line[0] ? 1 : line[at] == (line[0] == '(' ? ')' : '}') ? -1 : 0;
    if (line[at - 1] != ')' && line[at - 1] != '}') at = 0;
    unquoted_ += line.substr(0, at);
  }
  const char* const end = end_of_field(line.substr(at));
  unquoted_.append(line.begin() + at, end);
  line = {end, line.end()};
  return std::string_view(unquoted_).substr(first);
}

bool FieldSplitter::operator()(std::string_view line, Fields& fields) & {
  fields.clear();
  unquoted_.clear();
  if (separator_ == ' ') line = trim(line);
  for (const std::size_t size = line.size();; line.remove_prefix(1)) {
    while (!line.empty() && is_blank(line[0]) && (separator_ == ' ' || line[0] != separator_))
      line.remove_prefix(1);
    std::string_view field;
    if (!line.empty() && (line[0] == '"' || line[0] == '(' || line[0] == '{')) {
      if (unquoted_.capacity() < size) unquoted_.reserve(size);  // so that no field is moved
      const auto enclosed = take_enclosed(line);
      if (!enclosed) return false;
      field = trim(*enclosed);
    } else {
      const char* const end = end_of_field(line);
      field = trim_end({line.begin(), end});
      line = {end, line.end()};
    }
    fields.emplace_back(field.data(), field.size());  // a copy would stall on the stores before it
    if (line.empty()) return true;
  }
}

char find_separator(std::span<const Line> lines, std::optional<DecimalMark> decimal) {
  Fields rows;
  std::size_t bytes = 0;
  for (const Line& line : lines) {
    const char first = trim(line.text)[0];
    if (first == '#' || first == '%' || (rows.size() > 8 && bytes > 200'000)) continue;
    // The commas in NetworkX's attributes separate no fields.
    const std::size_t brace = line.text.find("{'");
    bytes +=
        rows.emplace_back(line.text.substr(0, brace == line.text.npos ? brace : brace + 1)).size();
  }
  // Titles lie at the top, so the later rows decide.
  const auto later = std::span(rows).subspan(std::min(rows.size() / 2, std::size_t{10}));
  const std::size_t by_blanks = count_alike(later, ' ');
  // Tabs and semicolons come first, since with them commas are decimal.
  for (const char separator : {'\t', ';', ',', '|'}) {
    const auto splits = [&](auto row) { return count_alike({&row, 1}, separator) > 0; };
    const auto by_numbers = [&](auto row) { return has_numbers_between_blanks(row, separator); };
    const auto split = static_cast<std::size_t>(std::ranges::count_if(later, splits));
    if (split == 0 || 2 * split < later.size()) continue;
    if (separator == '\t' && (count_alike(later, '\t') < by_blanks || by_numbers(later.back())))
      return ' ';
    if (separator == ',' && std::ranges::all_of(later, by_numbers)) continue;
    if (separator == ',' && decimal == DecimalMark::comma && std::ranges::all_of(later, is_number))
      continue;
    return separator;
  }
  return ' ';
}

bool is_number(std::string_view field) {
  if (std::ranges::none_of(field, is_digit)) return false;
  if (is_decimal(field) || is_grouped(field, ',') || is_grouped(field, '.')) return true;
  const std::string text = respelt(std::string(field));
  return std::ranges::all_of(split(text, '/'), is_decimal) && std::ranges::count(text, '/') <= 1;
}

bool is_missing(std::string_view field) {
  constexpr std::array words{"",     "na",   "nan",  "-nan", "n/a",
                             "#n/a", "<na>", "null", "none", "nodata"};
  return field.size() <= 6 && std::ranges::count(words, lower(field)) > 0;
}

bool is_spreadsheet_error(std::string_view field) {
  if (field.size() < 3 || field[0] != '#' || is_blank(field[1])) return false;
  if (std::ranges::any_of(field, [](char c) { return c >= 'a' && c <= 'z'; })) return false;
  constexpr std::array bare{"#N/A", "#NV", "#N/D", "#N/B", "#Н/Д", "#GETTING_DATA"};
  return field.ends_with('!') || field.ends_with('?') || std::ranges::count(bare, field) > 0;
}

bool is_word(std::string_view field) {
  constexpr std::array values{"true", "false", "inf", "-inf"};
  return !is_number(field) && !is_missing(field) && !is_spreadsheet_error(field) &&
         !field.starts_with("##") && std::ranges::count(values, lower(field)) == 0;
}

std::optional<double> to_double(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

double rough_value(std::string_view field) {
  // Up to 15 digits and their power of ten are exact, so their quotient is rounded rightly.
  std::int64_t digits = 0;
  std::int64_t divisor = 0;
  bool is_short = !field.empty() && field.size() <= 15 && is_digit(field[0]);
  for (std::size_t i = 0; is_short && i < field.size(); ++i) {
    is_short = is_digit(field[i]) || (field[i] == '.' && divisor == 0);
    digits = field[i] == '.' ? digits : 10 * digits + (field[i] - '0');
    divisor = field[i] == '.' ? 1 : 10 * divisor;
  }
  if (is_short)
    return static_cast<double>(digits) / static_cast<double>(std::max<std::int64_t>(divisor, 1));
  const auto plain = to_double(field);
  return plain ? *plain : to_double(respelt(std::string(field))).value_or(NAN);
}

std::string_view NumberSpelling::plain(std::string_view field, std::size_t line) {
  Uses* uses = nullptr;
  bool is_plain = true;
  for (const char c : field) {
    if (is_digit(c)) continue;
    if (uses == nullptr && (c == ',' || c == '.')) uses = c == ',' ? &commas_ : &points_;
    is_plain = is_plain && c != ',' && c != '%' && field[0] != '+' && (c & 0x80) == 0;
  }
  std::optional<DecimalMark> decimal = context_.csv.decimal;
  if (!decimal && !is_plain && field.find('.') != field.npos && field.find(',') != field.npos)
    decimal = uses == &commas_ ? DecimalMark::point : DecimalMark::comma;  // the later of the two
  if (decimal && uses != nullptr) {
    const char mark = *decimal == DecimalMark::point ? ',' : '.';
    std::string text(field);
    if (is_grouped(field, mark)) std::erase(text, mark);
    return plain_ = respelt(std::move(text));
  }
  if (uses != nullptr && !uses->is_decimal) {
    uses->is_decimal = !is_grouped(field, uses == &commas_ ? ',' : '.');
    if (uses->first_doubtful_line == 0) *uses = {line, std::string(field), uses->is_decimal};
  }
  if (is_plain) return field;
  return plain_ = respelt(std::string(field));
}

void NumberSpelling::check() const {
  for (const Uses* uses : {&commas_, &points_}) {
    const bool may_group = uses == &commas_ || commas_.is_decimal || separator_ == ';';
    if (uses->first_doubtful_line == 0 || uses->is_decimal || !may_group) continue;
    context_.fail(uses->first_doubtful_line,
                  fmt::format("the {} in {} may mark decimals or thousands; say which mark is the "
                              R"(decimal one, with decimal = "." or ",")",
                              uses == &commas_ ? "comma" : "point", quote(uses->example)));
  }
}

}  // namespace sojourn::input
