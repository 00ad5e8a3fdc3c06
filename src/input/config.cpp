#include "input/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/files.hpp"
#include "input/landscape_reader.hpp"
#include "input/toml.hpp"
#include "model/goal.hpp"
#include "model/lattice/board_model.hpp"
#include "sojourn/core/version.hpp"

namespace sojourn::input {
namespace {

using Kind = Value::Kind;

const Value* model_table_in(const Value& root) {
  for (const std::string_view name : model_tables) {
    if (const Value* table = root.find(name)) return table;
  }
  return nullptr;
}

/// A key in the wrong table gets better advice than the nearest spelling.
void refuse_misplaced(const Value& table, std::string_view name) {
  for (const Value& item : table.items) {
    const KeyInfo* key = find_key(item.key);
    if (key != nullptr && !key->is_in(name)) {
      Field(item, item.key).fail("this key belongs under " + key->tables());
    }
  }
}

std::vector<Override> flags_of(const Provenance& from) {
  std::vector<Override> flags;
  for (const std::string& flag : from.flags) {
    const std::size_t end = flag.find('=');
    const auto key = std::ranges::find(keys(), flag.substr(0, end), &KeyInfo::flag);
    if (key == keys().end() && flag.substr(0, end) != set_flag.flag())
      throw InputError("unknown flag " + quote(flag));
    flags.push_back({key == keys().end() ? &set_flag : &*key, flag.substr(end + 1)});
  }
  return flags;
}

Value parse_override(const Override& flag) {
  const auto& [key, typed] = flag;
  const std::size_t sign = key == &set_flag ? typed.find('=') : 0;
  if (sign == std::string::npos)
    throw InputError(fmt::format("--set: expected a name and a value, such as n=30, but found {}",
                                 quote(typed)));
  const std::string_view name = trim(std::string_view(typed).substr(0, sign));
  Value value = key == &set_flag ? parse_flag("--set " + printable(name), typed.substr(sign + 1))
                                 : parse_flag(key->flag(), typed, key->form);
  value.key =
      key == &set_flag ? fmt::format("{}{}", parameter_prefix, name) : std::string(key->name);
  return value;
}

/// Parsed, and built into a model, each value takes far more than its text.
void require_room_to_parse(std::string_view text, const FileContext& context) {
  constexpr double bytes_per_value = 500;
  const auto values =
      std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '='; });
  require_memory(bytes_per_value * static_cast<double>(values),
                 {.memory_limit = context.memory_limit},
                 fmt::format("the config, with about {} values,",
                             with_commas(static_cast<std::uint64_t>(values))),
                 "give cells as a map, edges as a file, or split the sweep");
}

void forget_lines(Value& value) {
  value.line = 0;
  std::ranges::for_each(value.items, forget_lines);
}

CsvLayout read_layout(const Settings& settings) {
  CsvLayout layout;
  if (const auto field = settings.get("header")) layout.header = field->boolean();
  if (const auto field = settings.get("row_names")) layout.row_names = field->boolean();
  if (const auto field = settings.get("decimal"))
    layout.decimal = field->choice({".", ","}) == 0 ? DecimalMark::point : DecimalMark::comma;
  return layout;
}

}  // namespace

ConfigText load_config(const std::filesystem::path& path) {
  return {path, read_file(path, limits::config_bytes, "the limit for a config")};
}

ConfigSource source_of(ConfigText text) {
  ConfigSource source{std::move(text.bytes), text.path.string()};
  // A pipe has no folder of its own, so its maps are sought in the working one.
  if (std::error_code error; is_regular_file(text.path, error) && text.path != "/dev/stdin")
    source.folder = text.path.parent_path();
  return source;
}

Config::Config(ConfigSource source, FileContext context)
    : path_(source.name), files_(std::move(context)) {
  const Source origin{.name = path_.empty()  ? "the command line"
                              : path_ == "-" ? "<stdin>"
                                             : printable(source.name),
                      .folder = source.folder,
                      .is_flag = path_.empty()};
  provenance_.config_name = path_.filename().string();
  provenance_.config_text = decode_text(std::move(source.text), origin.name);
  require_room_to_parse(provenance_.config_text, files_.context());
  provenance_.version = version();
  Value tree = parse_toml(provenance_.config_text, std::make_shared<const Source>(origin));
  tree.line = 0;
  if (!source.numbered) forget_lines(tree);
  root_ = std::make_shared<const Value>(std::move(tree));
  check_tables();
  files_.add(source.stand_ins);

  const Field root(*root_, "");
  if (root.has("title")) provenance_.title = root["title"].text();
  if (root.has("sweep")) find_swept(root["sweep"], "");
}

