#include "simulate/fitted/goal.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "model/continuous.hpp"

namespace sojourn::simulate {
namespace {

/// Whether no exit holds where every variable is 0. A population would have died out there.
bool lives_on_at_zero(const ModelOutline& outline) {
  const Variables zeros(outline.variables.size());
  return std::ranges::all_of(outline.exits, [&](const ModelOutline::Exit& exit) {
    return exit.condition &&
           model::Program(*exit.condition, zeros.size()).run(zeros).numerator != 1;
  });
}

}  // namespace

std::shared_ptr<const Goal> Goal::of(const model::Model& model, const model::Question& question,
                                     const std::optional<Formula>& score) {
  if (model.ended_at_start() != Rational() || question.steps() == 0) return nullptr;
  for (const auto read : {outline_of_process, outline_of_lattice, outline_of_class}) {
    std::optional<ModelOutline> outline = read(model);
    if (!outline) continue;
    if (score) outline->score = model::Expression::of(*score).root();
    auto goal = std::make_shared<const Goal>(model, question, std::move(*outline));
    return goal->alternatives.empty() ? nullptr : goal;
  }
  return nullptr;
}

Goal::Goal(const model::Model& model, const model::Question& asked, ModelOutline read)
    : question(asked),
      outline(std::move(read)),
      is_continuous(asked.has_horizon() && model.in_continuous_time() != nullptr),
      horizon(is_continuous         ? model.in_continuous_time()->time()
              : asked.has_horizon() ? static_cast<double>(asked.steps())
                                    : 0) {
  for (ModelOutline::Exit& exit : outline.exits) {
    if (exit.event != model::no_event) ending_events_.insert(exit.event);
    if (exit.condition) exit.condition = normal_form(*exit.condition);
    if (!question.includes(exit.exit)) continue;
    if (!exit.condition) cases_.push_back({exit});
    for (const Node& one : exit.condition ? cases_of(*exit.condition) : std::vector<Node>()) {
      Case& added = cases_.emplace_back(Case{exit});
      added.program.emplace(added.condition.emplace(one), outline.variables.size());
    }
  }
  if (question.is_survival()) {
    outline.may_count = outline.may_count && !lives_on_at_zero(outline);
    alternatives.push_back(make_alternative({}));
  }
  constexpr std::size_t most = 64;
  const std::size_t count = std::min(most, cases_.size());
  for (std::size_t number = 0; number < count; ++number) {
    const std::size_t first = cases_.size() * number / count;
    const auto own = std::span(cases_).first(cases_.size() * (number + 1) / count).subspan(first);
    std::vector<std::string> names;
    for (Case& one : own) {
      one.alternative = number;
      const std::string& exit = model.exit_names()[one.exit];
      names.push_back(one.condition ? exit + ": " + text_of(*one.condition, outline.variables)
                      : one.event == model::no_event
                          ? exit
                          : fmt::format("{}: event {}", exit, one.event + 1));
    }
    alternatives.push_back(make_alternative(own));
    alternatives.back().name = abridge(join(names, "; "), 200);
  }
}

/// The variables that bear on these, nearest first. It marks the events that change any of them.
std::vector<std::uint32_t> Goal::close_over_events(std::set<std::uint32_t> variables,
                                                   std::vector<bool>& events) const {
  std::vector<std::vector<std::size_t>> changers(outline.variables.size());
  for (std::size_t event = 0; event < events.size(); ++event) {
    for (const std::uint32_t variable : outline.events[event].changes)
      changers[variable].push_back(event);
  }
  std::vector<std::uint32_t> order(variables.begin(), variables.end());
  const auto take_in = [&](std::size_t event) {
    events[event] = true;
    for (const std::uint32_t variable : outline.events[event].reads) {
      if (variables.insert(variable).second) order.push_back(variable);
    }
  };
  for (std::size_t event = 0; event < events.size(); ++event) {
    if (events[event]) take_in(event);
  }
  for (std::size_t next = 0; next < order.size();) {
    const std::uint32_t variable = order[next++];
    std::ranges::for_each(changers[variable], take_in);
  }
  return order;
}

Goal::Alternative Goal::make_alternative(std::span<const Case> cases) const {
  using Role = GuideInputs::Role;
  std::vector<std::pair<const ModelOutline::Exit*, Role>> exits;
  for (const Case& one : cases) exits.emplace_back(&one, Role::goal);
  for (const ModelOutline::Exit& exit : outline.exits) {
    if (!question.includes(exit.exit)) exits.emplace_back(&exit, Role::other_exit);
  }
  // Where every event takes a step's time, or an outline has only one, none can be left out.
  Alternative found{
      "", GuideInputs(outline.variables.size()),
      std::vector<bool>(outline.events.size(), counts_steps() || outline.events.size() == 1)};
  std::set<std::uint32_t> variables;
  for (const auto& [exit, role] : exits) {
    if (exit->condition) add_variables(*exit->condition, variables);
    if (exit->event != model::no_event) found.events[exit->event] = true;
  }
  found.variables = close_over_events(variables, found.events);
  for (const std::uint32_t variable : found.variables) found.inputs.add_variable(variable);
  for (const auto& [exit, role] : exits) {
    if (exit->condition) found.inputs.add_margins(*exit->condition, role);
    if (exit->event != model::no_event && role == Role::goal)
      found.inputs.add_margins(normal_form(outline.events[exit->event].formulas.front()), role);
  }
  if (outline.score) found.inputs.add_score(*outline.score);
  for (const auto& [exit, role] : exits) {
    if (exit->condition) found.inputs.add_guards(*exit->condition);
  }
  for (std::size_t event = 0; event < found.events.size(); ++event) {
    for (const Node& formula : outline.events[event].formulas) {
      if (found.events[event]) found.inputs.add_guards(formula);
    }
  }
  return found;
}

double Goal::credit(std::size_t alternative, std::uint32_t exit, std::uint32_t event,
                    const Variables& state) const {
  if (alternatives.size() == 1) return 1;
  if (!ending_events_.contains(event)) event = model::no_event;
  double own = 0;
  double all = 0;
  for (const Case& one : cases_) {
    if (one.exit != exit || one.event != event ||
        (one.program && one.program->run(state).numerator != 1))
      continue;
    ++all;
    own += one.alternative == alternative ? 1 : 0;
  }
  // Rounding may leave a walker in no case.
  return all > 0 ? own / all : 1 / static_cast<double>(alternatives.size());
}

}  // namespace sojourn::simulate
