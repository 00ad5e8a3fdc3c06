// PNG images of every colour type and depth, through libpng.

#include <fmt/format.h>
#include <png.h>

#include <array>
#include <csetjmp>
#include <cstring>
#include <new>
#include <vector>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/maps/pixel_rule.hpp"

namespace sojourn::input {
namespace {

class Decoder {
 public:
  Decoder(std::string_view bytes, const FileContext& context)
      : rest_(bytes),
        context_(context),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours apply instead
  }
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Makes libpng calls, which report errors by jumping back here. So `calls` must hold nothing
  /// that needs a destructor.
  template <typename Calls>
  void guard(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) {
      context_.fail(0, fmt::format("this PNG image is damaged: {}", printable(error_.data())));
    }
    calls(png_, info_);
  }

 private:
  static void on_read(png_structp png, png_bytep out, std::size_t size) {
    std::string_view& rest = static_cast<Decoder*>(png_get_io_ptr(png))->rest_;
    if (size > rest.size()) png_error(png, "it is cut short");
    std::memcpy(out, rest.data(), size);
    rest.remove_prefix(size);
  }
  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto& error = static_cast<Decoder*>(png_get_error_ptr(png))->error_;
    std::string_view(message).copy(error.data(), error.size() - 1);
    png_longjmp(png, 1);
  }
  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  std::string_view rest_;
  const FileContext& context_;
  std::array<char, 128> error_{};
  png_structp png_;
  png_infop info_;
};

/// Pixels of 16-bit grey or RGB samples, perhaps with alpha.
class Pixels {
 public:
  Pixels(std::size_t columns, std::size_t channels)
      : channels_(channels), bytes_(columns * channels * 2) {}

  png_bytep data() { return bytes_.data(); }

  /// The luma is that of the stored values (Rec. 601).
  Pixel operator[](std::size_t pixel) const {
    constexpr double full = 65535;
    const auto sample = [&](std::size_t channel) {
      const std::size_t at = 2 * (pixel * channels_ + channel);
      return bytes_[at] * 256 + bytes_[at + 1];
    };
    const double opacity = channels_ % 2 == 1 ? 1 : sample(channels_ - 1) / full;
    if (channels_ < 3) return {.luma = sample(0) / full, .opacity = opacity};
    return {(299 * sample(0) + 587 * sample(1) + 114 * sample(2)) / (1000 * full),
            (sample(0) + sample(1) + sample(2)) / (3 * full), opacity};
  }

 private:
  std::size_t channels_;
  std::vector<png_byte> bytes_;
};

/// The pixels of one pass: every `down`th row from `top`, and every `across`th column from `left`.
struct Pass {
  std::size_t top, left, down, across;
};

std::vector<Pass> passes(bool interlaced) {
  if (!interlaced) return {{0, 0, 1, 1}};
  return {{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
          {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};  // Adam7
}

}  // namespace

model::Grid parse_png(std::string_view bytes, PixelRule& rule, const FileContext& context) {
  Decoder decoder(bytes, context);
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool interlaced = false;
  decoder.guard([&](png_structp png, png_infop info) {
    // Only the pixels and their transparency matter; text and profiles need not be unpacked.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    rows = png_get_image_height(png, info);
    columns = png_get_image_width(png, info);
    interlaced = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
  });
  context.check_size(0, rows, columns);
  constexpr std::size_t most_pixels_per_byte = std::size_t{8} * 1032;  // deflate's best, at 1 bit
  if (rows * columns / most_pixels_per_byte > bytes.size()) {
    context.fail(0, fmt::format("this PNG image is damaged: {} bytes cannot hold {} x {} pixels",
                                bytes.size(), columns, rows));
  }
  require_memory(static_cast<double>(columns * (rows + 24)), {.memory_limit = context.memory_limit},
                 context.at(0, "the image"), "use a smaller one");

  std::size_t channels = 0;
  decoder.guard([&](png_structp png, png_infop info) {
    png_set_expand_16(png);
    png_read_update_info(png, info);
    channels = png_get_channels(png, info);
  });
  Pixels pixels(columns, channels);
  model::Grid grid;
  grid.rows = static_cast<std::int64_t>(rows);
  grid.columns = static_cast<std::int64_t>(columns);
  grid.cells = IdArray(rows * columns);
  for (const Pass pass : passes(interlaced)) {
    for (std::size_t row = pass.top; row < rows && pass.left < columns; row += pass.down) {
      decoder.guard([&](png_structp png, png_infop) { png_read_row(png, pixels.data(), nullptr); });
      for (std::size_t column = pass.left, i = 0; column < columns; column += pass.across, ++i) {
        grid.cells.set(row * columns + column, rule(pixels[i]));
      }
    }
  }
  decoder.guard([](png_structp png, png_infop) { png_read_end(png, nullptr); });
  return grid;
}

}  // namespace sojourn::input