Config::Config(ConfigText text, const std::vector<Override>& flags, FileContext context)
    : Config(source_of(std::move(text)), std::move(context)) {
  override_with(flags);
}

Config::Config(const Config& base, FileContext context)
    : path_(base.path_),
      root_(base.root_),
      flags_(base.flags_),
      provenance_(base.provenance_),
      files_(base.files_, std::move(context)),
      maps_(files_, base.maps_),
      chains_(files_, base.chains_),
      walks_(base.walks_) {
  if (base.has_sweep()) find_swept(Field(*root_, "")["sweep"], "");
}

void Config::override_with(const std::vector<Override>& flags, const StandIns& stand_ins) {
  files_.add(stand_ins);
  for (const Override& flag : flags) {
    flags_.push_back(std::make_shared<const Value>(parse_override(flag)));
    provenance_.flags.push_back(fmt::format("{}={}", flag.key->flag(), flag.text));
  }
}

Config::Config(const Provenance& from, FileContext context)
    : Config(ConfigText{from.config_name, from.config_text}, flags_of(from), std::move(context)) {}

void Config::check_tables() const {
  const Field root(*root_, "");
  refuse_misplaced(*root_, "");
  std::vector<std::string> known{"title", "parameters", "question", "simulate",
                                 "exact", "sweep",      "validate"};
  known.insert(known.begin() + 1, model_tables.begin(), model_tables.end());
  root.check_keys(known, "");
  for (const Value& table : root_->items) {
    const std::string& name = table.key;
    if (!is_model_table(name) && name != "question" && name != "simulate" && name != "validate")
      continue;
    if (is_model_table(name) && &table != model_table_in(*root_))
      root[name].fail(
          fmt::format("[{}] is given too; a config has one model", model_table_in(*root_)->key));
    refuse_misplaced(root[name].value(), name);
    root[name].check_keys(key_names(name), fmt::format("a table, [{}]", name));
  }
  if (root.has("exact")) root["exact"].check_keys({"max_operations"}, "a table, [exact]");
}

void Config::find_swept(const Field& table, std::string_view only) {
  std::vector<std::string> known = key_names(only);
  if (only.empty()) {
    known.insert(known.end(), model_tables.begin(), model_tables.end());
    known.insert(known.end(), {"parameters", "question", "simulate", "cases"});
  }
  const Value* parameters = root_->find("parameters");
  for (const Value& item : table.value().items) {
    if (parameters != nullptr && parameters->find(item.key) != nullptr &&
        std::ranges::count(known, item.key) == 0)
      table[item.key].fail(fmt::format("to sweep this parameter, write parameters.{}", item.key));
  }
  table.check_keys(known, "a table of lists, such as steps = [10, 30]");
  for (const Value& item : table.value().items) {
    const Field field = table[item.key];
    if (item.key == "cases") {
      expand_cases(field);
      continue;
    }
    if (item.key == "parameters") {
      for (const Field& list : field.entries("a table of lists, such as parameters.n = [10, 20]")) {
        Value& copy = swept_parameters_.emplace_back(list.value());
        copy.key.insert(0, parameter_prefix);
        add_swept(Field(copy, "sweep." + copy.key));
      }
    } else if (find_key(item.key) == nullptr) {  // walk.steps = [...]
      find_swept(field, item.key);
    } else {
      add_swept(field);
    }
  }
}

void Config::add_swept(const Field& list) {
  if (list.is(Kind::table))
    list.fail("part of a key cannot be swept; make that part a formula, and sweep its parameter");
  if (!list.is(Kind::list) || list.value().items.empty())
    list.reject("a list of the values to try, with at least one");
  if (std::ranges::find(swept_, list.value().key, &Value::key) != swept_.end())
    list.fail("this key is swept twice");
  swept_.push_back(&list.value());
}

