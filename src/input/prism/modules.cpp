#include "input/prism/modules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/rational_math.hpp"
#include "core/text.hpp"
#include "input/prism/start.hpp"

namespace sojourn::input {
namespace {

using model::FormulaFault;
using model::Node;
using model::Parser;
using Rules = model::ProcessRules;

Node sum_of(std::vector<Node> terms) {
  if (terms.size() <= 1) return terms.empty() ? Node() : std::move(terms[0]);
  for (Node& term : terms)
    term.joined_by = &term == terms.data() ? Node::Operator::none : Node::Operator::plus;
  return model::folded({.kind = Node::Kind::arithmetic, .operands = std::move(terms)});
}

std::string read_action(Parser& parser, const PrismNames& names) {
  parser.expect("[");
  std::string action =
      fmt::format("[{}]", parser.token() == "]" ? "" : names.renamed(parser.name()));
  parser.expect("]");
  return action;
}

/// Whether `x' = value` adds a number to x.
bool is_increment(const Node& value, std::uint64_t variable) {
  return value.kind == Node::Kind::arithmetic && value.operands.size() == 2 &&
         value.operands[0].kind == Node::Kind::coordinate && value.operands[0].index == variable &&
         value.operands[1].kind == Node::Kind::number &&
         value.operands[1].joined_by <= Node::Operator::minus;
}

/// On one line, and without comments.
std::string command_text(const PrismOutline& text, std::size_t at) {
  std::string line;
  for (Parser parser = text.tokens(at); parser.token() != ";"; parser.next()) {
    if (parser.position() > at) line += ' ';
    line += parser.token();
    at = parser.position() + parser.token().size();
  }
  return line;
}

std::string renaming_text(const PrismOutline::Module& copy) {
  std::vector<std::string> pairs;
  pairs.reserve(copy.renaming.size());
  for (const auto& [from, to] : copy.renaming) pairs.push_back(fmt::format("{} for {}", to, from));
  return fmt::format("as {}, with {}", copy.original, join(pairs, ", "));
}

class ModuleReader {
 public:
  ModuleReader(const PrismOutline& text, PrismNames& names, Rules& rules)
      : text_(text), names_(names), rules_(rules) {}

  void read() {
    for (const std::size_t at : text_.globals) {
      Parser parser = names_.parser(text_, at);
      read_variable(parser);
    }
    std::vector<Parser> commands;
    for (const PrismOutline::Module& module : text_.modules) {
      names_.enter(module_ = &module);
      Parser& parser = commands.emplace_back(names_.parser(text_, module.body_at));
      while (parser.token() != "[" && parser.token() != "endmodule") read_variable(parser);
    }
    rules_.event_names.emplace_back("[]");
    for (std::size_t i = 0; i < commands.size(); ++i) {
      names_.enter(module_ = &text_.modules[i]);
      const std::string name(module_->name);
      if (!module_->renaming.empty()) rules_.facts.push_back({name, renaming_text(*module_)});
      while (commands[i].token() != "endmodule") {
        const std::size_t at = commands[i].position();
        read_command(commands[i]);
        if (module_->renaming.empty()) rules_.facts.push_back({name, command_text(text_, at)});
      }
    }
    names_.enter(nullptr);
    for (auto& [name, action] : actions_) add_events(action);
    if (text_.init) set_only_start(text_, names_, rules_);
  }

 private:
  struct Action {
    std::uint32_t name = 0;
    /// For each module that has it.
    std::vector<std::vector<Rules::Choice>> parts{};
    const PrismOutline::Module* last = nullptr;
    /// By global variable, the module whose commands for this action set it.
    std::map<std::uint32_t, const PrismOutline::Module*> writers{};
  };

  static std::int64_t read_whole(Parser& parser, std::string_view what) {
    const std::size_t at = parser.position();
    const Rational value = constant_value(parser.formula(), at, what);
    const std::optional<std::int64_t> whole = is_whole(value) ? to_signed(value) : std::nullopt;
    if (!whole || *whole > std::int64_t{1} << 52U || *whole < -(std::int64_t{1} << 52U))
      throw FormulaFault{at, fmt::format("{} is {}, but it must be whole, and of a size up to 2^52",
                                         what, abridge(to_display(value)))};
    return *whole;
  }

