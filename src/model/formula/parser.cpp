// Recursive descent, with Python's precedence.

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "core/text.hpp"
#include "model/formula/expression.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::model {
namespace {

using Kind = Node::Kind;
using Operator = Node::Operator;

struct Symbol {
  std::string_view text;
  Operator meaning = Operator::none;
};

/// Operators of one precedence, from the loosest to the tightest.
struct Level {
  Kind kind;
  std::array<Symbol, 6> symbols;
};

constexpr std::array<Level, 5> levels{{
    {Kind::any, {{{"or"}}}},
    {Kind::all, {{{"and"}}}},
    {Kind::comparison,
     {{{"<", Operator::less},
       {"<=", Operator::at_most},
       {">", Operator::greater},
       {">=", Operator::at_least},
       {"==", Operator::equal},
       {"!=", Operator::unequal}}}},
    {Kind::arithmetic, {{{"+", Operator::plus}, {"-", Operator::minus}}}},
    {Kind::arithmetic, {{{"*", Operator::times}, {"/", Operator::over}, {"%", Operator::modulo}}}},
}};

struct Function {
  std::string_view name;
  Kind kind;
  std::size_t fewest;
  std::size_t most;
  std::string_view usage;
};

constexpr std::array<Function, 6> functions{{
    {"abs", Kind::abs, 1, 1, "abs(a)"},
    {"floor", Kind::floor, 1, 1, "floor(a)"},
    {"if", Kind::choice, 3, 3, "if(condition, a, b)"},
    {"max", Kind::max, 2, limits::formula_characters, "max(a, b, ...)"},
    {"min", Kind::min, 2, limits::formula_characters, "min(a, b, ...)"},
    {"random", Kind::random, 1, 1, "random(seed)"},
}};

/// What other languages write, and what to write here.
constexpr std::array<std::array<std::string_view, 2>, 9> foreign{{{"**", "^"},
                                                                  {"//", "floor(a / b)"},
                                                                  {"=", "=="},
                                                                  {"&", "and"},
                                                                  {"|", "or"},
                                                                  {"!", "not"},
                                                                  {"if", "if(condition, a, b)"},
                                                                  {"?", "if(condition, a, b)"},
                                                                  {"\u2212", "-"}}};

bool is_letter(char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_in_word(char c) { return is_letter(c) || is_digit(c); }
bool is_keyword(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

const Function* find_function(std::string_view name) {
  const auto* found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : found;
}

std::optional<std::uint64_t> axis_named(std::string_view word) {
  if (word.size() != 2 || word[0] != 'x' || !is_digit(word[1])) return std::nullopt;
  return word[1] - '0';
}

/// A part whose value is known becomes a number. One with a fault stays, since a branch that is
/// never taken may have one.
Node folded(Node node) {
  const auto is_number = [](const Node& operand) { return operand.kind == Kind::number; };
  if (node.kind == Kind::choice && is_number(node.operands[0]))
    return std::move(node.operands[node.operands[0].number != Rational() ? 1 : 2]);
  if (!std::ranges::all_of(node.operands, is_number)) return node;
  try {
    return {.position = node.position, .number = evaluate(node, {})};
  } catch (const FormulaFault&) {
    return node;
  }
}

class Parser {
 public:
  Parser(std::string_view text, const NameLookup& names) : text_(text), names_(names) { next(); }

  Node whole() {
    Node root = binary(0);
    if (!token_.empty()) unexpected("an operator such as + or *");
    return root;
  }

 private:
  [[nodiscard]] std::size_t token_length(std::string_view rest) const {
    std::size_t end = 0;
    const auto take = [&](auto belongs) {
      while (end < rest.size() && belongs(rest[end])) ++end;
    };
    if (is_letter(rest[0])) {
      take(is_in_word);
      return end;
    }
    take([](char c) { return is_digit(c) || c == '.' || c == '_'; });
    if (end > 0) {
      const std::string_view after = rest.substr(end);
      const std::size_t digit = after.size() > 1 && (after[1] == '-' || after[1] == '+') ? 2 : 1;
      if (after.size() > digit && (after[0] == 'e' || after[0] == 'E') && is_digit(after[digit])) {
        end += digit;
        take([](char c) { return is_digit(c) || c == '_'; });
      }
      return end;
    }
    for (const std::string_view pair : {"<=", ">=", "==", "!=", "**", "//"}) {
      if (rest.starts_with(pair)) return 2;
    }
    return std::max<std::size_t>(1, utf8_length(rest));
  }

  void next() {
    for (at_ += token_.size(); at_ < text_.size() && is_blank(text_[at_]);) ++at_;
    token_ = text_.substr(at_, at_ < text_.size() ? token_length(text_.substr(at_)) : 0);
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    for (const auto& [typed, ours] : foreign) {
      if (token_ == typed) throw FormulaFault{at_, fmt::format("for {}, write {}", typed, ours)};
    }
    throw FormulaFault{at_, fmt::format("expected {}, but found {}", wanted,
                                        token_.empty() ? "the end" : quote(token_))};
  }

  template <typename Parse>
  Node nested(Parse parse) {
    if (++depth_ > limits::formula_depth)
      throw FormulaFault{
          at_, fmt::format("the nesting is past the limit of {}", limits::formula_depth), true};
    Node node = parse();
    --depth_;
    return node;
  }

  static Node combine(Kind kind, Node first) {
    Node node{kind, first.position};
    first.joined_by = Operator::none;
    node.operands.push_back(std::move(first));
    return node;
  }

  static void join(Node& node, Operator by, std::size_t at, Node operand) {
    operand.joined_by = by;
    operand.joined_at = at;
    node.operands.push_back(std::move(operand));
  }

  Node binary(std::size_t level) {
    if (level == levels.size()) return signed_power();
    const auto& [kind, symbols] = levels.at(level);
    if (kind == Kind::comparison && accept("not"))
      return folded(combine(Kind::negation, nested([&] { return binary(level); })));
    Node node = combine(kind, binary(level + 1));
    while (!token_.empty()) {
      const auto* symbol = std::ranges::find(symbols, token_, &Symbol::text);
      if (symbol == symbols.end()) break;
      const std::size_t at = at_;
      next();
      join(node, symbol->meaning, at, binary(level + 1));
    }
    return node.operands.size() == 1 ? std::move(node.operands[0]) : folded(std::move(node));
  }

  Node signed_power() {
    const auto inner = [&] { return nested([&] { return signed_power(); }); };
    std::size_t at = at_;
    if (accept("+")) return inner();
    if (accept("-")) {
      Node node = combine(Kind::arithmetic, {.position = at});
      join(node, Operator::minus, at, inner());
      return folded(std::move(node));
    }
    Node base = primary();
    at = at_;
    if (!accept("^")) return base;
    Node node = combine(Kind::power, std::move(base));
    join(node, Operator::none, at, inner());
    return folded(std::move(node));
  }

  Node primary() {
    const std::size_t at = at_;
    const std::string_view word = token_;
    if (accept("(")) {
      Node node = nested([&] { return binary(0); });
      if (!accept(")")) unexpected("an operator or )");
      return node;
    }
    if (word.empty() || is_keyword(word) || (!is_in_word(word[0]) && word[0] != '.'))
      unexpected("a number, a name or (");
    next();
    if (!is_letter(word[0])) return {.position = at, .number = number(word, at)};
    if (const Function* function = find_function(word)) return call(*function, at);
    if (const auto axis = axis_named(word))
      return {.kind = Kind::coordinate, .position = at, .index = *axis};
    if (const Rational* value = names_.find(word)) return {.position = at, .number = *value};
    if (token_ == "(")
      throw FormulaFault{at, fmt::format("{} is no function here: formulas are exact in fractions, "
                                         "and have abs, floor, if, max, min and random",
                                         quote(word))};
    throw FormulaFault{at,
                       fmt::format("{} is not a number or a parameter{}{}", quote(word),
                                   names_.has_coordinates ? ", nor a coordinate such as x0" : "",
                                   names_.known.empty() ? "" : ". " + suggest(word, names_.known))};
  }

  static Rational number(std::string_view word, std::size_t at) {
    try {
      return Rational::parse(word);
    } catch (const LimitError& error) {
      throw FormulaFault{at, error.what(), true};
    } catch (const InputError& error) {
      throw FormulaFault{at, error.what()};
    }
  }

  Node call(const Function& function, std::size_t at) {
    Node node{function.kind, at};
    if (!accept("(")) unexpected(function.usage);
    while (token_ != ")" && (node.operands.empty() || accept(",")))
      join(node, Operator::none, at_, nested([&] { return binary(0); }));
    if (!accept(")")) unexpected("an operator, a comma or )");
    if (node.operands.size() < function.fewest || node.operands.size() > function.most)
      throw FormulaFault{at, fmt::format("{} cannot take {}; write {}", function.name,
                                         counted(node.operands.size(), "value"), function.usage)};
    if (function.kind != Kind::random) return folded(std::move(node));
    const Node& seed = node.operands.front();
    if (seed.kind != Kind::number)
      throw FormulaFault{seed.position,
                         "the seed must be one number for all cells, as in random(1), which is "
                         "already different on each"};
    return {.kind = Kind::random, .position = at, .index = key_of(seed.number.to_string())};
  }

  std::string_view text_;
  const NameLookup& names_;
  std::string_view token_;  // empty at the end
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Node parse_formula(std::string_view text, const NameLookup& names) {
  return Parser(text, names).whole();
}

std::vector<std::string_view> names_in(std::string_view text) {
  std::vector<std::string_view> names;
  for (const char* at = text.begin();
       (at = std::find_if(at, text.end(), is_in_word)) != text.end();) {
    const char* const first = at;
    at = std::find_if(at, text.end(), [](char c) { return !is_in_word(c) && c != '.'; });
    if (is_letter(*first)) names.emplace_back(first, at);
  }
  return names;
}

std::string fault_in_name(std::string_view name) {
  if (name.empty() || !is_letter(name[0]) || !std::ranges::all_of(name, is_in_word))
    return fmt::format("{} cannot name a parameter: use the letters a to z, then also digits or _",
                       quote(name));
  if (is_keyword(name) || find_function(name) != nullptr || axis_named(name) || name == "inf" ||
      name == "nan")
    return fmt::format("{} cannot name a parameter, as it has a meaning of its own", quote(name));
  return "";
}

}  // namespace sojourn::model
