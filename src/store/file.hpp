#pragma once

#include <filesystem>
#include <string_view>

namespace sojourn::store {

/// An open file whose writes can be forced to the disk. Failures throw Error, with the file's name.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  void write(std::string_view bytes) const;
  void sync() const;

  /// Whether its path still leads to it.
  [[nodiscard]] bool is_in_place() const;

  enum class Lock { held, taken, unsupported };
  /// It is held until the file is closed or the process ends, however that comes about.
  [[nodiscard]] Lock lock(bool exclusive) const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace sojourn::store