  void read_variable(Parser& parser) {
    const std::size_t at = parser.position();
    Rules::Variable variable{std::string(names_.renamed(parser.name()))};
    if (rules_.names.contains(variable.name) || names_.is_declared(variable.name))
      throw FormulaFault{
          at, abridge(variable.name) +
                  (module_ != nullptr && !module_->renaming.empty()
                       ? fmt::format(" is declared twice; the module {} must give it a new name",
                                     abridge(module_->name))
                       : " is declared twice")};
    if (rules_.variables.size() == limits::variables)
      throw FormulaFault{at, "the variables are past the limit of 4,096", true};
    parser.expect(":");
    if (parser.accept("bool")) {
      variable.type = Rules::Variable::Type::boolean;
      variable.range = {0, 1};
    } else if (parser.accept("[")) {
      const std::int64_t low = read_whole(parser, "the end of a range");
      parser.expect("..");
      variable.range = {low, read_whole(parser, "the end of a range")};
      parser.expect("]");
    } else if (!parser.accept("int")) {
      parser.unexpected("a range such as [0..9], bool or int");
    }
    const bool has_start = parser.accept("init");
    if (has_start && text_.init)
      throw FormulaFault{at, "a variable cannot have init of its own beside init ... endinit"};
    const std::int64_t start = has_start        ? read_whole(parser, "the start")
                               : variable.range ? variable.range->low
                                                : 0;
    if (variable.range && !variable.range->contains(start))
      throw FormulaFault{
          at, fmt::format("{} starts at {}, outside its range, {} to {}", abridge(variable.name),
                          start, variable.range->low, variable.range->high)};
    parser.expect(";");
    names_.count_work(parser.position() - at, at);
    variable.start = static_cast<double>(start);
    rules_.add_variable(std::move(variable));
    owners_.push_back(module_);
  }

  static bool is_at_updates(Parser ahead) {
    if (ahead.accept("true")) return ahead.token() == ";";
    if (!ahead.accept("(")) return false;
    ahead.next();
    return ahead.token() == "'";
  }

  std::vector<Rules::Update> read_updates(Parser& parser, Action& action) {
    std::vector<Rules::Update> updates;
    if (parser.accept("true")) return updates;
    while (updates.empty() || parser.accept("&")) {
      if (!parser.accept("(")) parser.unexpected("an update such as (x'=1), or true");
      const std::size_t at = parser.position();
      const std::string_view word = parser.name();
      names_.find(word, at);
      const std::string name = abridge(names_.renamed(word));
      const auto found = rules_.names.find(names_.renamed(word));
      if (found == rules_.names.end()) throw FormulaFault{at, name + " is no variable"};
      const auto variable = static_cast<std::uint32_t>(found->second.index);
      if (owners_[variable] != nullptr && owners_[variable] != module_)
        throw FormulaFault{at,
                           fmt::format("{} belongs to the module {}, so {} cannot set it", name,
                                       abridge(owners_[variable]->name), abridge(module_->name))};
      if (std::ranges::count(updates, variable, &Rules::Update::variable) > 0 ||
          (owners_[variable] == nullptr && action.name != 0 &&
           action.writers.emplace(variable, module_).first->second != module_))
        throw FormulaFault{at, name + " is set twice in one step"};
      parser.expect("'");
      parser.expect("=");
      Node value = parser.formula();
      parser.expect(")");
      const bool adds = is_increment(value, variable);
      if (adds) value = node_of({}, value.operands[1].joined_by, value.operands[1]);
      updates.push_back({variable, shared(std::move(value)), adds});
    }
    return updates;
  }

