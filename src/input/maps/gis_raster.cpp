#include "input/maps/gis_raster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/maps/gdal.hpp"
#include "input/table/table.hpp"

namespace sojourn::input {
namespace {

using model::Georeference;
/// By the ending that each has in place of the raster's.
using Sidecars = std::map<std::string, std::string>;

constexpr double no_data = std::numeric_limits<double>::quiet_NaN();
constexpr std::string_view esri_keywords =
    "ncols nrows xllcorner yllcorner xllcenter yllcenter cellsize dx dy nodatavalue";

/// `type` is the ending of the format, such as ".tif".
Sidecars read_sidecars(const std::string& type, const FileContext& context) {
  Sidecars found;
  if (!context.companion) return found;
  std::filesystem::path name = context.file_name;
  if (name.extension() == ".gz") name = name.stem();
  const auto look_for = [&](const std::string& stem, std::string ending, const std::string& as) {
    for (int spelling = 0; spelling < 2 && !found.contains(as); ++spelling) {
      if (const auto file = context.companion(stem + ending))
        found[as] = read_file(*file, context.memory_limit / 2, "half the memory limit");
      std::ranges::transform(ending, ending.begin(), [](char c) { return c >= 'a' ? c - 32 : c; });
    }
  };
  for (const char* ending : {".aux.xml", ".msk"}) look_for(name, ending, type + ending);
  const std::string brief{'.', type[1], type[3], 'w'};
  for (const std::string& ending : {brief, type + "w", type + "fw", std::string(".wld")})
    look_for(name.stem(), ending, ".wld");
  for (const char* ending : {".prj", ".tab"}) look_for(name.stem(), ending, ending);
  // GDAL would open a mask with any driver that some other part of the process has registered.
  if (found.contains(type + ".msk") && !is_tiff(found[type + ".msk"]))
    context.fail(0, "the .msk file beside it is no TIFF");
  return found;
}

std::optional<std::array<double, 2>> convert(const std::string& from, const std::string& to,
                                             std::array<double, 2> point) {
  const Gdal& gdal = Gdal::get();
  const Gdal::Quiet quiet;
  const auto system = [&](const std::string& text) {
    std::shared_ptr<void> found(gdal.OSRNewSpatialReference(text.c_str()), gdal.OSRRelease);
    if (found) gdal.OSRSetAxisMappingStrategy(found.get(), OAMS_TRADITIONAL_GIS_ORDER);
    return found;
  };
  const std::shared_ptr<void> transformation(
      gdal.OCTNewCoordinateTransformation(system(from).get(), system(to).get()),
      gdal.OCTDestroyCoordinateTransformation);
  if (!transformation ||
      gdal.OCTTransform(transformation.get(), 1, &point[0], &point[1], nullptr) == 0)
    return std::nullopt;
  return point;
}

/// GDAL gets the bytes of a raster and its sidecars in a folder in memory. So it sees no path of
/// the user's, and reads a pipe, a gzipped file and the store's copy alike.
class Dataset {
 public:
  Dataset(std::string_view bytes, const std::string& type, Sidecars sidecars,
          const FileContext& context)
      : context_(context), sidecars_(std::move(sidecars)) {
    const auto put = [&](const std::string& ending, std::string_view content) {
      auto* data = reinterpret_cast<GByte*>(const_cast<char*>(content.data()));  // it is only read
      gdal.VSIFCloseL(gdal.VSIFileFromMemBuffer((*folder_ + "/raster" + ending).c_str(), data,
                                                content.size(), 0));
    };
    put(type, bytes);
    for (const auto& [ending, content] : sidecars_) put(ending, content);
    const std::array<const char*, 2> drivers{type == ".tif"   ? "GTiff"
                                             : type == ".png" ? "PNG"
                                                              : "AAIGrid"};
    const std::array<const char*, 2> options{type == ".asc" ? "DATATYPE=Float64" : nullptr};
    handle_.reset(gdal.GDALOpenEx((*folder_ + "/raster" + type).c_str(), GDAL_OF_RASTER,
                                  drivers.data(), options.data(), nullptr));
    if (!handle_ && type == ".asc")
      context.fail(1, "an ESRI grid needs ncols and nrows, and then its values");
    if (!handle_) fail();
  }

  [[nodiscard]] void* get() const { return handle_.get(); }

  [[noreturn]] void fail() const {
    const std::string_view cause = gdal.CPLGetLastErrorMsg();
    context_.fail(0, "it is damaged, cut short or of a kind that GDAL cannot read: " +
                         abridge(cause.substr(cause.rfind('/') + 1), 200));
  }

