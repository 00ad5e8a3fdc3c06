#include "store/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::store {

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

}  // namespace sojourn::store
