#include "input/files.hpp"

#include <fmt/format.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/huge_pages.hpp"
#include "core/text.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::input {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t piece_size = std::size_t{1} << 20U;

/// ICU is certain of a byte-order mark and of wide characters. Its guesses among the others need
/// far more prose than a table has, and would garble some valid UTF-8.
const char* encoding_of(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string_view start = bytes.substr(0, 32);
  ucsdet_setText(detector.getAlias(), start.data(), static_cast<int>(start.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match != nullptr && ucsdet_getConfidence(match, &status) == 100)
    return ucsdet_getName(match, &status);
  status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<int>(bytes.size()), &status);
  return status == U_INVALID_CHAR_FOUND ? "windows-1252" : "UTF-8";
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

/// A file or a pipe, unpacked if it is gzipped.
class ByteSource {
 public:
  explicit ByteSource(const fs::path& path) : name(printable(path.string())) {
    if (std::error_code error; fs::is_directory(path, error))
      throw InputError(name + ": this is a folder, not a file");
    gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe");
    if (file == nullptr) fail("opened", std::generic_category().message(errno));
    file_ = {file, gzclose};
  }

  /// Adds up to `most` bytes. False if there were none.
  bool append_to(std::string& bytes, std::size_t most) const {
    const std::size_t before = bytes.size();
    bytes.resize(before + most);
    bytes.resize(before + gzfread(&bytes[before], 1, most, file_.get()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail("read", std::generic_category().message(errno));
    if (status != Z_OK) fail("read", "its gzip data is damaged or cut short");
    return bytes.size() > before;
  }

  std::string name;

 private:
  [[noreturn]] void fail(std::string_view action, std::string_view cause) const {
    throw InputError(fmt::format("{}: cannot be {}: {}", name, action, cause));
  }

  std::shared_ptr<gzFile_s> file_;
};

}  // namespace

std::string read_file(const fs::path& path, std::uint64_t limit, std::string_view limit_name) {
  const ByteSource source(path);
  std::error_code error;
  const std::uintmax_t stated = fs::file_size(path, error);
  const std::uint64_t size = error ? 0 : stated;
  std::string bytes;
  if (size <= limit) bytes.reserve(size + 1);
  advise_huge_pages(bytes.data(), bytes.capacity());
  while (std::max<std::uint64_t>(size, bytes.size()) <= limit) {
    const std::size_t room = bytes.capacity() - bytes.size();
    if (!source.append_to(bytes, room > 0 ? std::min(room, piece_size) : piece_size)) return bytes;
  }
  throw LimitError(fmt::format("{}: is larger than {}, {}", source.name,
                               format_bytes(static_cast<double>(limit)), limit_name));
}

std::string decode_text(std::string bytes, std::string_view name, std::size_t first_line) {
  std::uint8_t top = 0;  // of byte - 1, so that a zero counts as beyond ASCII
  for (const char c : bytes) top = std::max(top, static_cast<std::uint8_t>(c - 1));
  if (top >= 0x7F) {
    if (bytes.size() >= 1U << 30U)
      throw LimitError(fmt::format("{}: text beyond ASCII is past the limit of 1 GiB", name));
    const char* const encoding = encoding_of(bytes);
    const icu::UnicodeString text(bytes.data(), static_cast<int>(bytes.size()), encoding);
    const bool was_damaged = bytes.find("\uFFFD") != std::string::npos;
    bytes.clear();
    text.toUTF8String(bytes);
    if (const std::size_t stray = bytes.find("\uFFFD"); stray != std::string::npos && !was_damaged)
      throw InputError(fmt::format(
          "{}:{}: this line is not in {}, as the file's start is; save it all as UTF-8", name,
          first_line + static_cast<std::size_t>(std::count(bytes.data(), &bytes[stray], '\n')),
          encoding));
  }
  while (bytes.starts_with("\uFEFF")) bytes.erase(0, 3);
  // Some tools pad a file with zeros, or end it with the DOS end-of-file character.
  bytes.erase(bytes.find_last_not_of("\0\x1A"sv) + 1);
  unify_line_ends(bytes);
  return bytes;
}

LineSource::LineSource(const fs::path& file) {
  read_ = [source = ByteSource(file), rest = std::string()](std::size_t line) mutable {
    std::string bytes = std::exchange(rest, {});
    while (source.append_to(bytes, piece_size)) {
      if (bytes.size() >= 1U << 30U)
        throw LimitError(source.name + ": a line, or text in UTF-16, is past the limit of 1 GiB");
      // Wide characters have zero bytes, and cannot be cut at any line feed.
      const std::size_t from = bytes.size() - std::min(bytes.size(), piece_size);
      const std::size_t end = std::string_view(bytes).substr(from).rfind('\n');
      if (end == std::string::npos || bytes.find('\0') != std::string::npos ||
          bytes.size() < piece_size)
        continue;
      rest = bytes.substr(from + end + 1);
      bytes.resize(from + end + 1);
      break;
    }
    std::string text = decode_text(std::move(bytes), source.name, line);
    if (text.find('\0') != std::string::npos)
      throw InputError(source.name + ": this is not text; save it as CSV, which may be gzipped");
    return text;
  };
}

bool LineSource::refill() {
  if (!read_) return false;
  const std::size_t number = lines_.peek().number;
  *piece_ = read_(number);
  lines_ = Lines(*piece_, number);
  return !piece_->empty();
}

std::span<const Line> LineSource::first_lines() {
  constexpr std::size_t enough = 400;
  if (!first_.empty() || (lines_.done() && !refill())) return first_;
  for (Lines ahead = lines_; !ahead.done() && first_.size() < enough;) {
    if (const Line line = ahead.next(); !trim(line.text).empty()) first_.push_back(line);
  }
  return first_;
}

}  // namespace sojourn::input
