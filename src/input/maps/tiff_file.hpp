#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "input/file_context.hpp"
#include "input/maps/geotiff_library.hpp"

namespace sojourn::input {

/// A TIFF in memory, at one of its images. libtiff's errors are thrown as InputError.
class TiffFile {
 public:
  TiffFile(std::string_view bytes, const FileContext& context);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* handle() const { return tiff_.get(); }
  /// False after the last.
  bool next_image();

  /// A tag of that type: its default, or 0, if it is absent.
  template <typename Number>
  [[nodiscard]] Number number(std::uint32_t tag) const {
    Number value = 0;
    library_.TIFFGetFieldDefaulted(handle(), tag, &value);
    return value;
  }
  /// These are empty if it is absent.
  template <typename Number>
  [[nodiscard]] std::vector<Number> list(std::uint32_t tag) const {
    std::uint16_t count = 0;
    const Number* values = nullptr;
    if (library_.TIFFGetFieldDefaulted(handle(), tag, &count, &values) == 0) return {};
    return {values, values + count};
  }
  [[nodiscard]] std::string text(std::uint32_t tag) const;
  [[nodiscard]] bool last_band_is_alpha() const;

  /// Passes a band to `take` in runs along a row, each with the number of its first cell. Tiles
  /// that the file leaves out read as `missing`.
  void read_band(std::uint16_t band, double missing,
                 const std::function<void(std::size_t, std::span<const double>)>& take) const;

 private:
  [[noreturn]] void fail() const;

  const GeoTiffLibrary& library_ = GeoTiffLibrary::get();
  const FileContext& context_;
  std::string_view bytes_;
  std::uint64_t position_ = 0;
  std::string error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, library_.TIFFClose};
};

}  // namespace sojourn::input
