#include "output/file_set.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "core/file_changes.hpp"
#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::output {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view manifest_name = ".sojourn-files";
constexpr std::string_view drafts_prefix = ".sojourn-drafts-";

/// A line of the manifest.
struct Entry {
  std::string name;
  std::string command;
  std::string checksum;

  friend auto operator<=>(const Entry&, const Entry&) = default;
};

std::set<Entry> read_manifest(const fs::path& folder) {
  std::set<Entry> entries;
  std::ifstream file(folder / manifest_name);
  for (Entry entry;
       file >> entry.command >> entry.checksum && std::getline(file >> std::ws, entry.name);) {
    if (!entry.name.starts_with('/') && !entry.name.starts_with('.') &&
        entry.name.find("/..") == std::string::npos)
      entries.insert(entry);
  }
  return entries;
}

/// Lets one process at a time rename files in a folder. That takes each only a moment.
class FolderLock {
 public:
  explicit FolderLock(const Folder& folder) : file_(folder.path(), O_RDONLY | O_DIRECTORY) {
    for (int tries = 0; file_.lock(true) == File::Lock::taken; ++tries) {
      if (tries == 3000) throw InputError(folder.name() + ": is in use by another process");
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

 private:
  File file_;
};

/// A scratch folder within the folder. It is locked, which tells it from one that a killed process
/// left.
class StagingFolder {
 public:
  explicit StagingFolder(const Folder& folder) {
    const FolderLock lock(folder);
    std::error_code error;
    for (const fs::path& entry : fs::directory_iterator(folder.path(), error)) {
      if (entry.filename().string().starts_with(drafts_prefix) &&
          access(entry.c_str(), R_OK) == 0 && File(entry, O_RDONLY).lock(true) == File::Lock::held)
        fs::remove_all(entry, error);
    }
    std::string name = folder.path() / fmt::format("{}XXXXXX", drafts_prefix);
    if (mkdtemp(name.data()) == nullptr)
      check_written(folder.path(), {errno, std::generic_category()});
    path = name;
    static_cast<void>(lock_.emplace(path, O_RDONLY).lock(true));
  }
  ~StagingFolder() {
    std::error_code error;
    fs::remove_all(path, error);
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;

  fs::path path;

 private:
  std::optional<File> lock_;
};

/// results.kept-1.csv for results.csv
fs::path unused_name(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path name = file;
    name.replace_extension(fmt::format("kept-{}{}", number, file.extension().string()));
    if (std::error_code error; !exists(symlink_status(name, error))) return name;
  }
}

}  // namespace

std::string checksum_of(const fs::path& file) {
  std::error_code error;
  if (!is_regular_file(symlink_status(file, error))) return "";
  std::ifstream in(file, std::ios::binary);
  std::string buffer(std::size_t{1} << 16U, '\0');
  std::uint64_t size = 0;
  uLong crc = 0;
  while (const auto count =
             static_cast<std::size_t>(in.read(buffer.data(), std::ssize(buffer)).gcount())) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(buffer.data()), count);
    size += count;
  }
  return in.eof() ? fmt::format("{}:{:08x}", size, crc) : "";
}

void write_file_set(const Folder& folder, std::string_view command,
                    const std::function<void(const fs::path&)>& write, Earlier earlier,
                    std::optional<std::uint64_t> model) {
  const std::string author =
      model ? fmt::format("{}:{:016x}", command, *model) : std::string(command);
  const StagingFolder drafts(folder);
  write(drafts.path);
  std::vector<std::string> notes;
  std::set<Entry> written;
  for (const fs::path& draft : fs::recursive_directory_iterator(drafts.path)) {
    if (is_directory(draft)) continue;
    const fs::path name = draft.lexically_relative(drafts.path);
    if (folder.is_input(folder.path() / name)) {
      notes.push_back(
          printable((folder.path() / name).string()) +
          " is an input, so the output of that name is left out; choose another --out.");
    } else {
      written.insert({name, author, checksum_of(draft)});
    }
  }

  const FolderLock lock(folder);
  folder.require_in_place();
  std::set<Entry> entries = read_manifest(folder.path());
  std::map<std::string, std::string> own;
  std::erase_if(entries, [&](const Entry& entry) {
    if (split(entry.command, ':')[0] != command) return !exists(folder.path() / entry.name);
    if (checksum_of(folder.path() / entry.name) != entry.checksum) return true;
    const auto [known, is_new] = own.try_emplace(entry.name, entry.command);
    // Two models may have written the same bytes.
    if (entry.command == author) known->second = author;
    return !is_new && entry.command != author;
  });
  if (written.empty() && own.empty()) return;
  // With the old versions listed too, all stay known if this process is killed halfway.
  entries.insert(written.begin(), written.end());
  write_file(drafts.path / manifest_name, [&](std::ostream& out) {
    for (const Entry& entry : entries)
      out << entry.command << ' ' << entry.checksum << ' ' << entry.name << '\n';
  });
  FileChanges changes(drafts.path / ".earlier");
  changes.replace(drafts.path / manifest_name, folder.path() / manifest_name);
  for (const Entry& entry : written) {
    const fs::path file = folder.path() / entry.name;
    const auto set_aside = [&](const fs::path& taken) {
      const fs::path kept = unused_name(taken);
      changes.move(taken, kept);
      notes.push_back(fmt::format(
          "{} was not written by `sojourn {}`, or was changed since, so it is kept as {}.",
          printable(taken.string()), command, printable(kept.filename().string())));
    };
    std::error_code error;
    if (exists(file.parent_path(), error) && !is_directory(file.parent_path()))
      set_aside(file.parent_path());
    changes.make_folder(file.parent_path());
    if (own.erase(entry.name) == 0 && exists(symlink_status(file, error)) &&
        checksum_of(file) != entry.checksum)
      set_aside(file);
    changes.replace(drafts.path / entry.name, file);
  }
  for (const auto& [name, wrote] : own) {
    const fs::path file = folder.path() / name;
    if (earlier == Earlier::keep || folder.is_input(file) || (model && wrote == author)) continue;
    // A file that does not say whose it is may be the only copy.
    model&& wrote == command ? changes.move(file, unused_name(file)) : changes.remove(file);
  }
  changes.keep();
  for (const std::string& note : notes) folder.note(note);
}

}  // namespace sojourn::output
