#include "input/csv_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>

#include "core/text.hpp"

namespace sojourn::input {
namespace {

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Up to 15 digits with at most a point among them: an exact quotient, and so correctly rounded.
/// It covers most entries at a fraction of the cost of from_chars.
std::optional<double> parse_short(std::string_view text) {
  if (text.empty() || text.size() > 15 || !is_digit(text.front())) return std::nullopt;
  std::int64_t digits = 0;
  std::int64_t scale = 0;
  for (const char c : text) {
    if (is_digit(c)) {
      digits = digits * 10 + (c - '0');
      scale *= 10;
    } else if (c == '.' && scale == 0) {
      scale = 1;
    } else {
      return std::nullopt;
    }
  }
  return scale == 0 ? static_cast<double>(digits)
                    : static_cast<double>(digits) / static_cast<double>(scale);
}

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) {
    text.erase(at, part.size());
  }
}

std::optional<double> parse_loosely(std::string_view field) {
  constexpr std::size_t longest = 400;
  if (field.size() > longest) return std::nullopt;
  std::string text = lower(field);
  for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x8B"}) {
    erase_all(text, space);  // no-break and zero-width spaces
  }
  constexpr std::array missing{"", "na", "n/a", "#n/a", "<na>", "null", "none", "nodata"};
  if (std::ranges::find(missing, text) != missing.end()) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (text.starts_with("−")) text.replace(0, std::string_view("−").size(), 1, '-');
  if (text.starts_with('+')) text.erase(0, 1);
  if (text.ends_with('%')) {
    text.resize(trim_end(std::string_view(text).substr(0, text.size() - 1)).size());
    text += "e-2";
  }
  std::replace(text.begin(), text.end(), ',', '.');
  return parse_plain(text);
}

/// Whether the whole part is in groups of three digits, such as 12,500.
bool is_grouped(std::string_view number, char mark) {
  const std::string_view whole = number.substr(0, number.find(mark == ',' ? '.' : ','));
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if ((whole.size() - at) % 4 == 0 ? whole[at] != mark : !is_digit(whole[at])) return false;
  }
  return true;
}

/// Whether a quote is open after the line, given whether one was before it.
bool ends_in_quotes(std::string_view line, bool open) {
  char before = ',';
  for (const char c : line) {
    // Elsewhere than at the start of a field, or doubled, it is a character like any other.
    if (c == '"')
      open = !open && std::string_view(",;|\t \"").find(before) != std::string_view::npos;
    before = c;
  }
  return open;
}

}  // namespace

bool is_spreadsheet_error(std::string_view field) {
  if (field.size() < 3 || field[0] != '#' || is_blank(field[1])) return false;
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  if (std::ranges::any_of(field, is_lower)) return false;
  constexpr std::array bare{"#N/A", "#NV", "#N/D", "#N/B", "#Н/Д", "#GETTING_DATA"};
  return field.ends_with('!') || field.ends_with('?') ||
         std::ranges::find(bare, field) != bare.end();
}

bool RowJoiner::join(Line& line) {
  if (open_.empty()) {
    if (line.text.starts_with('#') || line.text.starts_with('%') ||
        !ends_in_quotes(line.text, false))
      return true;
    open_ = line.text;
    first_number_ = line.number;
    return false;
  }
  open_.append(" ").append(line.text);
  if (ends_in_quotes(line.text, true)) return false;
  whole_ = std::exchange(open_, {});
  line = {whole_, first_number_};
  return true;
}

void RowJoiner::finish(const FileContext& context) const {
  if (!open_.empty())
    context.fail(first_number_, "a quote opens on this line, and is never closed");
}

