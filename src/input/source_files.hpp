#pragma once

#include <map>
#include <utility>

#include "core/text.hpp"
#include "input/file_context.hpp"
#include "input/value.hpp"

namespace sojourn::input {

/// Data files, by the names that were typed.
using NamedFiles = std::map<std::string, std::filesystem::path>;

/// Finds the files that a config names, and remembers them so that a run can store copies.
class SourceFiles {
 public:
  explicit SourceFiles(FileContext context) : context_(std::move(context)) {}

  [[nodiscard]] const FileContext& context() const { return context_; }
  [[nodiscard]] const NamedFiles& named() const { return named_; }

  /// False if it was that already.
  bool set_layout(const CsvLayout& layout) { return std::exchange(context_.csv, layout) != layout; }

  std::filesystem::path path_of(const Field& file) {
    if (!file.is(Value::Kind::text) || file.text().empty()) file.reject("the name of a file");
    return enter(file.text(), find(file));
  }

  /// For a file that another names, relative to itself.
  std::filesystem::path path_beside(const Field& other, const std::string& name) {
    const std::string typed = std::filesystem::path(other.text()).parent_path() / name;
    return enter(typed,
                 context_.locate ? context_.locate(typed) : other.value().source->folder / typed);
  }

  /// Where it would be. Unlike path_of(), this does not count it among the files.
  [[nodiscard]] std::filesystem::path find(const Field& file) const {
    return context_.locate ? context_.locate(file.text())
                           : file.value().source->folder / file.text();
  }

 private:
  std::filesystem::path enter(const std::string& typed, const std::filesystem::path& path) {
    if (path.empty())
      throw InputError("the store's copy of " + quote(typed) +
                       " is gone; the command that made the folder puts it back");
    return named_[typed] = path;
  }

  FileContext context_;
  NamedFiles named_;
};

}  // namespace sojourn::input