  void read_command(Parser& parser) {
    const std::size_t at = parser.position();
    const std::string name = read_action(parser, names_);
    Action& action = actions_[name];
    if (action.last == nullptr && name != "[]") {
      action.name = static_cast<std::uint32_t>(rules_.event_names.size());
      rules_.event_names.push_back(name);
      if (action.name == limits::events)
        throw FormulaFault{at, "the actions are past the limit of 65,535", true};
    }
    if (std::exchange(action.last, module_) != module_ &&
        (action.parts.empty() || action.name != 0))
      action.parts.emplace_back();
    Node guard = parser.formula();
    guard = shared(guard.kind == Node::Kind::all ? joined(guard.kind, std::move(guard.operands))
                                                 : std::move(guard));
    parser.expect("->");
    const std::string origin =
        text_.place(at) + (module_->renaming.empty()
                               ? ""
                               : fmt::format(" (in the module {})", abridge(module_->name)));
    const bool is_possible = guard.kind != Node::Kind::number || guard.number != Rational();
    std::vector<Node> weights;
    while (weights.empty() || parser.accept("+")) {
      const bool has_weight = !weights.empty() || !is_at_updates(parser);
      const Node& weight =
          weights.emplace_back(has_weight ? shared(parser.formula()) : Node{.number = 1});
      if (has_weight) parser.expect(":");
      Rules::Choice choice{guard, weight, read_updates(parser, action), origin};
      if (is_possible && (weight.kind != Node::Kind::number || weight.number != Rational()))
        action.parts.back().push_back(std::move(choice));
      if (++branches_ > limits::prism_updates)
        throw FormulaFault{at, "the commands' updates are past the limit of 2^19", true};
    }
    parser.expect(";");
    names_.count_work(parser.position() - at, at);
    if (rules_.has_rates) return;
    // As in PRISM, a small difference is taken for rounding.
    Node excess =
        node_of(Node::Kind::abs,
                {node_of(sum_of(std::move(weights)), Node::Operator::minus, {.number = 1})});
    Node is_wrong =
        joined(Node::Kind::all, {guard, node_of(std::move(excess), Node::Operator::greater,
                                                {.number = Rational(1, 100'000)})});
    if (is_wrong.kind != Node::Kind::number || is_wrong.number != Rational())
      action.parts.back().push_back({shared(std::move(is_wrong)),
                                     node_of({.number = 1}, Node::Operator::over, {}),
                                     {},
                                     origin,
                                     "the probabilities of this command do not add up to 1"});
  }

  /// Where the combinations are few, each becomes an event of its own, which is quicker to walk.
  void add_events(Action& action) {
    double combinations = 1;
    double choices = 0;
    for (const auto& part : action.parts) {
      combinations =
          part.empty() ? 0 : std::min(1e18, combinations * static_cast<double>(part.size()));
      choices += static_cast<double>(part.size());
    }
    if (combinations == 0) return;
    if (action.parts.size() > 1 &&
        (combinations > std::max(choices, 8.0) || action.parts.size() > 32)) {
      rules_.events.push_back({action.name, std::move(action.parts)});
      return;
    }
    std::vector<Rules::Choice> moves = std::move(action.parts.front());
    for (const auto& part : std::span(action.parts).subspan(1)) {
      for (const Rules::Choice& first : std::exchange(moves, {})) {
        for (const Rules::Choice& second : part) {
          Rules::Choice& both = moves.emplace_back(second.fault.empty() ? first : second);
          both.when = shared(joined(Node::Kind::all, {first.when, second.when}));
          if (!both.fault.empty()) continue;
          both.weight = second.weight.number == Rational(1)
                            ? first.weight
                            : shared(node_of(first.weight, Node::Operator::times, second.weight));
          both.updates.insert(both.updates.end(), second.updates.begin(), second.updates.end());
          both.origin += " with " + second.origin;
        }
      }
    }
    for (Rules::Choice& move : moves) rules_.events.push_back({action.name, {{std::move(move)}}});
  }

  const PrismOutline& text_;
  PrismNames& names_;
  Rules& rules_;
  const PrismOutline::Module* module_ = nullptr;
  /// By variable; null for a global one.
  std::vector<const PrismOutline::Module*> owners_;
  std::map<std::string, Action> actions_;
  std::size_t branches_ = 0;
};

Reward read_prism_reward(Parser parser, std::string name, const PrismNames& names,
                         const std::set<std::string>& actions) {
  // By action; those of the state are under "".
  std::map<std::string, std::vector<Node>> terms;
  while (parser.token() != "endrewards") {
    const std::size_t at = parser.position();
    const std::string action = parser.token() == "[" ? read_action(parser, names) : "";
    if (!action.empty() && !actions.contains(action))
      throw FormulaFault{at, "no command has the action " + abridge(action)};
    Node guard = parser.formula();
    parser.expect(":");
    terms[action].push_back(
        node_of(Node::Kind::choice, {shared(std::move(guard)), shared(parser.formula()), {}}));
    parser.expect(";");
  }
  Reward reward{std::move(name)};
  for (auto& [action, amounts] : terms) {
    const Formula amount = model::Expression::of_tree(sum_of(std::move(amounts)), reward.name);
    if (action.empty()) reward.state = amount;
    if (!action.empty()) reward.events.emplace(action, amount);
  }
  return reward;
}

}  // namespace

void read_modules(const PrismOutline& model, PrismNames& names, Rules& rules) {
  rules.has_rates = model.has_rates;
  model.locate([&] { ModuleReader(model, names, rules).read(); });
}

std::vector<Reward> read_prism_rewards(const PrismOutline& model, PrismNames& names,
                                       const Rules& rules) {
  const std::set actions(rules.event_names.begin(), rules.event_names.end());
  std::vector<Reward> rewards;
  for (const PrismOutline::Part& part : model.rewards) {
    const std::string name = part.name.empty()         ? std::to_string(rewards.size() + 1)
                             : part.name == "lifetime" ? "reward lifetime"
                                                       : std::string(part.name);
    if (rewards.size() == limits::rewards)
      model.fail({part.at, "the rewards are past the limit of 1,000", true});
    if (std::ranges::count(rewards, name, &Reward::name) > 0)
      model.fail({part.at, fmt::format("the rewards {} are declared twice", quote(name))});
    rewards.push_back(model.locate(
        [&] { return read_prism_reward(names.parser(model, part.at), name, names, actions); }));
  }
  return rewards;
}

}  // namespace sojourn::input
