#include "input/prism/outline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::input {
namespace {

using model::FormulaFault;
using model::Parser;

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

/// Returns where the part began.
std::size_t skip_past(Parser& parser, std::string_view end) {
  const std::size_t first = parser.position();
  for (; !parser.accept(end); parser.next()) {
    const std::string_view token = parser.token();
    if (token.empty() || token == "module" || token == "endmodule" || token == "const" ||
        token == "formula" || token == "label")
      parser.unexpected(end);
  }
  return first;
}

}  // namespace

void refuse_in_prism(std::size_t position, std::string_view what, std::string_view instead) {
  throw FormulaFault{position, fmt::format("{} is not supported; Sojourn reads {}", what, instead)};
}

std::optional<std::string_view> accept_quoted(Parser& parser) {
  const std::string_view token = parser.token();
  if (token.size() < 2 || token.front() != '"') return std::nullopt;
  parser.next();
  return token.substr(1, token.size() - 2);
}

PrismOutline::PrismOutline(std::string name, std::string text, Holds holds, bool is_file)
    : name_(std::move(name)), text_(std::move(text)), is_file_(is_file) {
  for (std::size_t end = text_.find('\n'); end != std::string::npos;
       end = text_.find('\n', end + 1))
    line_starts_.push_back(end + 1);
  locate([&] {
    Parser parser = tokens(0);
    if (holds == Holds::model) read_model(parser);
    while (!parser.token().empty()) {
      if (!parser.accept(";") && !read_definition(parser)) read_property(parser);
    }
  });
}

std::size_t PrismOutline::line_of(std::size_t position) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, position) -
                                  line_starts_.begin());
}

std::string PrismOutline::place(std::size_t position) const {
  return is_file_ ? fmt::format("{}:{}", name_, line_of(position)) : name_;
}

void PrismOutline::fail(const FormulaFault& fault) const {
  const std::size_t position = std::min(fault.position, text_.size());
  const std::size_t first = line_starts_[line_of(position) - 1];
  const std::string_view line = text().substr(first, text_.find('\n', first) - first);
  const std::string message =
      fmt::format("{}: {}{}", place(position), fault.cause,
                  line.empty() ? "" : model::point_to(line, position - first));
  if (fault.is_limit) throw LimitError(message);
  throw InputError(message);
}

bool PrismOutline::read_definition(Parser& parser) {
  using Kind = Definition::Kind;
  const bool is_constant = parser.accept("const");
  const bool is_label = !is_constant && parser.accept("label");
  Kind kind = Kind::integer;
  if (is_label || (!is_constant && parser.accept("formula"))) {
    kind = Kind::formula;
  } else if (parser.accept("rate") || parser.accept("prob") ||
             (is_constant && parser.accept("double"))) {
    kind = Kind::real;
  } else if (!is_constant) {
    return false;
  } else if (!parser.accept("int") && parser.accept("bool")) {
    kind = Kind::boolean;
  }
  const std::size_t at = parser.position();
  const std::string_view name = parser.token();
  if (!is_label) parser.name();
  if (is_label && !accept_quoted(parser)) parser.unexpected("a name in quotes");
  const bool is_open = kind != Kind::formula && parser.accept(";");
  if (!is_open) parser.expect("=");
  if (!definitions
           .emplace(
               name,
               Definition{kind, at, is_open ? std::nullopt : std::optional(skip_past(parser, ";"))})
           .second)
    throw FormulaFault{at, abridge(name) + " is declared twice"};
  return true;
}