  [[nodiscard]] std::optional<Georeference> place() const {
    std::array<double, 6> t{};
    if (gdal.GDALGetGeoTransform(get(), t.data()) != CE_None) return std::nullopt;
    if (const double area = t[1] * t[5] - t[2] * t[4];
        !std::isnormal(area) || !std::isfinite(t[0] + t[3]))
      context_.fail(0, "its cells have no size");
    Georeference place{{t[0], t[3]}, {t[1], t[4]}, {t[2], t[5]}};
    void* const system = gdal.GDALGetSpatialRef(get());
    if (system == nullptr ||
        (gdal.OSRIsGeographic(system) == 0 && gdal.OSRIsProjected(system) == 0))
      return place;
    const char* const authority = gdal.OSRGetAuthorityName(system, nullptr);
    const char* const code = gdal.OSRGetAuthorityCode(system, nullptr);
    const char* const name = gdal.OSRGetName(system);
    place.system = {gdal.GDALGetProjectionRef(get()),
                    authority != nullptr && code != nullptr ? fmt::format("{}:{}", authority, code)
                    : name != nullptr                       ? name
                                                            : "",
                    convert};
    if (gdal.OSRIsGeographic(system) != 0)
      place.system->ellipsoid = {gdal.OSRGetSemiMajor(system, nullptr),
                                 gdal.OSRGetSemiMinor(system, nullptr),
                                 gdal.OSRGetAngularUnits(system, nullptr)};
    return place;
  }

  const Gdal& gdal = Gdal::get();

 private:
  Gdal::Quiet quiet_;
  const FileContext& context_;
  Sidecars sidecars_;
  std::shared_ptr<std::string> folder_{
      new std::string(fmt::format("/vsimem/sojourn-{}", fmt::ptr(this))), [](std::string* name) {
        Gdal::get().VSIRmdirRecursive(name->c_str());
        delete name;
      }};
  Gdal::Dataset handle_{nullptr, gdal.GDALClose};
};

/// What a band's stored numbers stand for.
class Band {
 public:
  Band(const Dataset& file, const FileContext& context) : file_(file) {
    const int bands = gdal_.GDALGetRasterCount(file.get());
    const bool has_alpha =
        bands == 2 && gdal_.GDALGetRasterColorInterpretation(
                          gdal_.GDALGetRasterBand(file.get(), 2)) == GCI_AlphaBand;
    if (bands != (has_alpha ? 2 : 1))
      context.fail(
          0, fmt::format(
                 "it has {} bands, and a layer is one; take it out, as with gdal_translate -b 1",
                 bands));
    if (gdal_.GDALGetMetadata(file.get(), "SUBDATASETS") != nullptr)
      context.fail(0, "it holds several images, and a layer is one; save that one alone");
    band_ = gdal_.GDALGetRasterBand(file.get(), 1);
    const GDALDataType type = gdal_.GDALGetRasterDataType(band_);
    if (gdal_.GDALDataTypeIsComplex(type) != 0) context.fail(0, "its numbers are complex");
    if (int has_mark = 0; mark_ = gdal_.GDALGetRasterNoDataValue(band_, &has_mark), has_mark == 0)
      mark_ = no_data;
    if (type == GDT_Float32 && std::abs(mark_) < 1e38) mark_ = double{static_cast<float>(mark_)};
    scale_ = gdal_.GDALGetRasterScale(band_, nullptr);
    offset_ = gdal_.GDALGetRasterOffset(band_, nullptr);
    if (!std::isfinite(scale_ + offset_))
      context.fail(0, "its scale or its offset is not a number");
    if (has_alpha) masks_.push_back(gdal_.GDALGetRasterBand(file.get(), 2));
    if (gdal_.GDALGetMaskFlags(band_) == GMF_PER_DATASET || gdal_.GDALGetMaskFlags(band_) == 0)
      masks_.push_back(gdal_.GDALGetMaskBand(band_));
    gdal_.GDALGetBlockSize(band_, &block_[0], &block_[1]);
    require_memory(16.0 * block_[1] * std::max(block_[0], columns),
                   {.memory_limit = context.memory_limit}, context.at(0, "a row of its tiles"),
                   "save it with smaller ones");
  }

  void read_row(int row, std::span<double> values) const { read(band_, row, values); }

  void interpret(int row, std::span<double> values) {
    for (double& value : values) value = value == mark_ ? no_data : value;
    // Dividing by 10 keeps 3 at the decimal 0.3, which multiplying by 0.1 does not.
    const double divisor = std::round(1 / scale_);
    for (double& value : scale_ != 1 || offset_ != 0 ? values : std::span<double>())
      value = (1 / divisor == scale_ ? value / divisor : value * scale_) + offset_;
    for (void* const mask : masks_) {
      shown_.resize(values.size());
      read(mask, row, shown_);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = shown_[i] == 0 ? no_data : values[i];
    }
  }

