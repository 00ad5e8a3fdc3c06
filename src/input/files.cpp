#include "input/files.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include <memory>
#include <span>
#include <system_error>
#include <utility>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::input {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

std::string last_error() { return std::generic_category().message(errno); }

/// ICU's verdict on a part of the text that is not plain ASCII. Its guesses among code pages need
/// far more prose than a table has, so text that is not Unicode counts as Windows-1252.
std::string detect_encoding(std::string_view sample) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<std::int32_t>(sample.size()),
                 &status);
  std::int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, static_cast<std::size_t>(count))) {
    const std::string_view name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF-") && ucsdet_getConfidence(match, &status) >= 50)
      return std::string(name);
  }
  return "windows-1252";
}

/// Read as Windows-1252, UTF-8 with a stray byte would have all its accents garbled.
void refuse_mixed_text(std::string_view text, std::string_view name) {
  std::optional<std::size_t> stray;
  bool has_utf8 = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = utf8_length(text.substr(at));
    if (length == 0 && !stray) stray = at;
    has_utf8 = has_utf8 || length > 1;
    at += std::max<std::size_t>(length, 1);
  }
  if (!stray || !has_utf8) return;
  throw InputError(
      fmt::format("{}:{}: the byte {} is not UTF-8, though other text here is; remove it, or save "
                  "the whole file in one encoding",
                  name, std::ranges::count(text.substr(0, *stray), '\n') + 1,
                  printable(text.substr(*stray, 1))));
}

std::string to_utf8(std::string bytes, std::string_view name) {
  constexpr std::size_t part = 1U << 16U;
  for (std::size_t first = 0; first < bytes.size(); first += part) {
    std::uint8_t top = 0;  // of byte - 1, so that a zero counts as beyond ASCII
    for (const char c : std::string_view(bytes).substr(first, part))
      top = std::max(top, static_cast<std::uint8_t>(c - 1));
    if (top < 0x7F) continue;
    const std::string encoding = detect_encoding(std::string_view(bytes).substr(first, 2 * part));
    if (encoding == "UTF-8") break;
    if (!encoding.starts_with("UTF-")) refuse_mixed_text(bytes, name);
    if (bytes.size() >= 1U << 29U)
      throw LimitError(
          fmt::format("text in {} is past the limit of 512 MiB; save it as UTF-8", encoding));
    std::string text;
    icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding.c_str())
        .toUTF8String(text);
    return text;
  }
  return bytes;
}

void unify_line_ends(std::string& text) {
  std::size_t out = text.find('\r');
  if (out == std::string::npos) return;
  // Where there are line feeds, a carriage return before one is padding, however many there are.
  const bool has_feeds = text.find('\n') != std::string::npos;
  for (std::size_t in = out; in < text.size(); ++in) {
    const bool padding = has_feeds && text[in] == '\r' && in + 1 < text.size() &&
                         (text[in + 1] == '\n' || text[in + 1] == '\r');
    if (!padding) text[out++] = text[in] == '\r' ? '\n' : text[in];
  }
  text.resize(out);
}

/// Passes a file's bytes to `take` in pieces, unpacked if they are gzipped.
void read_pieces(const fs::path& path, const std::function<void(std::string_view)>& take) {
  const std::string name = printable(path.string());
  std::error_code error;
  if (fs::is_directory(path, error)) throw InputError(name + ": this is a folder, not a file");
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw InputError(fmt::format("{}: cannot be opened: {}", name, last_error()));
  std::string buffer(std::size_t{1} << 20U, '\0');
  while (const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file.get()))
    take({buffer.data(), count});
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK)
    throw InputError(
        fmt::format("{}: cannot be read: {}", name,
                    status == Z_ERRNO ? last_error() : "its gzip data is damaged or cut short"));
}

}  // namespace

std::string read_file(const fs::path& path, std::uint64_t limit, std::string_view limit_name) {
  const auto check = [&](std::uint64_t size) {
    if (size <= limit) return;
    throw LimitError(fmt::format("{}: is larger than {}, {}", printable(path.string()),
                                 format_bytes(static_cast<double>(limit)), limit_name));
  };
  std::string bytes;
  std::error_code error;
  if (const std::uintmax_t size = fs::file_size(path, error); !error) {
    check(size);
    bytes.reserve(size);
  }
  read_pieces(path, [&](std::string_view piece) {
    check(bytes.size() + piece.size());
    bytes += piece;
  });
  return bytes;
}

void stream_text(const fs::path& path, const std::function<void(std::string_view)>& take) {
  const std::string name = printable(path.string());
  std::string pending;
  read_pieces(path, [&](std::string_view piece) {
    pending += piece;
    if (pending.size() > std::size_t{1} << 30U)
      throw LimitError(name + ": a line, or text in UTF-16, is past the limit of 1 GiB");
    // UTF-16 and UTF-32 have zero bytes from the start, and cannot be cut at any line feed.
    const std::size_t end = piece.rfind('\n');
    if (end == std::string_view::npos || pending.substr(0, 64).find('\0') != std::string::npos)
      return;
    pending.resize(pending.size() - piece.size() + end + 1);
    take(decode_text(std::exchange(pending, std::string(piece.substr(end + 1))), name));
  });
  take(decode_text(std::move(pending), name));
}

std::string fold_case(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string folded;
  return icu::Normalizer2::getNFKCCasefoldInstance(status)
      ->normalize(icu::UnicodeString::fromUTF8(text), status)
      .toUTF8String(folded);
}

std::string decode_text(std::string bytes, std::string_view name) {
  bytes = to_utf8(std::move(bytes), name);
  std::size_t marks = 0;
  while (bytes.compare(marks, 3, "\xEF\xBB\xBF") == 0) marks += 3;
  bytes.erase(0, marks);
  // Some tools pad a file with zeros, or end it with the DOS end-of-file character.
  bytes.erase(bytes.find_last_not_of("\0\x1A"sv) + 1);
  unify_line_ends(bytes);
  return bytes;
}

}  // namespace sojourn::input
