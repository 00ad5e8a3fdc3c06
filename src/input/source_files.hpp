#pragma once

#include <map>
#include <utility>

#include "core/text.hpp"
#include "input/file_context.hpp"
#include "input/value.hpp"
#include "sojourn/io/config.hpp"

namespace sojourn::input {

/// Data files, by the names that were typed.
using NamedFiles = std::map<std::string, std::filesystem::path>;

/// An array that stands for a file.
struct NamedArray {
  StandIn array;
  /// For edges, whether they were read as a matrix.
  bool is_matrix = false;
};
using NamedArrays = std::map<std::string, NamedArray>;

/// Finds the files that a config names, and remembers them so that a run can store copies.
class SourceFiles {
 public:
  explicit SourceFiles(FileContext context) : context_(std::move(context)) {}

  /// The same files for another reader.
  SourceFiles(const SourceFiles& base, FileContext context) : SourceFiles(base) {
    context.csv = context_.csv;
    context_ = std::move(context);
  }

  void add(const StandIns& stand_ins) {
    for (const auto& [name, stand_in] : stand_ins) stand_ins_.insert_or_assign(name, stand_in);
  }
  void drop_notify() { context_.notify = {}; }

  [[nodiscard]] const NamedArrays& arrays() const { return arrays_; }
  [[nodiscard]] const FileContext& context() const { return context_; }
  [[nodiscard]] const NamedFiles& named() const { return named_; }

  /// False if it was that already.
  bool set_layout(const CsvLayout& layout) { return std::exchange(context_.csv, layout) != layout; }

  [[nodiscard]] bool is_array(const Field& file) const {
    const auto found = stand_ins_.find(file.value().text);
    return found != stand_ins_.end() &&
           !std::holds_alternative<std::filesystem::path>(found->second);
  }

  /// The Raster or the edges that stand for a file; null if no array does.
  template <typename Array>
  Array array_for(const Field& file, bool is_matrix = false) {
    if (!is_array(file)) return nullptr;
    const StandIn& found = stand_ins_.at(file.text());
    const Array* array = std::get_if<Array>(&found);
    if (array == nullptr || *array == nullptr) file.fail("this kind of array cannot stand here");
    arrays_[file.text()] = {found, is_matrix};
    return *array;
  }

  std::filesystem::path path_of(const Field& file) {
    if (!file.is(Value::Kind::text) || file.text().empty()) file.reject("the name of a file");
    return enter(file.text(), find(file));
  }

  /// For a file that another names, relative to itself.
  std::filesystem::path path_beside(const Field& other, const std::string& name) {
    const std::string typed = std::filesystem::path(other.text()).parent_path() / name;
    return enter(typed, locate(typed, other));
  }

  /// Where it would be. Unlike path_of(), this does not count it among the files.
  [[nodiscard]] std::filesystem::path find(const Field& file) const {
    return locate(file.text(), file);
  }

 private:
  [[nodiscard]] std::filesystem::path locate(const std::string& typed, const Field& key) const {
    const auto found = stand_ins_.find(typed);
    if (found == stand_ins_.end())
      return context_.locate ? context_.locate(typed) : key.value().source->folder / typed;
    if (const auto* path = std::get_if<std::filesystem::path>(&found->second)) return *path;
    key.fail("an array cannot stand here; name a file");
  }

  std::filesystem::path enter(const std::string& typed, const std::filesystem::path& path) {
    if (path.empty())
      throw InputError("the store's copy of " + quote(typed) +
                       " is gone; the command that made the folder puts it back");
    return named_[typed] = path;
  }

  FileContext context_;
  StandIns stand_ins_;
  NamedFiles named_;
  NamedArrays arrays_;
};

}  // namespace sojourn::input
