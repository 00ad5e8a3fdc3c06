// libgeotiff and the libtiff that it uses. They are loaded when the first TIFF is read, since they
// bring some forty libraries with them, which would add 18 ms to the start of every program.
#pragma once

#include <geotiffio.h>
#include <xtiffio.h>

namespace sojourn::input {

class GeoTiffLibrary {
  void* const handle_ = open();

 public:
  /// Throws InputError if it is not installed.
  static const GeoTiffLibrary& get();

#define SOJOURN_IMPORT(name) \
  decltype(&::name) const name = reinterpret_cast<decltype(&::name)>(find(#name))
  SOJOURN_IMPORT(GTIFFree);
  SOJOURN_IMPORT(GTIFImageToPCS);
  SOJOURN_IMPORT(GTIFKeyGetSHORT);
  SOJOURN_IMPORT(GTIFNewEx);
  SOJOURN_IMPORT(TIFFClientOpenExt);
  SOJOURN_IMPORT(TIFFClose);
  SOJOURN_IMPORT(TIFFFieldPassCount);
  SOJOURN_IMPORT(TIFFFindField);
  SOJOURN_IMPORT(TIFFGetFieldDefaulted);
  SOJOURN_IMPORT(TIFFGetStrileByteCount);
  SOJOURN_IMPORT(TIFFIsTiled);
  SOJOURN_IMPORT(TIFFFlush);
  SOJOURN_IMPORT(TIFFMergeFieldInfo);
  SOJOURN_IMPORT(TIFFOpenExt);
  SOJOURN_IMPORT(TIFFSetField);
  SOJOURN_IMPORT(TIFFWriteScanline);
  SOJOURN_IMPORT(TIFFOpenOptionsAlloc);
  SOJOURN_IMPORT(TIFFOpenOptionsFree);
  SOJOURN_IMPORT(TIFFOpenOptionsSetErrorHandlerExtR);
  SOJOURN_IMPORT(TIFFOpenOptionsSetMaxSingleMemAlloc);
  SOJOURN_IMPORT(TIFFOpenOptionsSetWarningHandlerExtR);
  SOJOURN_IMPORT(TIFFReadDirectory);
  SOJOURN_IMPORT(TIFFReadEncodedStrip);
  SOJOURN_IMPORT(TIFFReadEncodedTile);
  SOJOURN_IMPORT(XTIFFInitialize);
#undef SOJOURN_IMPORT

 private:
  GeoTiffLibrary() { XTIFFInitialize(); }
  static void* open();
  [[nodiscard]] void* find(const char* name) const;
};

}  // namespace sojourn::input
