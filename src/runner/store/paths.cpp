#include "runner/store/paths.hpp"

#include <fmt/format.h>

#include "runner/procedure.hpp"

namespace sojourn::runner {
namespace {

namespace fs = std::filesystem;

fs::path in_store(const fs::path& folder, Mode mode, std::string_view ending) {
  return folder / "store" / fmt::format("{}.{}", Procedure::of(mode).files().command, ending);
}

}  // namespace

fs::path journal_file(const fs::path& folder, Mode mode) {
  return in_store(folder, mode, "journal");
}
fs::path input_copies(const fs::path& folder, Mode mode) { return in_store(folder, mode, "maps"); }
fs::path earlier_store(const fs::path& folder, Mode mode) {
  return in_store(folder, mode, "earlier");
}
fs::path name_of_copy(std::string_view typed) { return fmt::format("{:016x}", key_of(typed)); }

}  // namespace sojourn::runner
