#include "input/source_files.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace sojourn::input {

namespace fs = std::filesystem;

bool SourceFiles::is_array(const Field& file) const {
  const auto found = stand_ins_.find(file.value().text);
  return found != stand_ins_.end() && !std::holds_alternative<fs::path>(found->second);
}

fs::path SourceFiles::locate(const std::string& typed, const Field& key) const {
  const auto found = stand_ins_.find(typed);
  if (found == stand_ins_.end())
    return context_.locate ? context_.locate(typed) : key.value().source->folder / typed;
  if (const auto* path = std::get_if<fs::path>(&found->second)) return *path;
  key.fail("an array cannot stand here; name a file");
}

SourceFile SourceFiles::open(const Field& file) {
  if (!file.is(Value::Kind::text) || file.text().empty()) file.reject("the name of a file");
  const fs::path typed = file.text();
  SourceFile source{find(file), context_};
  if (source.path.empty())
    throw InputError("the store's copy of " + quote(file.text()) +
                     " is gone; the command that made the folder, without --fresh, puts it back");
  named_[typed] = source.path;
  opened_[typed].first |= typed.is_absolute() || file.value().source->is_flag;
  source.context.name = printable(source.path.string());
  source.context.file_name = typed.filename();
  source.context.companion = [this, file, typed](const std::string& name) {
    const std::string beside = typed.parent_path() / name;
    const fs::path path = locate(beside, file);
    if (std::error_code error; !is_regular_file(path, error)) return std::optional<fs::path>();
    opened_[typed].second.insert(name);
    return std::optional(named_[beside] = path);
  };
  return source;
}

std::map<std::string, std::string> SourceFiles::public_names() const {
  // Files of one stem and folder would share their sidecars.
  const auto stem_of = [](const fs::path& name) {
    return (name.parent_path() / split(name.filename().native(), '.')[0]).lexically_normal();
  };
  const auto stays = [](const std::string& typed, bool is_private) {
    return printable(typed) == typed && !(is_private && fs::path(typed).has_parent_path());
  };
  std::map<fs::path, fs::path> folders;
  for (const auto& [typed, facts] : opened_) {
    if (stays(typed, facts.first)) folders.emplace(stem_of(typed), fs::path(typed).parent_path());
  }
  std::map<std::string, std::string> names;
  for (const auto& [typed, facts] : opened_) {
    if (stays(typed, facts.first)) continue;
    const fs::path path = typed;
    const std::string own = printable(path.filename().string());
    // Without an ending, a name might be read as a number or a formula.
    const std::string ending = path.extension();
    std::string name = ending.size() > 1 && !is_digit(ending[1]) ? own : "./" + own;
    for (int number = 2;
         folders.emplace(stem_of(name), path.parent_path()).first->second != path.parent_path();
         ++number)
      name = fmt::format("folder-{}/{}", number, own);
    names[typed] = name;
  }
  return names;
}

NamedFiles SourceFiles::named_as(const std::map<std::string, std::string>& renamed) const {
  NamedFiles files;
  for (const auto& [typed, facts] : opened_) {
    const bool is_renamed = renamed.contains(typed);
    const fs::path name = is_renamed ? renamed.at(typed) : typed;
    files[name] = named_.at(typed);
    for (const std::string& other : facts.second)
      files[name.parent_path() / (is_renamed ? printable(other) : other)] =
          named_.at(fs::path(typed).parent_path() / other);
  }
  return files;
}

}  // namespace sojourn::input
