#pragma once

#include <map>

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

  std::filesystem::path path_of(const Field& file) {
    if (!file.is(Value::Kind::text) || file.text().empty()) file.reject("the name of a file");
    const std::filesystem::path path = find(file);
    if (path.empty())
      throw InputError("the store's copy of " + quote(file.text()) +
                       " is gone; the command that made the folder puts it back");
    return named_[file.text()] = path;
  }

  /// Where it would be. Unlike path_of(), this does not count it among the files.
  [[nodiscard]] std::filesystem::path find(const Field& file) const {
    return context_.locate ? context_.locate(file.text())
                           : file.value().source->folder / file.text();
  }

 private:
  FileContext context_;
  NamedFiles named_;
};

}  // namespace sojourn::input
