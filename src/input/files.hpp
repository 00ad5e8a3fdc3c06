// Reading files as text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace sojourn::input {

/// The bytes of a file or a pipe; "-" is standard input, and gzip is unpacked. Throws InputError if
/// it cannot be read, and LimitError, which mentions `limit_name`, if it has more than `limit`
/// bytes.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit,
                      std::string_view limit_name);

/// Text as UTF-8 with \n line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a
/// byte-order mark and with any line ends. Throws InputError, which begins with `name`, if two are
/// mixed.
std::string decode_text(std::string bytes, std::string_view name);

/// Text without its differences of case, width and the composition of accents (NFKC_Casefold).
std::string fold_case(std::string_view text);

/// Passes a file's decoded text to `take` in pieces of whole lines. Only text in UTF-16 or UTF-32
/// is held whole.
void stream_text(const std::filesystem::path& path,
                 const std::function<void(std::string_view)>& take);

}  // namespace sojourn::input
