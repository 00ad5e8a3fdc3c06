#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "cli/command.hpp"
#include "cli/forecast.hpp"
#include "cli/progress_bar.hpp"
#include "input/config.hpp"
#include "runner/link.hpp"
#include "sojourn/commands/commands.hpp"

namespace sojourn::cli {

/// What every command needs: its flags, its config, and a way to run and to speak.
class Context {
 public:
  /// The flags that this class reads.
  static std::vector<Option> options();

  explicit Context(const Arguments& arguments);

  [[nodiscard]] bool has(std::string_view flag) const { return arguments_.options.contains(flag); }
  [[nodiscard]] std::optional<std::string> text(std::string_view flag) const;
  [[nodiscard]] bool wants_json() const { return has("--json"); }
  [[nodiscard]] const Execution& execution() const { return execution_; }

  /// The config file, if one is given, under the flags.
  input::Config& config();
  /// The same, as the library's commands take it.
  Config shared_config();

  /// It prints a result whose files cannot be written.
  command::Output output();
  /// `ending` follows the text, but not the JSON.
  Status print(const Result& result, std::string_view ending = "");

  /// From now on, work that will take more than a few minutes says so, and that this is quicker.
  void expect_long_work(std::string quicker) { quicker_ = std::move(quicker); }

  /// For a command that needs a config file: --out, or results/<the config's name>.
  [[nodiscard]] std::filesystem::path results_folder() const;

  /// To standard error, unless --quiet. Each remark is made once.
  void warn(const std::string& remark);

  [[nodiscard]] Notify notify() {
    return [this](const std::string& remark) { warn(remark); };
  }

  /// Divides the default threads and memory among the ranks that share them.
  void share_machine(const runner::Link& link);

 private:
  void show_progress(double share, bool on_terminal);

  const Arguments& arguments_;

  ProgressBar bar_;
  Forecast forecast_;
  std::string quicker_;

  Execution execution_;
  std::shared_ptr<input::Config> config_;
  std::set<std::string> said_;
};

}  // namespace sojourn::cli
