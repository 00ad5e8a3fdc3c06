#include <fmt/format.h>
#include <geotiffio.h>
#include <xtiffio.h>

#include <cmath>
#include <cstring>

#include "model/lattice/grid.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

constexpr std::uint32_t rows = 19;
constexpr std::uint32_t columns = 37;

double value_at(std::size_t row, std::size_t column) {
  return static_cast<double>((row * 7 + column * 3) % 100);
}

struct Layout {
  const char* mode = "w";
  int compression = COMPRESSION_NONE;
  bool tiled = false;
  const char* no_data = "99";
  const char* metadata = nullptr;
  int bands = 1;
  double left = 500'000;
  double width = 30;
  int epsg = 32611;
  bool places_middle = false;
};

void write_place(TIFF* tiff, const Layout& layout) {
  const std::array<double, 3> scale{layout.width, 30, 0};
  const double half = layout.places_middle ? 15 : 0;
  const std::array<double, 6> tie{0, 0, 0, layout.left + half, 4e6 - half, 0};
  TIFFSetField(tiff, TIFFTAG_GEOPIXELSCALE, 3, scale.data());
  TIFFSetField(tiff, TIFFTAG_GEOTIEPOINTS, 6, tie.data());
  GTIF* keys = GTIFNew(tiff);
  const bool degrees = layout.epsg == 4326;
  GTIFKeySet(keys, GTModelTypeGeoKey, TYPE_SHORT, 1,
             degrees ? ModelTypeGeographic : ModelTypeProjected);
  GTIFKeySet(keys, GTRasterTypeGeoKey, TYPE_SHORT, 1,
             layout.places_middle ? RasterPixelIsPoint : RasterPixelIsArea);
  GTIFKeySet(keys, degrees ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey, TYPE_SHORT, 1,
             layout.epsg);
  GTIFWriteKeys(keys);
  GTIFFree(keys);
}

