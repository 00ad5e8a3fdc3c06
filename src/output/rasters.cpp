#include "output/rasters.hpp"

#include <fmt/format.h>

#include <array>
#include <ostream>

#include "core/files.hpp"
#include "core/text.hpp"
#include "input/maps/geotiff_library.hpp"
#include "model/lattice/board_model.hpp"
#include "output/board_layout.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::output {
namespace {

namespace fs = std::filesystem;
using model::Georeference;

/// A GeoTIFF of doubles that is written row by row, with NaN for no data.
class RasterWriter {
 public:
  RasterWriter(fs::path path, const model::Box& box, const Georeference* place)
      : path_(std::move(path)) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        library_.TIFFOpenOptionsAlloc(), library_.TIFFOpenOptionsFree);
    const auto quietly = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    library_.TIFFOpenOptionsSetErrorHandlerExtR(options.get(), quietly, nullptr);
    library_.TIFFOpenOptionsSetWarningHandlerExtR(options.get(), quietly, nullptr);
    tiff_.reset(
        library_.TIFFOpenExt(path_.c_str(), box.cells() < 0x1p28 ? "w" : "w8", options.get()));
    check(tiff_ != nullptr);
    set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(box[0].size()));
    set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(box[1].size()));
    set(TIFFTAG_ROWSPERSTRIP, 16);
    set(TIFFTAG_BITSPERSAMPLE, 64);
    set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const TIFFFieldInfo no_data{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII,
                                FIELD_CUSTOM,        1,  0,  const_cast<char*>("GDALNoDataValue")};
    library_.TIFFMergeFieldInfo(tiff_.get(), &no_data, 1);
    set(TIFFTAG_GDAL_NODATA, "nan");
    if (place != nullptr) set_place(*place);
  }

  void write(std::span<double> row) {
    check(library_.TIFFWriteScanline(tiff_.get(), row.data(), rows_++, 0) == 1);
  }
  void finish() const { check(library_.TIFFFlush(tiff_.get()) == 1); }

 private:
  void check(bool done) const {
    if (!done) check_written(path_, {errno != 0 ? errno : EIO, std::generic_category()});
  }
  template <typename... Values>
  void set(std::uint32_t tag, Values... values) const {
    check(library_.TIFFSetField(tiff_.get(), tag, values...) == 1);
  }

  void set_place(const Georeference& place) const {
    const auto [x, y] = place.corner;
    if (place.per_column[1] == 0 && place.per_row[0] == 0 && place.per_row[1] < 0) {
      set(TIFFTAG_GEOPIXELSCALE, 3, std::array{place.per_column[0], -place.per_row[1], 0.0}.data());
      set(TIFFTAG_GEOTIEPOINTS, 6, std::array{0.0, 0.0, 0.0, x, y, 0.0}.data());
    } else {
      const std::array<double, 16> matrix{place.per_column[0],
                                          place.per_row[0],
                                          0,
                                          x,
                                          place.per_column[1],
                                          place.per_row[1],
                                          0,
                                          y,
                                          0,
                                          0,
                                          0,
                                          0,
                                          0,
                                          0,
                                          0,
                                          1};
      set(TIFFTAG_GEOTRANSMATRIX, 16, matrix.data());
    }
    // Each key is four numbers, of which the last is its value. The tags above place a cell's
    // corner.
    std::vector<std::uint16_t> keys = place.keys;
    for (std::size_t key = 4; key + 3 < keys.size(); key += 4) {
      if (keys[key] == GTRasterTypeGeoKey) keys[key + 3] = RasterPixelIsArea;
    }
    if (!keys.empty()) set(TIFFTAG_GEOKEYDIRECTORY, static_cast<int>(keys.size()), keys.data());
    if (!place.key_numbers.empty())
      set(TIFFTAG_GEODOUBLEPARAMS, static_cast<int>(place.key_numbers.size()),
          place.key_numbers.data());
    if (!place.key_texts.empty()) set(TIFFTAG_GEOASCIIPARAMS, place.key_texts.c_str());
  }

  const input::GeoTiffLibrary& library_ = input::GeoTiffLibrary::get();
  fs::path path_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, library_.TIFFClose};
  std::uint32_t rows_ = 0;
};

/// What cannot stand in a file's name is written as in a URL.
std::string file_stem(std::string_view column) {
  std::string stem;
  for (const char c : column) {
    const bool is_special =
        c == '/' || c == '%' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    stem += is_special ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  }
  constexpr std::size_t longest = 180;
  return stem.size() <= longest ? stem
                                : fmt::format("{}{:016x}", stem.substr(0, longest), key_of(column));
}

void write_column(const fs::path& file, const model::BoardModel& model, const CellTable& table,
                  const CellTable::Column& column, ValueScale scale) {
  const model::Box box = frame_of(model, table, 1e6);
  std::optional<Georeference> place = model.board().georeference();
  if (!place && (box[0].low != 0 || box[1].low != 0))
    place = {{static_cast<double>(box[1].low), -static_cast<double>(box[0].low)}, {1, 0}, {0, -1}};
  RasterWriter writer(file, box, place ? &*place : nullptr);
  lay_out(model, box, table, column, scale, [&](std::span<double> row) { writer.write(row); });
  writer.finish();
  if (!place || place->well_known_text.empty()) return;
  // GeoTIFF's keys cannot hold such text, so it goes where GDAL looks for it.
  write_file(file.string() + ".aux.xml", [&](std::ostream& out) {
    out << "<PAMDataset><SRS dataAxisToSRSAxisMapping=\"1,2\">";
    for (const char c : trim(place->well_known_text))
      out << (c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c));
    out << "</SRS></PAMDataset>\n";
  });
}

}  // namespace

void write_raster(const fs::path& file, const model::RasterData& raster) {
  RasterWriter writer(file, model::Box::of({}).including({raster.rows - 1, raster.columns - 1}),
                      raster.georeference ? &*raster.georeference : nullptr);
  for (auto first = raster.values.begin(); first != raster.values.end(); first += raster.columns) {
    std::vector<double> row(first, first + raster.columns);
    writer.write(row);
  }
  writer.finish();
}

void require_plane(const Walk& walk) {
  const model::Model& model = model_of(walk);
  if (model.on_board() == nullptr || model.axes() != 2)
    throw InputError(fmt::format("--rasters needs a board with two axes, but this {}",
                                 model.on_board() == nullptr
                                     ? "is a chain"
                                     : "has " + counted(model.axes(), "axis", "axes")));
}

void write_rasters(const fs::path& folder, const Walk& walk, const CellTable& table,
                   const Notify& notify) {
  const model::BoardModel& model = *model_of(walk).on_board();
  for (const CellTable::Column& column : table.columns) {
    const std::string stem = file_stem(column.name);
    write_column(folder / (stem + ".tif"), model, table, column, ValueScale::linear);
    if (fits_doubles(column)) continue;
    write_column(folder / ("log10_" + stem + ".tif"), model, table, column, ValueScale::log10);
    notify(
        fmt::format("{0}.tif cannot hold values beyond 1e-308 and 1e308, and has those in their "
                    "place; log10_{0}.tif has them all.",
                    printable(stem)));
  }
}

}  // namespace sojourn::output
