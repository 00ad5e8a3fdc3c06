#pragma once

#include <functional>
#include <optional>

#include "output/folder.hpp"

namespace sojourn::output {

/// What becomes of the files that a command wrote before, and does not write now. Those that answer
/// for the same model stay in any case.
enum class Earlier : bool { remove, keep };

/// Replaces a command's files in a folder: all of them or, if it throws, none. `write` puts them
/// into the empty folder that it is given.
///
/// The folder's manifest says which command wrote each file, and with what content. Any other file
/// that is in the way is set aside, and one that is an input stays; the folder's notes say so.
void write_file_set(const Folder& folder, std::string_view command,
                    const std::function<void(const std::filesystem::path&)>& write,
                    Earlier earlier = Earlier::remove, std::optional<std::uint64_t> model = {});

/// The size and the CRC-32 of a file; empty if it is no plain file that can be read.
std::string checksum_of(const std::filesystem::path& file);

}  // namespace sojourn::output