void Config::expand_cases(const Field& cases) {
  constexpr std::string_view wanted = "tables of keys, each under [[sweep.cases]]";
  std::vector<std::string> known = key_names();
  known.insert(known.end(), {"name", "parameters"});
  cases_ = cases.value();
  cases_.items.clear();
  for (const Field& one : cases.list(wanted)) {
    one.check_keys(known, wanted);
    if (one.has("name")) static_cast<void>(one["name"].text());
    const Value* methods = one.value().find("method");
    if (methods == nullptr || methods->items.empty()) {
      cases_.items.push_back(one.value());
      continue;
    }
    for (const Value& method : methods->items) {
      for (Value& item : cases_.items.emplace_back(one.value()).items) {
        if (item.key == "method") item.items = {method};
        if (item.key == "name") item.text += ", " + method.text;
      }
    }
  }
  if (cases_.items.empty()) cases.reject(wanted);
  swept_.push_back(&cases_);
}

std::vector<std::filesystem::path> Config::inputs() const {
  std::vector<std::filesystem::path> paths{path_};
  for (const auto& [typed, path] : files_.named()) paths.push_back(path);
  return paths;
}

std::optional<std::uint64_t> Config::max_operations() const {
  const Field root(*root_, "");
  if (!root.has("exact") || !root["exact"].has("max_operations")) return std::nullopt;
  return root["exact"]["max_operations"].count(0, ~std::uint64_t{0});
}

Settings Config::settings(const std::vector<Choice>& swept) const {
  const Value* model_table = model_table_in(*root_);
  Settings result(model_table != nullptr ? *model_table : *root_);
  for (const Value* table :
       {model_table, root_->find("question"), root_->find("simulate"), root_->find("validate")}) {
    if (table == nullptr) continue;
    for (const Value& item : table->items) result.set(item.key, item);
  }
  if (const Value* table = root_->find("parameters")) result.set("parameters", *table);
  for (const auto& [key, value] : swept) {
    if (key != "cases") result.override_with(key, *value);
    for (std::size_t i = 0; key == "cases" && i < value->items.size(); ++i)
      result.override_with(value->items[i].key, value->items[i]);
  }
  for (const auto& flag : flags_) {
    // Only a flag's list of methods is swept.
    if (std::ranges::find(swept, flag->key, &Choice::first) == swept.end())
      result.override_with(flag->key, *flag);
  }
  return result;
}

Walk Config::walk(const Settings& in_force, Horizon horizon) {
  const std::string_view table = in_force.model_table();
  const std::vector<const Value*> values = in_force.identity(key_names(table), true);
  if (const auto known = walks_.find(values); known != walks_.end()) {
    if (in_force.find("steps") == nullptr) read_steps(in_force, horizon);
    return known->second;
  }
  in_force.scope().check();
  if (files_.set_layout(read_layout(in_force))) {
    maps_.forget();
    chains_.forget();
  }
  const Walk walk = table == "chain"       ? chains_.read(in_force, horizon)
                    : table == "landscape" ? read_landscape(in_force, maps_, horizon)
                                           : read_walk(in_force, maps_, horizon);
  review(in_force, walk);
  return walks_.emplace(values, walk).first->second;
}

Question Config::question(const Settings& in_force) {
  const auto name = in_force.get("exit");
  Question question{walk(in_force, name ? Horizon::optional : Horizon::needed)};
  if (!name) return question;
  // A chain's exit may be named by a number.
  question.exit = {name->is(Kind::number) ? name->value().text : name->text(),
                   in_force.find("steps") == nullptr};
  in_force.locate_errors([&] { return model::Goal(model_of(question.walk), question.exit); });
  return question;
}

