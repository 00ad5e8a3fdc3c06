#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "cli/command.hpp"
#include "cli/forecast.hpp"
#include "cli/progress_bar.hpp"
#include "input/config.hpp"
#include "output/folder.hpp"
#include "records/run.hpp"
#include "runner/link.hpp"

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
  /// The same for a command that answers one question; it says that the sweep is left aside.
  input::Config& config_without_sweep();

  /// The folder that --out names, ready for writing, or null. The config must have been read.
  [[nodiscard]] std::unique_ptr<output::Folder> output_folder(
      const std::filesystem::path& other_input = {});

  /// Whether --rasters is given. Throws InputError if it cannot be followed.
  [[nodiscard]] bool wants_rasters(const Walk& walk) const;

  /// Calls `print` even if `finish` throws, so that a result is not lost with a table.
  void print_after(const std::function<void()>& finish, const std::function<void()>& print);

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

  /// Takes the progress bar down, and stops the clock.
  records::MachineFacts finish();

 private:
  void show_progress(double share, bool on_terminal);

  const Arguments& arguments_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  ProgressBar bar_;
  Forecast forecast_;
  std::string quicker_;

  Execution execution_;
  std::optional<input::Config> config_;
  std::set<std::string> said_;
};

}  // namespace sojourn::cli
