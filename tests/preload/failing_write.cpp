// Loaded into the program with LD_PRELOAD. It makes the FAILING_WRITE-th change to the file system
// fail as on a full disk, and then says so on standard error.

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace {

bool is_its_turn() {
  static std::atomic<long> left =
      std::atol(std::getenv("FAILING_WRITE"));  // NOLINT(concurrency-mt-unsafe)
  if (--left != 0) return false;
  std::fputs("A write was made to fail.\n", stderr);
  errno = ENOSPC;
  return true;
}

template <typename Result, typename... Arguments>
Result pass_on(const char* name, bool counts, Arguments... arguments) {
  if (counts && is_its_turn()) return -1;
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  return pass_on<ssize_t>("write", file > 2, file, bytes, size);
}
ssize_t writev(int file, const iovec* parts, int count) {
  return pass_on<ssize_t>("writev", file > 2, file, parts, count);
}
ssize_t sendfile(int file, int from, off_t* offset, size_t size) {
  return pass_on<ssize_t>("sendfile", true, file, from, offset, size);
}
// No test needs the disk itself, and waiting for it would take most of the time.
int fdatasync(int /*file*/) { return is_its_turn() ? -1 : 0; }
int link(const char* from, const char* to) { return pass_on<int>("link", true, from, to); }
int rename(const char* from, const char* to) noexcept {
  return pass_on<int>("rename", true, from, to);
}
int mkdir(const char* path, mode_t mode) noexcept {
  return pass_on<int>("mkdir", true, path, mode);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
