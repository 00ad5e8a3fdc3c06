#include "input/prism/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/rational_math.hpp"
#include "core/text.hpp"
#include "input/files.hpp"
#include "input/prism/modules.hpp"
#include "input/prism/property.hpp"

namespace sojourn::input {
namespace {

std::unique_ptr<const PrismOutline> outline_of(const Field& key, SourceFiles& files,
                                               PrismOutline::Holds holds) {
  const SourceFile file = files.open(key);
  std::string bytes = key.blame([&] {
    return read_file(file.path, limits::prism_bytes, "the limit for a file in PRISM's language");
  });
  return std::make_unique<const PrismOutline>(
      file.context.name, decode_text(std::move(bytes), file.context.name), holds);
}

std::vector<std::string> property_names(const PrismOutline& file) {
  std::vector<std::string> names;
  names.reserve(file.properties.size());
  for (const PrismOutline::Part& one : file.properties)
    names.push_back(one.name.empty() ? std::to_string(names.size() + 1) : std::string(one.name));
  return names;
}

/// By its name, or else by its number.
const PrismOutline::Part& find_property(const Field& key, const PrismOutline* file) {
  std::string_view name = trim(key.value().text);
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
    name = name.substr(1, name.size() - 2);
  if (file == nullptr)
    key.reject("a property such as P=? [ F x=5 ], or else a file of them under `properties`");
  if (const auto found = std::ranges::find(file->properties, name, &PrismOutline::Part::name);
      !name.empty() && found != file->properties.end())
    return *found;
  for (std::size_t i = 0; i < file->properties.size(); ++i) {
    if (name == std::to_string(i + 1)) return file->properties[i];
  }
  key.fail(fmt::format(
      "{} is not the name or the number of a property in the file, which has {}. {}", quote(name),
      file->properties.size(), model::suggest_nearest(name, property_names(*file))));
}

void add_facts(const PrismOutline& text, const PrismNames& names, model::ProcessRules& rules) {
  std::vector<std::string> modules;
  modules.reserve(text.modules.size());
  for (const PrismOutline::Module& module : text.modules) modules.emplace_back(module.name);
  const std::vector<model::Fact> commands = std::exchange(
      rules.facts, {{text.has_rates ? "CTMC of modules" : "DTMC of modules", join(modules, ", ")}});
  if (!names.given().empty()) rules.facts.push_back({"constants", join(names.given(), ", ")});
  if (rules.event_names.size() > 1)
    rules.facts.push_back({"actions", join(std::span(rules.event_names).subspan(1), ", ")});
  if (rules.property) rules.facts.push_back({"property", rules.property->text});
  if (!rules.exit_names.empty()) rules.facts.push_back({"exits", join(rules.exit_names, ", ")});
  rules.facts.insert(rules.facts.end(), commands.begin(), commands.end());
}

}  // namespace

Walk read_prism(const Settings& settings, SourceFiles& files, Horizon horizon,
                std::vector<Reward>& rewards) {
  using Holds = PrismOutline::Holds;
  const auto text = outline_of(settings.need("prism", ""), files, Holds::model);
  const auto properties = settings.get("properties");
  const auto file = properties ? outline_of(*properties, files, Holds::properties) : nullptr;
  const auto asked = settings.get("property");
  std::optional<PrismOutline> typed;
  if (asked && asked->value().text.find('[') != std::string::npos) {
    typed.emplace(asked->value().place(), asked->text(), Holds::properties, false);
    if (typed->properties.size() != 1)
      asked->fail("this must be one property; a sweep can list several");
  }

  model::ProcessRules rules{.first_return = false};
  PrismNames names(rules, settings.scope());
  for (const PrismOutline* one :
       {text.get(), file.get(), typed ? &std::as_const(*typed) : nullptr}) {
    if (one != nullptr) names.declare(*one);
  }
  read_modules(*text, names, rules);
  rewards = read_prism_rewards(*text, names, rules);
  std::optional<Rational> bound;
  if (typed) {
    bound = read_property(*typed, typed->properties.front(), names, rewards, rules);
  } else if (asked) {
    const PrismOutline::Part& property = find_property(*asked, file.get());
    bound = read_property(*file, property, names, rewards, rules);
  } else if (horizon == Horizon::needed && settings.find("steps") == nullptr &&
             settings.find("time") == nullptr) {
    settings.fail(fmt::format(
        "a property is needed: give --property 'P=? [ F x=5 ]', or property under [question]{}",
        file ? ". The file has " + abridge(join(property_names(*file), ", "), 300) : ""));
  }
  add_facts(*text, names, rules);
  for (const auto& [name, value] : names.values()) rules.names.emplace(name, value);

  for (const std::string_view key : {"steps", "time"}) {
    const auto field = rules.property ? settings.get(key) : std::nullopt;
    if (field && bound)
      field->fail("the property has a bound, which is the horizon; remove this key");
    if (field && files.context().notify)
      files.context().notify(field->message(
          "the property has no bound, so this is only the horizon of curves and laws"));
  }
  if (rules.property && horizon == Horizon::needed) horizon = Horizon::optional;
  if (horizon == Horizon::ignored) bound.reset();
  std::optional<ContinuousTime> time;
  if (rules.has_rates) time = read_time(settings, horizon);
  if (time && bound) time->horizon = *bound;
  const std::uint64_t steps =
      time ? 0 : read_steps(settings, horizon) + to_unsigned(bound.value_or(0)).value_or(0);
  return settings.locate_errors(
      [&] { return walk_of(model::make_process(std::move(rules), steps, time)); });
}

}  // namespace sojourn::input
