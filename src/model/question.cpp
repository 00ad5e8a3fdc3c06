#include "model/question.hpp"

#include <fmt/format.h>

#include "core/digest.hpp"
#include "core/field_error.hpp"
#include "core/text.hpp"

namespace sojourn::model {

Question::Question(const Model& model, const std::optional<ExitQuestion>& question)
    : steps_(question && question->ever ? no_horizon : model.steps()) {
  if (!question) return;
  std::vector<std::string> names = model.exit_names();
  names.back() = "any";  // in place of "never"
  const auto count = std::ranges::count(names, question->name);
  if (count > 1)
    throw FieldError("exit", R"("any" stands for all exits, but one has that name too; rename it)");
  if (count == 0) {
    constexpr std::size_t most_listed = 30;
    if (names.size() > most_listed) names.erase(names.begin() + most_listed, names.end() - 1);
    for (std::string& name : names) name = abridge(name);
    throw FieldError("exit", fmt::format("{} is no exit of this model. {}", quote(question->name),
                                         suggest(question->name, names)));
  }
  for (const std::string& name : names)
    exits_.push_back(question->name == "any" || name == question->name);
  exits_.back() = false;
}

std::uint64_t Question::hash() const {
  std::uint64_t key = is_survival() ? 0 : key_of("exit", has_horizon());
  for (std::size_t exit = 0; exit < exits_.size(); ++exit) {
    if (exits_[exit]) key = key_of(key, exit);
  }
  return key;
}

}  // namespace sojourn::model
