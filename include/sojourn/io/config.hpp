// A config as a value: what the functions of commands/commands.hpp work on.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sojourn/io/options.hpp"
#include "sojourn/model/chain.hpp"

namespace sojourn {

namespace input {
class Config;
}

/// What stands for a file that a config names: an array in memory, or a file elsewhere.
using StandIn = std::variant<Raster, std::shared_ptr<const EdgeArrays>, std::filesystem::path>;
/// By the names that the config uses.
using StandIns = std::map<std::string, StandIn>;

struct ConfigSource {
  /// TOML.
  std::string text{};
  /// What messages call it.
  std::string name = "config";
  /// Whether they give lines too, which helps only if a person wrote the text.
  bool numbered = true;
  /// What relative paths start from.
  std::filesystem::path folder{};
  StandIns stand_ins{};
  /// In place of a model in the text, which may then give only its `steps`.
  std::optional<Walk> walk{};
};

ConfigSource read_config_source(const std::filesystem::path& file);

/// A key's new value, as a flag would give it. The key of a parameter n is "parameters.n".
struct KeyOverride {
  std::string key{};
  /// In TOML's syntax, so text is in quotes.
  std::string value{};
};

/// Immutable, cheap to copy and safe to share between threads. It builds its model at once, unless
/// it has a sweep, and throws InputError if that fails.
class Config {
 public:
  explicit Config(ConfigSource source, const Notify& notify = {});

  /// It builds and reads again only what the overrides change.
  [[nodiscard]] Config with(const std::vector<KeyOverride>& overrides,
                            const StandIns& stand_ins = {}, const Notify& notify = {}) const;

  /// The model, apart from any sweep. Without `steps`, its horizon is 0.
  [[nodiscard]] Walk walk(const Notify& notify = {}) const;
  /// "walk", "chain" or "landscape"
  [[nodiscard]] std::string kind() const;
  /// The files that were read to build its model, by the names that it uses.
  [[nodiscard]] std::map<std::string, std::filesystem::path> files() const;

 private:
  friend struct ConfigAccess;
  explicit Config(std::shared_ptr<const input::Config> config) : config_(std::move(config)) {}
  std::shared_ptr<const input::Config> config_;
};

}  // namespace sojourn
