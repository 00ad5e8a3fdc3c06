#include "core/file_changes.hpp"

#include <string>

#include "core/files.hpp"

namespace sojourn {

namespace fs = std::filesystem;

FileChanges::FileChanges(fs::path scratch) : scratch_(std::move(scratch)) {
  std::error_code error;
  fs::remove_all(scratch_, error);  // left by a process that was killed
}

FileChanges::~FileChanges() {
  std::error_code error;
  bool restored = true;
  for (std::size_t i = undo_.size(); i-- > 0;) {
    const auto& undo = undo_[i];
    if (undo.size && fs::file_size(undo.saved, error) > *undo.size)
      fs::resize_file(undo.saved, *undo.size, error);
    if (undo.saved.empty()) {
      fs::remove(undo.path, error);
    } else {
      fs::rename(undo.saved, undo.path, error);
      restored = restored && !error;
    }
  }
  if (restored) fs::remove_all(scratch_, error);
}

fs::path FileChanges::next_backup() {
  std::error_code error;
  fs::create_directory(scratch_, error);
  check_written(scratch_, error);
  return scratch_ / std::to_string(undo_.size());
}

void FileChanges::watch(const fs::path& file) {
  std::error_code error;
  if (!exists(symlink_status(file, error))) return undo_.push_back({file});
  const fs::path saved = next_backup();
  fs::create_hard_link(file, saved, error);
  if (error) fs::copy_file(file, saved, error);  // some file systems have no links
  check_written(file, error);
  undo_.push_back({file, saved, fs::file_size(saved, error)});
}

void FileChanges::make_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directory(folder, error)) undo_.push_back({folder});
  check_written(folder, error);
}

void FileChanges::replace(const fs::path& from, const fs::path& to) {
  watch(to);
  std::error_code error;
  fs::rename(from, to, error);
  check_written(to, error);
}

void FileChanges::move(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  check_written(to, error);
  undo_.push_back({from, to});
}

void FileChanges::remove(const fs::path& file) { move(file, next_backup()); }

}  // namespace sojourn