void PrismOutline::read_model(Parser& parser) {
  constexpr std::string_view kinds = "a dtmc or a ctmc";
  bool has_kind = false;
  std::map<std::string_view, Module> known;
  while (!parser.token().empty()) {
    const std::string_view word = parser.token();
    const std::size_t at = parser.position();
    if (read_definition(parser)) continue;
    if (parser.accept("module")) {
      read_module(parser, known);
    } else if (parser.accept("global")) {
      globals.push_back(skip_past(parser, ";"));
    } else if (parser.accept("rewards")) {
      // A label in a guard would look the same, but PRISM allows none there.
      const std::string_view name = accept_quoted(parser).value_or("");
      rewards.push_back({name, skip_past(parser, "endrewards")});
    } else if (!init && parser.accept("init")) {
      init = skip_past(parser, "endinit");
    } else if (!has_kind && is_one_of(word, "dtmc probabilistic ctmc stochastic")) {
      has_kind = true;
      has_rates = word == "ctmc" || word == "stochastic";
      parser.next();
    } else if (is_one_of(word,
                         "mdp nondeterministic pta pomdp popta ctmdp ma smg csg tptg lts idtmc "
                         "imdp ipomdp")) {
      refuse_in_prism(
          at,
          fmt::format("a model of the kind {}",
                      word == "mdp" || word == "nondeterministic" ? "mdp (an MDP)" : word),
          kinds);
    } else if (word == "system") {
      refuse_in_prism(at, "system ... endsystem",
                      "modules that synchronise on all the actions that they share");
    } else {
      parser.unexpected("dtmc, ctmc, const, formula, label, global, module, rewards or init");
    }
  }
  if (modules.empty())
    throw FormulaFault{0, "there is no module, so this is no model in PRISM's language"};
  if (!has_kind)
    refuse_in_prism(modules.front().body_at,
                    "a model that does not name its kind, which makes it an MDP,", kinds);
  // A module may rename one that comes after it.
  for (Module& module : modules) {
    if (module.renaming.empty()) continue;
    const auto base = known.find(tokens(module.body_at).token());
    if (base == known.end() || !base->second.renaming.empty())
      throw FormulaFault{module.body_at, "no module of this name is written out"};
    for (const auto& [from, to] : module.renaming) {
      for (const std::string_view name : {from, to}) {
        if (const auto found = definitions.find(name);
            found != definitions.end() && found->second.kind == Definition::Kind::formula)
          throw FormulaFault{
              module.body_at,
              fmt::format("the formula {} cannot be in a renaming; rename the variables in it",
                          abridge(name))};
      }
    }
    module.body_at = base->second.body_at;
    module.original = base->first;
  }
}

void PrismOutline::read_module(Parser& parser, std::map<std::string_view, Module>& known) {
  const std::size_t at = parser.position();
  Module module{parser.name(), 0};
  if (parser.accept("=")) {
    module.body_at = parser.position();
    parser.name();
    for (parser.expect("["); module.renaming.empty() || parser.accept(",");) {
      const std::size_t entry = parser.position();
      const std::string_view from = parser.name();
      parser.expect("=");
      if (!module.renaming.emplace(from, parser.name()).second)
        throw FormulaFault{entry, abridge(from) + " is renamed twice"};
    }
    parser.expect("]");
    parser.expect("endmodule");
  } else {
    module.body_at = skip_past(parser, "endmodule");
  }
  if (!known.emplace(module.name, module).second)
    throw FormulaFault{at, fmt::format("the module {} is declared twice", abridge(module.name))};
  modules.push_back(std::move(module));
}

// Older files have no semicolons, and begin each property on a new line.
void PrismOutline::read_property(Parser& parser) {
  Parser ahead = parser;
  const std::optional<std::string_view> name = accept_quoted(ahead);
  const bool is_named = name && ahead.accept(":");
  if (is_named) parser = ahead;
  Part property{is_named ? *name : "", parser.position(), parser.position()};
  for (std::ptrdiff_t depth = 0; !parser.token().empty() && !parser.accept(";");) {
    const std::string_view token = parser.token();
    depth += token == "[" || token == "(" ? 1 : token == "]" || token == ")" ? -1 : 0;
    property.end = parser.position() + token.size();
    parser.next();
    const bool may_end = depth <= 0 && (token == "]" || token == ")") &&
                         line_of(parser.position()) > line_of(property.end - 1);
    if (may_end && parser.token().find_first_of("[&|=<>+-*/?") != 0) break;
  }
  properties.push_back(property);
}

}  // namespace sojourn::input