void Config::review(const Settings& in_force, const Walk& walk) const {
  const Notify& notify = files_.context().notify;
  const Value* table = root_->find("parameters");
  std::vector<std::string> declared;
  if (table != nullptr)
    std::ranges::transform(table->items, std::back_inserter(declared), &Value::key);
  for (const auto& [name, parameter] : in_force.scope().parameters()) {
    const Value* usual = table != nullptr ? table->find(name) : nullptr;
    if (parameter.is_used || parameter.definition == usual) continue;
    const Field field(*parameter.definition, "");
    if (usual == nullptr)
      field.fail(fmt::format("{} is not under [parameters], and no formula uses it{}", quote(name),
                             declared.empty() ? "" : ". " + suggest(name, declared)));
    if (notify)
      notify(field.message(fmt::format("no formula uses {}, so its value changes nothing", name)));
  }
  const model::BoardModel* board = model_of(walk).on_board();
  if (board == nullptr || !notify) return;
  for (const FieldFault& note : board->notes()) notify(in_force.locate(note));
}

std::vector<const Value*> Config::sweep_lists(const std::vector<std::string>& more_methods) {
  std::vector<const Value*> lists;
  const auto given = settings().get("method");
  methods_ = given ? given->value() : parse_flag("method", "plain");
  for (const Value* list : swept_) {
    if (std::ranges::find(flags_, list->key, &Value::key) != flags_.end()) continue;
    if (list->key == "method") {
      methods_ = *list;
    } else {
      lists.push_back(list);
    }
  }
  if (methods_.kind != Kind::list)
    methods_ = {.kind = Kind::list, .source = methods_.source, .items = {methods_}};
  methods_.key = "method";
  for (const std::string& name : more_methods) {
    if (std::ranges::find(methods_.items, name, &Value::text) != methods_.items.end()) continue;
    methods_.items.push_back(parse_flag("method", name, FlagForm::path));
  }
  if (methods_.items.size() > 1 ||
      std::ranges::find(swept_, "method", &Value::key) != swept_.end()) {
    lists.push_back(&methods_);
  }
  return lists;
}

Config::Points Config::for_each_point(const std::vector<std::string>& more_methods,
                                      const std::function<void(const Settings&)>& visit) {
  Points result;
  const Settings base = settings();
  const std::vector<const Value*> lists = sweep_lists(more_methods);
  for (const Value* list : lists) {
    if (result.sweep.points() * list->items.size() > limits::sweep_points) {
      throw LimitError(
          Field(*list, "sweep")
              .message(fmt::format("with the {} of {}, the sweep is past the limit of {} points",
                                   counted(list->items.size(), "value"), list->key,
                                   with_commas(limits::sweep_points))));
    }
    SweepAxis& axis = result.sweep.axes.emplace_back(SweepAxis{list->key, {}});
    for (const Value& item : list->items) axis.values.push_back(to_sweep_value(item));
    // The featured point is the one that [walk] and [simulate] describe, as far as it is swept.
    const auto given = base.get(list->key);
    const auto match = std::ranges::find(
        axis.values, given ? to_sweep_value(given->value()).json : "", &SweepValue::json);
    result.featured = result.featured * axis.values.size() +
                      static_cast<std::size_t>(match - axis.values.begin()) % axis.values.size();
  }

  const Sweep& sweep = result.sweep;
  // A point has its model, and later its results in several forms.
  constexpr double bytes_per_point = 16'000;
  require_memory(bytes_per_point * static_cast<double>(sweep.points() - 1),
                 {.memory_limit = files_.context().memory_limit},
                 fmt::format("a sweep of {}", counted(sweep.points(), "point")), "split it");
  for (std::size_t point = 0; point < sweep.points(); ++point) {
    std::vector<Choice> choices;
    choices.reserve(lists.size());
    for (std::size_t axis = 0; axis < lists.size(); ++axis) {
      choices.emplace_back(lists[axis]->key, &lists[axis]->items[sweep.position(point, axis)]);
    }
    const auto where = [&] {
      return lists.empty() ? "" : "\n    at the sweep's point " + sweep.describe(point);
    };
    try {
      visit(settings(choices));
    } catch (const LimitError& error) {
      throw LimitError(error.what() + where());
    } catch (const InputError& error) {
      throw InputError(error.what() + where());
    }
  }
  return result;
}

}  // namespace sojourn::input

namespace sojourn {

Walk read_walk(const std::filesystem::path& config, const Notify& notify) {
  return input::Config(input::load_config(config), {}, input::FileContext::from({.notify = notify}))
      .walk(input::Horizon::optional);
}

}  // namespace sojourn
