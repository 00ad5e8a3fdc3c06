// GDAL is loaded when the first raster needs it, since it brings a hundred libraries with it, which
// would add 50 ms to the start of every program.
#pragma once

#include <cpl_error.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include <memory>

namespace sojourn::input {

class Gdal {
  void* const handle_ = open();

 public:
  /// Throws InputError if it is not installed.
  static const Gdal& get();

#define SOJOURN_IMPORT(name) \
  decltype(&::name) const name = reinterpret_cast<decltype(&::name)>(find(#name))
  SOJOURN_IMPORT(CPLErrorReset);
  SOJOURN_IMPORT(CPLGetLastErrorMsg);
  SOJOURN_IMPORT(CPLGetLastErrorType);
  SOJOURN_IMPORT(CPLPopErrorHandler);
  SOJOURN_IMPORT(CPLPushErrorHandler);
  SOJOURN_IMPORT(CPLQuietErrorHandler);
  SOJOURN_IMPORT(GDALClose);
  SOJOURN_IMPORT(GDALCreate);
  SOJOURN_IMPORT(GDALDataTypeIsComplex);
  SOJOURN_IMPORT(GDALFlushRasterCache);
  SOJOURN_IMPORT(GDALGetBlockSize);
  SOJOURN_IMPORT(GDALGetDriverByName);
  SOJOURN_IMPORT(GDALGetGeoTransform);
  SOJOURN_IMPORT(GDALGetMaskBand);
  SOJOURN_IMPORT(GDALGetMaskFlags);
  SOJOURN_IMPORT(GDALGetMetadata);
  SOJOURN_IMPORT(GDALGetProjectionRef);
  SOJOURN_IMPORT(GDALGetRasterBand);
  SOJOURN_IMPORT(GDALGetRasterColorInterpretation);
  SOJOURN_IMPORT(GDALGetRasterCount);
  SOJOURN_IMPORT(GDALGetRasterDataType);
  SOJOURN_IMPORT(GDALGetRasterNoDataValue);
  SOJOURN_IMPORT(GDALGetRasterOffset);
  SOJOURN_IMPORT(GDALGetRasterScale);
  SOJOURN_IMPORT(GDALGetRasterXSize);
  SOJOURN_IMPORT(GDALGetRasterYSize);
  SOJOURN_IMPORT(GDALGetSpatialRef);
  SOJOURN_IMPORT(GDALOpenEx);
  SOJOURN_IMPORT(GDALRasterIO);
  SOJOURN_IMPORT(GDALSetGeoTransform);
  SOJOURN_IMPORT(GDALSetProjection);
  SOJOURN_IMPORT(GDALSetRasterNoDataValue);
  SOJOURN_IMPORT(OCTDestroyCoordinateTransformation);
  SOJOURN_IMPORT(OCTNewCoordinateTransformation);
  SOJOURN_IMPORT(OCTTransform);
  SOJOURN_IMPORT(OSRGetAngularUnits);
  SOJOURN_IMPORT(OSRGetAuthorityCode);
  SOJOURN_IMPORT(OSRGetAuthorityName);
  SOJOURN_IMPORT(OSRGetName);
  SOJOURN_IMPORT(OSRGetSemiMajor);
  SOJOURN_IMPORT(OSRGetSemiMinor);
  SOJOURN_IMPORT(OSRIsGeographic);
  SOJOURN_IMPORT(OSRIsProjected);
  SOJOURN_IMPORT(OSRNewSpatialReference);
  SOJOURN_IMPORT(OSRRelease);
  SOJOURN_IMPORT(OSRSetAxisMappingStrategy);
  SOJOURN_IMPORT(VSIFCloseL);
  SOJOURN_IMPORT(VSIFileFromMemBuffer);
  SOJOURN_IMPORT(VSIRmdirRecursive);
#undef SOJOURN_IMPORT

  using Dataset = std::unique_ptr<void, decltype(&::GDALClose)>;

  /// While it lives, GDAL prints nothing on this thread, and only keeps its last error.
  class Quiet {
   public:
    Quiet();
    ~Quiet() { gdal_.CPLPopErrorHandler(); }
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;

   private:
    const Gdal& gdal_ = get();
  };

 private:
  Gdal();
  static void* open();
  [[nodiscard]] void* find(const char* name) const;
};

}  // namespace sojourn::input
