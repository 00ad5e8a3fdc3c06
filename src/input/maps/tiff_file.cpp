#include "input/maps/tiff_file.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/resources.hpp"
#include "core/text.hpp"

namespace sojourn::input {
namespace {

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15U == 0 ? size : -size;
}

struct SampleType {
  std::uint16_t bits;
  std::uint16_t format;

  [[nodiscard]] bool is_known() const {
    if (format == SAMPLEFORMAT_IEEEFP) return bits == 16 || bits == 32 || bits == 64;
    return bits >= 1 && bits <= 64 && format <= SAMPLEFORMAT_VOID;
  }

  /// libtiff gives whole words in this machine's order, and others packed from the highest bit.
  [[nodiscard]] double read(const std::uint8_t* row, std::size_t index) const {
    std::uint64_t word = 0;
    if (bits % 8 == 0) {
      std::memcpy(&word, row + index * (bits / 8), bits / 8);
    } else {
      for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
        word = word << 1U | (std::uint64_t{row[bit / 8]} >> (7 - bit % 8) & 1U);
    }
    if (format == SAMPLEFORMAT_INT)
      return static_cast<double>(static_cast<std::int64_t>(word << (64U - bits)) >> (64U - bits));
    if (format != SAMPLEFORMAT_IEEEFP) return static_cast<double>(word);
    return bits == 64   ? std::bit_cast<double>(word)
           : bits == 32 ? double{std::bit_cast<float>(static_cast<std::uint32_t>(word))}
                        : from_half(word);
  }
};

}  // namespace

TiffFile::TiffFile(std::string_view bytes, const FileContext& context)
    : context_(context), bytes_(bytes) {
  const auto read = [](thandle_t handle, void* out, tmsize_t wanted) {
    TiffFile& file = *static_cast<TiffFile*>(handle);
    if (file.position_ > file.bytes_.size()) return tmsize_t{0};
    const std::size_t size =
        file.bytes_.copy(static_cast<char*>(out), static_cast<std::size_t>(wanted), file.position_);
    file.position_ += size;
    return static_cast<tmsize_t>(size);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) {
    TiffFile& file = *static_cast<TiffFile*>(handle);
    return file.position_ = offset + (from == SEEK_CUR   ? file.position_
                                      : from == SEEK_END ? file.bytes_.size()
                                                         : 0);
  };
  const auto size = [](thandle_t handle) {
    return toff_t{static_cast<TiffFile*>(handle)->bytes_.size()};
  };
  const auto keep_error = [](TIFF*, void* error, const char*, const char* format, va_list values) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    *static_cast<std::string*>(error) = text.data();
    return 1;
  };
  const auto ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
      library_.TIFFOpenOptionsAlloc(), library_.TIFFOpenOptionsFree);
  library_.TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &error_);
  library_.TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
  library_.TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(),
                                               static_cast<tmsize_t>(context.memory_limit / 2));
  tiff_.reset(library_.TIFFClientOpenExt(
      "TIFF", "rm", this, read, read, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr,
      options.get()));
  if (!tiff_) fail();
}

void TiffFile::fail() const {
  context_.fail(0, "this TIFF is damaged, cut short or of a kind that libtiff cannot read: " +
                       printable(error_));
}

bool TiffFile::next_image() {
  error_.clear();
  const bool found = library_.TIFFReadDirectory(handle()) != 0;
  if (!found && !error_.empty()) fail();
  return found;
}

std::string TiffFile::text(std::uint32_t tag) const {
  const TIFFField* field = library_.TIFFFindField(handle(), tag, TIFF_ASCII);
  const char* value = nullptr;
  if (field == nullptr) return "";
  if (library_.TIFFFieldPassCount(field) == 0)
    return library_.TIFFGetFieldDefaulted(handle(), tag, &value) != 0 ? value : "";
  std::uint32_t length = 0;
  library_.TIFFGetFieldDefaulted(handle(), tag, &length, &value);
  return value == nullptr ? "" : std::string(value, strnlen(value, length));
}

bool TiffFile::last_band_is_alpha() const {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  library_.TIFFGetFieldDefaulted(handle(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && kinds[count - 1] != EXTRASAMPLE_UNSPECIFIED;
}

void TiffFile::read_band(
    std::uint16_t band, double missing,
    const std::function<void(std::size_t, std::span<const double>)>& take) const {
  const SampleType type{number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                        number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)};
  if (!type.is_known())
    context_.fail(
        0, fmt::format(
               "its samples of {} bits are neither whole numbers nor floats of 16, 32 or 64 bits",
               type.bits));
  const std::size_t rows = number<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::size_t columns = number<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  // A strip is a tile as wide as the image.
  const bool tiled = library_.TIFFIsTiled(handle()) != 0;
  const std::size_t width = tiled ? number<std::uint32_t>(TIFFTAG_TILEWIDTH) : columns;
  const std::size_t height =
      tiled ? number<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::size_t>(rows, number<std::uint32_t>(TIFFTAG_ROWSPERSTRIP));
  if (width == 0 || height == 0) fail();
  const bool in_planes = number<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const std::size_t samples = in_planes ? 1 : number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const std::size_t row_bytes = (width * samples * type.bits + 7) / 8;
  require_memory(2.0 * static_cast<double>(row_bytes) * static_cast<double>(height),
                 {.memory_limit = context_.memory_limit}, context_.at(0, "one tile"),
                 "save the raster with smaller ones");
  std::vector<std::uint8_t> buffer(row_bytes * height);
  std::vector<double> values;
  const std::size_t across = (columns - 1) / width + 1;
  const std::size_t tiles = across * ((rows - 1) / height + 1);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    const auto number = static_cast<std::uint32_t>(tile + (in_planes ? band * tiles : 0));
    const std::size_t top = tile / across * height;
    const std::size_t left = tile % across * width;
    const std::size_t used_rows = std::min(height, rows - top);
    const bool stored = library_.TIFFGetStrileByteCount(handle(), number) > 0;
    const auto decode = tiled ? library_.TIFFReadEncodedTile : library_.TIFFReadEncodedStrip;
    if (stored && decode(handle(), number, buffer.data(), std::ssize(buffer)) <
                      static_cast<tmsize_t>(used_rows * row_bytes))
      fail();
    values.assign(std::min(width, columns - left), missing);
    for (std::size_t row = 0; row < used_rows; ++row) {
      for (std::size_t i = 0; stored && i < values.size(); ++i)
        values[i] = type.read(&buffer[row * row_bytes], i * samples + (in_planes ? 0 : band));
      take((top + row) * columns + left, values);
    }
  }
}

}  // namespace sojourn::input
