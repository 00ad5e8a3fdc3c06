#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace sojourn {

/// Changes to files that are all taken back, when this is destroyed, unless they were kept.
/// Failures throw Error, with the file's name.
class FileChanges {
 public:
  /// The earlier versions wait in `scratch`, which is made and removed here.
  explicit FileChanges(std::filesystem::path scratch);
  ~FileChanges();
  FileChanges(const FileChanges&) = delete;
  FileChanges& operator=(const FileChanges&) = delete;

  /// From now on the file may be made, added to, or replaced by renaming another over it.
  void watch(const std::filesystem::path& file);
  void make_folder(const std::filesystem::path& folder);
  /// `to` is replaced in one step.
  void replace(const std::filesystem::path& from, const std::filesystem::path& to);
  /// `to` must not exist.
  void move(const std::filesystem::path& from, const std::filesystem::path& to);
  void remove(const std::filesystem::path& file);

  void keep() { undo_.clear(); }

 private:
  /// Puts `saved`, cut to `size`, back at `path`. Without one, it removes `path`.
  struct Undo {
    std::filesystem::path path;
    std::filesystem::path saved{};
    std::optional<std::uintmax_t> size{};
  };

  std::filesystem::path next_backup();

  std::filesystem::path scratch_;
  std::vector<Undo> undo_;
};

}  // namespace sojourn
