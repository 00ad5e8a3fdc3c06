#pragma once

#include <map>
#include <set>
#include <utility>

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

struct SourceFile {
  std::filesystem::path path;
  FileContext context;
};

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

  [[nodiscard]] bool is_array(const Field& file) const;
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

  SourceFile open(const Field& file);
  /// Where it would be. Unlike open(), this does not count it among the files.
  [[nodiscard]] std::filesystem::path find(const Field& file) const {
    return locate(file.text(), file);
  }

  /// Results are sent to others, so they name a file without the folders of the user's machine, and
  /// in UTF-8. This gives that name for each typed one that differs from it.
  [[nodiscard]] std::map<std::string, std::string> public_names() const;
  /// The files under those names. `renamed` are the ones that have taken the place of typed names.
  [[nodiscard]] NamedFiles named_as(const std::map<std::string, std::string>& renamed) const;

 private:
  [[nodiscard]] std::filesystem::path locate(const std::string& typed, const Field& key) const;

  FileContext context_;
  StandIns stand_ins_;
  NamedFiles named_;
  /// For each file that a key names, whether its folder is private, and the files beside it that
  /// were read too.
  std::map<std::string, std::pair<bool, std::set<std::string>>> opened_;
  NamedArrays arrays_;
};

}  // namespace sojourn::input
