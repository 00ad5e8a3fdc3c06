#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/job_reader.hpp"
#include "io/keys.hpp"
#include "io/walk_reader.hpp"
#include "study/experiment.hpp"

namespace sojourn::io {

/// A config's bytes, and where they came from.
struct ConfigText {
  /// Empty if there are only flags.
  std::filesystem::path path{};
  std::string bytes{};
};

ConfigText load_config(const std::filesystem::path& path);

struct Override {
  const Key* key;
  std::string text;
};

/// A config with the flags that override it. Unknown keys are refused at once; values are checked
/// when they are asked for.
class Config {
 public:
  Config(ConfigText text, const std::vector<Override>& flags, MapContext context);
  /// The config that a run had.
  Config(const study::Provenance& from, MapContext context);
  Config(const Config&) = delete;
  Config& operator=(const Config&) = delete;

  [[nodiscard]] const study::Provenance& provenance() const { return provenance_; }
  /// Of the jobs that were built so far.
  [[nodiscard]] const MapFiles& map_files() const { return maps_.files(); }
  [[nodiscard]] bool has_sweep() const { return !swept_.empty(); }

  /// These two ignore the sweep.
  Walk walk(Horizon horizon = Horizon::needed);
  study::Job job();
  /// The sweep, less the keys that flags fix, and with a list of methods as its last key. It refers
  /// to this object.
  study::Experiment experiment(const Estimators& estimators = {});
  /// Whether `method` is a list, of which job() takes only the first.
  [[nodiscard]] bool compares_methods() const;
  [[nodiscard]] double false_alarm_rate() const;

 private:
  /// A swept key, and one of its values.
  using Choice = std::pair<std::string, const Value*>;

  void check_tables() const;
  void find_swept(const Field& table, std::string_view only);
  [[nodiscard]] Settings settings(const std::vector<Choice>& swept = {}) const;
  study::Job job(const Settings& in_force, const Estimators& estimators = {});
  /// Checks `cases`, and makes a case of each method where one lists several.
  void expand_cases(const Field& cases);
  /// The lists to sweep over.
  std::vector<const Value*> sweep_lists(const Estimators& estimators);

  Value root_;
  std::vector<Value> flags_;
  std::vector<const Value*> swept_;
  Value methods_;
  Value cases_;
  study::Provenance provenance_;
  MapReader maps_;
};

}  // namespace sojourn::io
