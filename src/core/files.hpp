// Writing files safely.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string_view>

namespace sojourn {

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

/// Throws Error, with the name, if there was one.
void check_written(const std::filesystem::path& path, std::error_code error);

/// Whether a write returns only once it is on the disk.
enum class Durable : bool { no, yes };

/// Writes a draft and renames it over the file, so that a failure leaves the old file whole.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write,
                Durable durable = Durable::no);

/// Removes the drafts of this file that a killed process left behind.
void remove_drafts(const std::filesystem::path& path);

}  // namespace sojourn
