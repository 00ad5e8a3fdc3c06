#include "core/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn {

namespace fs = std::filesystem;

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("opened");
}

File::~File() { close(descriptor_); }

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("written");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::sync() const {
  // Some file systems cannot sync a folder.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) fail("written");
}

bool File::is_in_place() const {
  struct stat held {};
  struct stat found {};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &found) == 0 &&
         held.st_ino == found.st_ino && held.st_dev == found.st_dev;
}

File::Lock File::lock(bool exclusive) const {
  if (flock(descriptor_, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0) return Lock::held;
  return errno == EWOULDBLOCK ? Lock::taken : Lock::unsupported;
}

void File::fail(std::string_view action) const {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("{}: cannot be {}: {}", printable(path_.string()), action, cause));
}

void check_written(const fs::path& path, std::error_code error) {
  if (error)
    throw Error(
        fmt::format("{}: cannot be written: {}", printable(path.string()), error.message()));
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write,
                Durable durable) {
  const fs::path draft = fmt::format("{}.{}.part", path.string(), getpid());
  std::error_code error;
  try {
    std::ofstream file(draft, std::ios::binary);
    if (file) write(file);
    file.close();
    if (!file) error = {errno != 0 ? errno : EIO, std::generic_category()};
    if (!error && durable == Durable::yes) File(draft, O_WRONLY).sync();
    if (!error) fs::rename(draft, path, error);
    check_written(path, error);
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
  if (durable == Durable::yes) File(path.parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void remove_drafts(const fs::path& path) {
  std::error_code error;
  for (const fs::path& entry : fs::directory_iterator(path.parent_path(), error)) {
    if (entry.extension() == ".part" && entry.stem().stem() == path.filename())
      fs::remove(entry, error);
  }
}

}  // namespace sojourn