std::string_view ThousandsMarks::read(std::string_view field, std::size_t line) {
  if (const auto decimal = context_.csv.decimal) {
    const char mark = *decimal == DecimalMark::point ? ',' : '.';
    if (!is_grouped(field, mark)) return field;
    std::erase(plain_ = field, mark);
    return plain_;
  }
  const auto* mark = std::ranges::find_if(field, [](char c) { return c == ',' || c == '.'; });
  if (mark == field.end()) return field;
  Uses& uses = *mark == ',' ? commas_ : points_;
  if (uses.is_decimal) return field;
  if (!is_grouped(field, *mark)) {
    uses.is_decimal = true;
  } else if (uses.first_doubtful_line == 0) {
    uses = {line, std::string(field)};
  }
  return field;
}

void ThousandsMarks::check() const {
  for (const Uses* uses : {&commas_, &points_}) {
    const bool may_group = uses == &commas_ || commas_.is_decimal || separator_ == ';';
    if (uses->first_doubtful_line == 0 || uses->is_decimal || !may_group) continue;
    context_.fail(
        uses->first_doubtful_line,
        fmt::format(
            R"(the {} in {} may mark decimals or thousands; say which mark is the decimal one, with decimal = "." or ",")",
            uses == &commas_ ? "comma" : "point", quote(uses->example)));
  }
}

char detect_separator(std::string_view sample) {
  // The separator that splits the most lines into fields that are mostly numbers.
  // Semicolons and tabs win a tie, since with them commas are decimal.
  char best = ',';
  std::size_t best_lines = 0;
  std::vector<std::string_view> fields;
  const std::vector<std::string_view> lines = split(sample, '\n');
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    FieldSplitter splitter(separator);
    const auto good = static_cast<std::size_t>(std::ranges::count_if(lines, [&](auto line) {
      splitter(trim_end(line), fields);
      const auto numbers =
          std::ranges::count_if(fields, [](auto field) { return parse_entry(field).has_value(); });
      return fields.size() > 1 && 2 * static_cast<std::size_t>(numbers) >= fields.size();
    }));
    if (good > best_lines) {
      best = separator;
      best_lines = good;
    }
  }
  return best;
}

void FieldSplitter::operator()(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  const bool blanks = separator_ == ' ';
  if (blanks) line = trim(line);
  for (const char* at = line.begin();; ++at) {
    const char* const start = at;
    int quotes = 0;
    for (; at != line.end(); ++at) {
      if (*at > '"' && *at != separator_) continue;
      if (blanks ? is_blank(*at) : *at == separator_) break;
      quotes += *at == '"' ? 1 : 0;
    }
    const std::string_view field = trim({start, at});
    if (field.starts_with('"')) {
      if (quotes != 2 || !field.ends_with('"')) return split_quoted(line, fields);
      fields.push_back(trim(field.substr(1, field.size() - 2)));
    } else if (!blanks || !field.empty() || line.empty()) {
      fields.emplace_back(field.data(),
                          field.size());  // a copy would stall on the stores before it
    }
    if (at == line.end()) return;
  }
}

/// For a line with a separator or a quote inside quotes.
void FieldSplitter::split_quoted(std::string_view line, std::vector<std::string_view>& fields) {
  // Boost escapes a quote with another character, where CSV doubles it.
  const std::string text =
      boost::replace_all_copy(boost::erase_all_copy(std::string(line), "\1"), "\"\"", "\1\"");
  const boost::escaped_list_separator<char> format(
      "\1", separator_ == ' ' ? " \t" : std::string(1, separator_), "\"");
  fields.clear();
  for (const std::string& field :
       boost::tokenizer<boost::escaped_list_separator<char>>(text, format)) {
    if (separator_ == ' ' && field.empty()) continue;
    fields.push_back(trim(field) == "\"" ? "" : trim(unquoted_.emplace_back(field)));
  }
  if (fields.empty()) fields.emplace_back();
}

std::optional<double> parse_entry(std::string_view field) {
  if (const auto value = parse_short(field)) return value;
  if (const auto value = parse_plain(field)) return value;
  return parse_loosely(field);
}

}  // namespace sojourn::input
