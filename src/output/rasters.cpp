#include "output/rasters.hpp"

#include <fmt/format.h>

#include <array>
#include <ostream>

#include "core/files.hpp"
#include "core/text.hpp"
#include "input/maps/gdal.hpp"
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
      : path_(std::move(path)), columns_(static_cast<int>(box[1].size())) {
    // With /./ before it, no path is one of GDAL's virtual ones.
    file_.reset(gdal_.GDALCreate(gdal_.GDALGetDriverByName("GTiff"),
                                 ("/." + fs::absolute(path_).string()).c_str(), columns_,
                                 static_cast<int>(box[0].size()), 1, GDT_Float64, nullptr));
    check(file_ != nullptr);
    band_ = gdal_.GDALGetRasterBand(file_.get(), 1);
    gdal_.GDALSetRasterNoDataValue(band_, std::numeric_limits<double>::quiet_NaN());
    if (place == nullptr) return;
    std::array transform{place->corner[0], place->per_column[0], place->per_row[0],
                         place->corner[1], place->per_column[1], place->per_row[1]};
    gdal_.GDALSetGeoTransform(file_.get(), transform.data());
    if (place->system) gdal_.GDALSetProjection(file_.get(), place->system->well_known_text.c_str());
  }

  void write(std::span<const double> row) {
    check(gdal_.GDALRasterIO(band_, GF_Write, 0, rows_, columns_, 1,
                             const_cast<double*>(row.data()), columns_, 1, GDT_Float64, 0,
                             0) == CE_None);
    if (++rows_ % 256 == 0) check(gdal_.GDALFlushRasterCache(band_) == CE_None);
  }

  void finish() {
    file_.reset();
    check(gdal_.CPLGetLastErrorType() < CE_Failure);
  }

 private:
  void check(bool done) const {
    if (!done) check_written(path_, {errno != 0 ? errno : EIO, std::generic_category()});
  }

  const input::Gdal& gdal_ = input::Gdal::get();
  input::Gdal::Quiet quiet_;
  fs::path path_;
  input::Gdal::Dataset file_{nullptr, gdal_.GDALClose};
  void* band_ = nullptr;
  int columns_;
  int rows_ = 0;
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
}

}  // namespace

void write_raster(const fs::path& file, const model::RasterData& raster) {
  RasterWriter writer(file, model::Box::of({}).including({raster.rows - 1, raster.columns - 1}),
                      raster.georeference ? &*raster.georeference : nullptr);
  for (auto first = raster.values.begin(); first != raster.values.end(); first += raster.columns)
    writer.write({first, first + raster.columns});
  writer.finish();
}

void require_plane(const Walk& walk) {
  const model::Generator& model = generator_of(walk);
  if (model.on_board() == nullptr || model.axes() != 2)
    throw InputError(fmt::format("--rasters needs a board with two axes, but this {}",
                                 model.on_board() == nullptr
                                     ? "is a chain"
                                     : "has " + counted(model.axes(), "axis", "axes")));
}

void write_rasters(const fs::path& folder, const Walk& walk, const CellTable& table,
                   const Notify& notify) {
  const model::BoardModel& model = *generator_of(walk).on_board();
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
