#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "sojourn/io/options.hpp"

namespace sojourn::output {

/// A folder of results. While this lives, no experiment of another process can work in it.
class Folder {
 public:
  enum class Access {
    read,
    /// Other processes may write sets of files too.
    write_files,
    /// No other process may use it.
    write_store,
  };

  /// For writing, it is made if need be, and removed again if nothing is written. Throws InputError
  /// if it cannot be used, or another process has it.
  Folder(std::filesystem::path path, Access access, Notify notify);
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The path, safe to print.
  [[nodiscard]] std::string name() const;
  void note(const std::string& remark) const;

  /// False if it was moved or removed. Another run may have its path by then.
  [[nodiscard]] bool is_in_place() const { return !lock_ || lock_->is_in_place(); }
  /// Throws Error if not.
  void require_in_place() const;

  /// The files that the command reads. They stay where they are, whatever it writes.
  void set_inputs(std::vector<std::filesystem::path> inputs) { inputs_ = std::move(inputs); }
  [[nodiscard]] bool is_input(const std::filesystem::path& file) const;

 private:
  void make(const std::filesystem::path& folder);
  void lock(bool exclusive);
  void remove_if_unused();

  std::filesystem::path path_;
  Notify notify_;
  std::optional<File> lock_;
  /// The folders that were made here.
  std::vector<std::filesystem::path> made_;
  bool made_lock_ = false;
  std::vector<std::filesystem::path> inputs_;
};

}  // namespace sojourn::output
