#pragma once

#include <chrono>

#include "commands/content.hpp"
#include "input/config.hpp"
#include "output/folder.hpp"
#include "sojourn/commands/commands.hpp"

namespace sojourn::command {

/// What the commands that answer one question share.
class Call {
 public:
  /// It says if a sweep is left aside.
  Call(const Config& given, const Output& output, const Execution& execution);

  input::Config& config() { return config_; }
  void note(const std::string& remark) const;
  [[nodiscard]] Notify notify() const {
    return [this](const std::string& remark) { note(remark); };
  }

  /// Throws LimitError, with the place of `steps`, if only leaps can reach the horizon.
  void check_horizon(const Walk& walk) const;
  /// Throws InputError if rasters are asked for and cannot be written.
  void check_rasters(const Walk& walk) const;
  /// Ready for writing, or null if there is none. The model must have been built.
  [[nodiscard]] std::unique_ptr<output::Folder> open_folder(
      const std::filesystem::path& other_input = {}) const;

  /// With the time so far.
  [[nodiscard]] records::MachineFacts machine() const;

  /// Does `work` and returns `result()`, which goes to Output::rescue if the work throws.
  Result finish(const std::function<void()>& work, const std::function<Result()>& result) const;

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const Output& output_;
  const Execution& execution_;
  input::Config config_;
};

/// A record that holds only the model and one point, for the report's figures to be drawn from.
records::RunRecord record_for_figures(const Walk& walk,
                                      const std::optional<ExitQuestion>& exit = {});

}  // namespace sojourn::command