template <typename Sample>
std::filesystem::path write_tiff(const Folder& folder, const std::string& name,
                                 const Layout& layout = {}) {
  std::filesystem::path path = folder.path() / name;
  TIFF* tiff = XTIFFOpen(path.c_str(), layout.mode);
  std::string field_name = "GDAL";
  for (const std::uint32_t tag : {TIFFTAG_GDAL_METADATA + 0U, TIFFTAG_GDAL_NODATA + 0U}) {
    const TIFFFieldInfo field{tag, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, field_name.data()};
    TIFFMergeFieldInfo(tiff, &field, 1);
  }
  constexpr std::uint32_t side = 16;
  const int format = std::is_floating_point_v<Sample> ? SAMPLEFORMAT_IEEEFP
                     : std::is_signed_v<Sample>       ? SAMPLEFORMAT_INT
                                                      : SAMPLEFORMAT_UINT;
  const std::map<std::uint32_t, int> tags{
      {TIFFTAG_IMAGEWIDTH, columns},
      {TIFFTAG_IMAGELENGTH, rows},
      {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(Sample)},
      {TIFFTAG_SAMPLEFORMAT, format},
      {TIFFTAG_SAMPLESPERPIXEL, layout.bands},
      {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
      {TIFFTAG_PHOTOMETRIC, layout.bands == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK},
      {TIFFTAG_COMPRESSION, layout.compression},
      {layout.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, side}};
  for (const auto& [tag, value] : tags) TIFFSetField(tiff, tag, value);
  if (layout.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
  if (layout.no_data != nullptr) TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, layout.no_data);
  if (layout.metadata != nullptr) TIFFSetField(tiff, TIFFTAG_GDAL_METADATA, layout.metadata);
  write_place(tiff, layout);
  const std::uint32_t width = layout.tiled ? side : columns;
  for (std::uint32_t top = 0, number = 0; top < rows; top += side) {
    for (std::uint32_t left = 0; left < columns; left += width, ++number) {
      std::vector<Sample> tile;
      for (std::uint32_t i = 0; i < width * (layout.tiled ? side : std::min(side, rows - top)); ++i)
        tile.insert(tile.end(), static_cast<std::size_t>(layout.bands),
                    static_cast<Sample>(value_at(top + i / width, left + i % width)));
      (layout.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(
          tiff, number, tile.data(), static_cast<tmsize_t>(tile.size() * sizeof(Sample)));
    }
  }
  XTIFFClose(tiff);
  return path;
}

template <typename Sample>
void require_read_back(const Folder& folder) {
  for (const Layout& layout :
       {Layout{}, Layout{"wb", COMPRESSION_LZW}, Layout{"w8", COMPRESSION_ADOBE_DEFLATE, true}}) {
    CAPTURE(sizeof(Sample), layout.mode);
    const Raster raster = read_raster(write_tiff<Sample>(folder, "a.tif", layout));
    REQUIRE((raster->rows == rows && raster->columns == columns));
    std::size_t wrong = 0;
    for (std::size_t cell = 0; cell < raster->values.size(); ++cell) {
      const double wanted = value_at(cell / columns, cell % columns);
      wrong += (wanted == 99 ? std::isnan(raster->values[cell]) : raster->values[cell] == wanted)
                   ? 0U
                   : 1U;
    }
    REQUIRE(wrong == 0);
    REQUIRE(raster->georeference->describe() ==
            "cells of 30 x 30 from (500000, 4000000) in EPSG:32611");
  }
}

constexpr const char* hundredths =
    R"(<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.01</Item></GDALMetadata>)";

}  // namespace

TEST_CASE("a GeoTIFF is read in any sample type, byte order, compression and tiling") {
  const Folder folder;
  require_read_back<std::uint8_t>(folder);
  require_read_back<std::int16_t>(folder);
  require_read_back<std::uint32_t>(folder);
  require_read_back<std::int64_t>(folder);
  require_read_back<float>(folder);
  require_read_back<double>(folder);
}

TEST_CASE("a GeoTIFF serves as a map and, with its scale, as a kill map") {
  const Folder folder;
  const Map walls = read_map(write_tiff<float>(folder, "a.tif"));
  CHECK((walls->at({0, 0}) == model::wall_cell && walls->at({0, 33}) == model::wall_cell &&
         walls->at({0, 1}) == model::free_cell));
  CHECK(contains(error_of([&] { read_kill_map(folder.path() / "a.tif"); }),
                 "a.tif: the cell [0, 1] has 3, which is not a probability"));
  const Map kills =
      read_kill_map(write_tiff<std::uint8_t>(folder, "b.tif", {.metadata = hundredths}));
  const Walk walk({.moves = {{1, 0}}, .start = Cell{0, 0}, .steps = 1, .kill_map = kills});
  CHECK(exact_survival(walk, {.rational = true}).fraction == Rational(93, 100));
}

TEST_CASE("a TIFF that is not one whole layer is refused by its cause") {
  const Folder folder;
  CHECK(contains(
      error_of([&] { read_raster(write_tiff<std::uint8_t>(folder, "a.tif", {.bands = 3})); }),
      "it has 3 bands"));
  write_tiff<float>(folder, "b.tif");
  CHECK(contains(error_of([&] { read_raster(write_tiff<float>(folder, "b.tif", {"a"})); }),
                 "several images"));
  write_tiff<float>(folder, "c.tif", {.compression = COMPRESSION_ADOBE_DEFLATE});
  std::string bytes = folder.read("c.tif");
  CHECK(contains(error_of([&] { read_raster(folder.write("d.tif", bytes.substr(0, 100))); }),
                 "damaged"));
  CHECK(
      contains(error_of([&] { read_raster(folder.write("d.tif", bytes.replace(8, 20, 20, 'x'))); }),
               "damaged"));
}

TEST_CASE("layers must lie in one place on Earth, and odd cells get a note") {
  const Folder folder;
  const auto show = [&](const Layout& first, const Layout& second) {
    write_tiff<float>(folder, "a.tif", first);
    write_tiff<float>(folder, "b.tif", second);
    return shell(folder,
                 "sojourn show --mortality a.tif --fidelity 0 --targets '{b = \"b.tif\"}' --start "
                 "0,0")
        .err;
  };
  const Layout chances{.no_data = nullptr, .metadata = hundredths};
  CHECK_FALSE(contains(show(chances, {.left = 500'000.01, .places_middle = true}), "error"));
  CHECK(contains(show(chances, {.left = 500'015}), "lies elsewhere on Earth than mortality"));
  CHECK(contains(show(chances, {.width = 31}), "lies elsewhere"));
  CHECK(contains(show(chances, {.epsg = 32612}), "EPSG:32612, against"));
  const std::string notes =
      show({.no_data = nullptr, .metadata = hundredths, .width = 60, .epsg = 4326},
           {.width = 60, .epsg = 4326});
  CHECK(contains(notes, "60 wide and 30 high"));
  CHECK(contains(notes, "are in degrees"));
  CHECK(contains(notes, "multiplied by 0.01"));

  std::string values;
  for (std::uint32_t cell = 0; cell < rows * columns; ++cell) values += "1 ";
  for (const int bottom : {3'999'445, 3'999'475}) {
    folder.write("r.asc",
                 fmt::format("ncols 37\nnrows 19\nxllcenter 500015\nyllcenter {}\ncellsize 30\n{}",
                             bottom, values));
    write_tiff<float>(folder, "a.tif", chances);
    CHECK(shell(folder, "sojourn show --resistance r.asc --mortality a.tif --start 0,0").status ==
          (bottom == 3'999'445 ? 0 : 2));
  }
}

}  // namespace sojourn::test
