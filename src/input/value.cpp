#include "input/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/rational_math.hpp"
#include "core/text.hpp"
#include "input/scope.hpp"
#include "model/formula/expression.hpp"

namespace sojourn::input {
namespace {

using Kind = Value::Kind;

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? fmt::format("\\u{:04x}", int{c})
                                                                 : std::string(1, c);
  }
  return result + '"';
}

std::string toml_key(const std::string& key) {
  const bool is_bare = !key.empty() && std::ranges::all_of(key, [](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
  return is_bare ? key : toml_string(key);
}

bool is_finite_number(const Value& value) {
  return value.kind == Kind::number && std::any_of(value.text.begin(), value.text.end(), is_digit);
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Value& item) { return item.key == name; });
  return found == items.end() ? nullptr : &*found;
}

std::string Value::place() const {
  return source->is_flag || line == 0 ? source->name : fmt::format("{}:{}", source->name, line);
}

std::string Value::to_toml() const {
  if (kind == Kind::text) return toml_string(text);
  if (kind != Kind::list && kind != Kind::table) return text;
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const Value& item : items)
    parts.push_back((kind == Kind::table ? toml_key(item.key) + " = " : "") + item.to_toml());
  if (kind == Kind::list) return fmt::format("[{}]", join(parts, ", "));
  return fmt::format("{{ {} }}", join(parts, ", "));
}

std::string Value::to_config() const {
  const auto assignment = [](const Value& item) {
    return toml_key(item.key) + " = " + item.to_toml() + '\n';
  };
  std::string top;
  std::string tables;
  for (const Value& item : items) {
    if (item.kind != Kind::table) {
      top += assignment(item);
      continue;
    }
    tables += fmt::format("{}[{}]\n", tables.empty() ? "" : "\n", toml_key(item.key));
    for (const Value& entry : item.items) tables += assignment(entry);
  }
  return top + tables;
}

std::string Field::place() const {
  if (value_->source->is_flag || path_.empty()) return value_->place();
  return fmt::format("{}: {}", value_->place(), abridge(path_));
}

std::string Field::message(std::string_view cause) const {
  return fmt::format("{}: {}", place(), cause);
}

void Field::reject(std::string_view wanted) const {
  fail(fmt::format("expected {}, but found {}", wanted, abridge(value_->to_toml())));
}

const std::string& Field::text() const {
  if (!is(Kind::text)) reject("text in quotes");
  return value_->text;
}

bool Field::boolean() const {
  if (!is(Kind::boolean)) reject("true or false");
  return value_->text == "true";
}

bool Field::is_plain_number() const {
  const std::string& text = value_->text;
  char before = '/';
  for (const char c : text) {
    const bool fits =
        is_digit(c) || c == '.' ||
        (c == '+' || c == '-' ? before == '/' || before == 'e' || before == 'E'
                              : std::string_view("eE_/").find(c) != std::string_view::npos &&
                                    (is_digit(before) || before == '.'));
    if (!fits) return false;
    before = c;
  }
  return std::ranges::count(text, '/') <= 1;
}

Rational Field::rational() const {
  if (!is(Kind::text) && !is_finite_number(*value_)) reject(R"(a number such as 0.25 or "1/3")");
  if (scope_ != nullptr && !is_plain_number()) return formula(0).at({});
  return blame([&] { return Rational::parse(value_->text); });
}

Formula Field::formula(std::size_t axes) const {
  if (!is(Kind::text) && !is_finite_number(*value_))
    reject(R"(a number, or a formula such as "x0 / 10")");
  return blame([&] {
    Formula result = scope_->parse(value_->text, place(), axes > 0);
    model::Expression::of(result).check_axes(axes);
    return result;
  });
}

double Field::real() const {
  const Rational exact = rational();
  return exact < Rational() ? -to_ext_float(Rational() - exact).to_double()
                            : to_ext_float(exact).to_double();
}

Rational Field::whole(std::string_view wanted) const {
  const bool is_formula = scope_ != nullptr && is(Kind::text);
  if (!is_finite_number(*value_) && !is_formula) reject(wanted);
  Rational number = rational();
  if (!is_whole(number) && is_formula)
    fail(fmt::format("{} is {}, but {} is needed; floor() rounds down", quote(value_->text),
                     abridge(to_display(number)), wanted));
  if (!is_whole(number)) reject(wanted);
  return number;
}

std::int64_t Field::integer() const {
  if (is(Kind::number)) {  // most are plain digits, and there can be millions
    std::int64_t plain = 0;
    const char* end = value_->text.data() + value_->text.size();
    const auto [stop, error] = std::from_chars(value_->text.data(), end, plain);
    if (error == std::errc{} && stop == end) return plain;
  }
  if (const auto number = to_signed(whole("a whole number"))) return *number;
  throw LimitError(message(abridge(value_->text) + " is past the limit for a whole number here"));
}

std::uint64_t Field::count(std::uint64_t least, std::uint64_t most) const {
  const std::string wanted = fmt::format("a whole number from {} to {}", least, with_commas(most));
  const Rational number = whole(wanted);
  if (number < Rational(least)) reject(wanted);
  const auto result = to_unsigned(number);
  if (result && *result <= most) return *result;
  throw LimitError(
      message(fmt::format("{} is past the limit of {}", abridge(value_->text), with_commas(most))));
}

std::size_t Field::choice(const std::vector<std::string>& words) const {
  if (!is(Kind::text)) reject(fmt::format("one of \"{}\"", join(words, "\", \"")));
  const auto found = std::find(words.begin(), words.end(), lower(trim(value_->text)));
  if (found == words.end()) {
    fail(fmt::format("{} is not known. {}", quote(value_->text), suggest(value_->text, words)));
  }
  return static_cast<std::size_t>(found - words.begin());
}

std::vector<Field> Field::list(std::string_view wanted) const {
  if (!is(Kind::list)) reject(wanted);
  std::vector<Field> elements;
  elements.reserve(value_->items.size());
  for (const Value& item : value_->items) {
    elements.emplace_back(item, fmt::format("{}[{}]", path_, elements.size()), scope_);
  }
  return elements;
}

std::vector<std::int64_t> Field::integers(std::string_view wanted) const {
  std::vector<std::int64_t> numbers;
  for (const Field& element : list(wanted)) numbers.push_back(element.integer());
  return numbers;
}

std::vector<Field> Field::entries(std::string_view wanted) const {
  if (!is(Kind::table)) reject(wanted);
  std::vector<Field> result;
  result.reserve(value_->items.size());
  for (const Value& item : value_->items)
    result.emplace_back(item, fmt::format("{}.{}", path_, item.key), scope_);
  return result;
}

void Field::check_keys(const std::vector<std::string>& known, std::string_view wanted) const {
  if (!is(Kind::table)) reject(wanted);
  for (const Value& item : value_->items) {
    if (std::find(known.begin(), known.end(), item.key) == known.end()) {
      Field(item, path_)
          .fail(fmt::format("unknown key {}. {}", quote(item.key), suggest(item.key, known)));
    }
  }
}

Field Field::operator[](std::string_view key) const {
  const Value* entry = value_->find(key);
  if (entry == nullptr) fail(fmt::format("the key {} is needed", quote(key)));
  return {*entry, path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key), scope_};
}

}  // namespace sojourn::input
