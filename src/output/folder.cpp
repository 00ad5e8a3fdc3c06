#include "output/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::output {

namespace fs = std::filesystem;

Folder::Folder(fs::path path, Access access, Notify notify)
    : path_(std::move(path)), notify_(std::move(notify)) {
  try {
    if (access != Access::read) make(path_);
    if (access == Access::write_store) make(path_ / "store");
    lock(access == Access::write_store);
  } catch (...) {
    made_lock_ = false;
    remove_if_unused();
    throw;
  }
}

Folder::~Folder() { remove_if_unused(); }

void Folder::make(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> missing;
  for (fs::path part = folder; part.has_relative_path() && !exists(part, error);
       part = part.parent_path())
    missing.push_back(part);
  made_.insert(made_.end(), missing.rbegin(), missing.rend());
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (error)
    throw InputError(fmt::format("{}: cannot be used as the output folder: {}",
                                 printable(folder.string()), error.message()));
}

void Folder::lock(bool exclusive) {
  const fs::path file = path_ / "store" / "lock";
  std::error_code error;
  const bool missing = !exists(file, error);
  if (missing && !exclusive) return;
  made_lock_ = missing;
  lock_.emplace(file, exclusive ? O_RDWR | O_CREAT : O_RDONLY);
  // A process that was just killed may take a moment to let go.
  File::Lock state = lock_->lock(exclusive);
  for (int tries = 0; state == File::Lock::taken && tries < 20; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    state = lock_->lock(exclusive);
  }
  if (state == File::Lock::taken || !is_in_place())
    throw InputError(
        name() + ": is in use by another process; wait for it to end, or choose another folder");
  if (state == File::Lock::unsupported)
    note(name() +
         ": this file system has no locks, so keep other runs out of the folder yourself.");
}

void Folder::remove_if_unused() {
  if (!is_in_place()) return;  // what has that path now is another process's
  std::error_code error;
  if (made_lock_ && std::distance(fs::directory_iterator(path_ / "store", error), {}) == 1)
    fs::remove(path_ / "store" / "lock", error);
  for (; !made_.empty(); made_.pop_back()) rmdir(made_.back().c_str());  // only if it is empty
}

std::string Folder::name() const { return printable(path_.string()); }

void Folder::note(const std::string& remark) const {
  if (notify_) notify_(remark);
}

void Folder::require_in_place() const {
  if (!is_in_place()) throw Error(name() + ": was moved or removed while it was in use");
}

bool Folder::is_input(const fs::path& file) const {
  std::error_code error;
  return std::ranges::any_of(inputs_,
                             [&](const fs::path& input) { return equivalent(input, file, error); });
}

}  // namespace sojourn::output
