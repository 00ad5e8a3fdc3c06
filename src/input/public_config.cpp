#include <fmt/format.h>

#include "core/text.hpp"
#include "input/config.hpp"
#include "input/files.hpp"

namespace sojourn {
namespace {

input::Override as_flag(const KeyOverride& given) {
  using namespace input;
  if (given.key.starts_with(parameter_prefix))
    return {&set_flag,
            fmt::format("{}={}", given.key.substr(parameter_prefix.size()), given.value)};
  const KeyInfo* key = find_key(given.key);
  if (key == nullptr)
    throw InputError(
        fmt::format("unknown key {}. {}", quote(given.key), suggest(given.key, key_names())));
  // Such a flag takes its text as it is.
  const bool unquote = key->form == FlagForm::path && given.value.starts_with('"');
  return {key, unquote ? parse_flag(key->flag(), given.value).text : given.value};
}

std::shared_ptr<const input::Config> built(std::shared_ptr<input::Config> config) {
  if (!config->has_sweep()) config->walk(input::Horizon::optional);
  config->drop_notify();
  return config;
}

input::FileContext reading(const Notify& notify) {
  return input::FileContext::from({.notify = notify});
}

}  // namespace

ConfigSource read_config_source(const std::filesystem::path& file) {
  ConfigSource source = input::source_of(input::load_config(file));
  source.text = input::decode_text(std::move(source.text), source.name);
  return source;
}

Config::Config(ConfigSource source, const Notify& notify)
    : config_(built(std::make_shared<input::Config>(std::move(source), reading(notify)))) {}

Config Config::with(const std::vector<KeyOverride>& overrides, const StandIns& stand_ins,
                    const Notify& notify) const {
  std::vector<input::Override> flags;
  std::ranges::transform(overrides, std::back_inserter(flags), as_flag);
  auto config = std::make_shared<input::Config>(*config_, reading(notify));
  config->override_with(flags, stand_ins);
  return Config(built(std::move(config)));
}

Walk Config::walk(const Notify& notify) const {
  return input::Config(*config_, reading(notify)).walk(input::Horizon::optional);
}

std::string Config::kind() const { return std::string(config_->settings().model_table()); }

std::map<std::string, std::filesystem::path> Config::files() const {
  return config_->named_files();
}

}  // namespace sojourn