 private:
  void read(void* band, int row, std::span<double> values) const {
    if (row % std::max(1, block_[1]) == 0)
      gdal_.GDALFlushRasterCache(band);  // no block is needed again
    if (gdal_.GDALRasterIO(band, GF_Read, 0, row, columns, 1, values.data(), columns, 1,
                           GDT_Float64, 0, 0) != CE_None)
      file_.fail();
  }

  const Dataset& file_;
  const Gdal& gdal_ = file_.gdal;
  void* band_ = nullptr;
  std::vector<void*> masks_;
  std::array<int, 2> block_{};
  double mark_ = no_data;
  double scale_ = 1;
  double offset_ = 0;
  std::vector<double> shown_;

 public:
  const int rows = gdal_.GDALGetRasterYSize(file_.get());
  const int columns = gdal_.GDALGetRasterXSize(file_.get());
};

/// GDAL takes any word among the values of an ESRI grid for 0, and does not count them. So they are
/// read as those of any table are.
class EsriValues {
 public:
  EsriValues(std::string_view text, NumberGrid& grid, const FileContext& context)
      : lines_(text, 1), grid_(grid), context_(context) {
    while (!lines_.done()) {
      line_ = lines_.next();
      std::string_view rest = line_.text;
      const std::string_view word = take_word(rest);
      if (!word.empty() && !is_among(word, esri_keywords)) return;
      has_size = has_size || is_among(word, "cellsize dx");
      if (!word.empty() && !is_number(trim(rest)) && !is_missing(trim(rest)))
        context.fail(line_.number, fmt::format("{} is not a number", quote(trim(rest))));
    }
    line_.text = {};
  }

  /// A row may run on over lines, or share one, but only if the first does.
  std::size_t read_row(std::span<double> values) {
    const std::size_t first_line = line_.number;
    for (double& value : values) {
      if (!find_word())
        context_.fail(line_.number, "the grid has fewer values than ncols and nrows say");
      value = grid_.value_of(take_word(line_.text), line_.number);
    }
    const std::size_t last_line = line_.number;
    const bool is_line = last_line == first_line && trim(line_.text).empty();
    if (rows_are_lines_.value_or(is_line) && !is_line)
      context_.fail(first_line, fmt::format("the grid is ragged: ncols is {}", values.size()));
    rows_are_lines_ = rows_are_lines_.value_or(is_line);
    find_word();
    return last_line;
  }

  bool has_size = false;

  void finish() {
    if (find_word())
      context_.fail(line_.number, "the grid has more values than ncols and nrows say");
  }

 private:
  bool find_word() {
    while (std::ranges::all_of(line_.text, is_blank)) {
      if (lines_.done()) return false;
      line_ = lines_.next();
    }
    return true;
  }

  Lines lines_;
  Line line_;
  NumberGrid& grid_;
  const FileContext& context_;
  std::optional<bool> rows_are_lines_;
};

}  // namespace

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::string_view first = bytes.substr(0, 4);
  return first == "II*\0"sv || first == "MM\0*"sv || first == "II+\0"sv || first == "MM\0+"sv;
}

bool is_esri(std::string_view text) {
  const std::string_view word = take_word(text);
  return word.size() > 2 && word.size() < 16 && is_among(word, esri_keywords);
}

void read_gis_raster(std::string_view bytes, NumberGrid& grid, const FileContext& context) {
  const std::string type = is_tiff(bytes) ? ".tif" : ".asc";
  std::optional<EsriValues> text;
  if (type == ".asc") text.emplace(bytes, grid, context);
  // GDAL gets an ESRI grid's start. It wants 40 bytes, and a cell size even if the grid lies
  // nowhere.
  const bool has_place = !text || text->has_size;
  const std::string start = text ? fmt::format("{}{:40}", has_place ? "" : "cellsize 1\n",
                                               trim(bytes).substr(0, 1U << 16U))
                                 : "";
  const Dataset file(text ? start : bytes, type, read_sidecars(type, context), context);
  Band band(file, context);
  grid.reserve(static_cast<std::uint64_t>(band.rows), static_cast<std::uint64_t>(band.columns));
  if (has_place) grid.set_place(file.place());
  std::vector<double> values(static_cast<std::size_t>(band.columns));
  for (int row = 0; row < band.rows; ++row) {
    const std::size_t line = text ? text->read_row(values) : (band.read_row(row, values), 0);
    band.interpret(row, values);
    grid.add_row(values, line);
  }
  if (text) text->finish();
}

std::optional<Georeference> place_of_png(std::string_view bytes, const FileContext& context) {
  Sidecars sidecars = read_sidecars(".png", context);
  if (sidecars.empty()) return std::nullopt;
  return Dataset(bytes, ".png", std::move(sidecars), context).place();
}

}  // namespace sojourn::input
