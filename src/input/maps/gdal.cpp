#include "input/maps/gdal.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "sojourn/core/error.hpp"

namespace sojourn::input {
namespace {

void* loaded(void* found) {
  if (found != nullptr) return found;
  const char* const cause = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
  throw InputError(fmt::format("a raster needs the library GDAL: {}", cause));
}

}  // namespace

const Gdal& Gdal::get() {
  static const Gdal library;
  return library;
}

Gdal::Gdal() {
  // None of these drivers can name another file or a server.
  for (const char* driver : {"GDALRegister_GTiff", "GDALRegister_AAIGrid", "GDALRegister_PNG"})
    reinterpret_cast<void (*)()>(find(driver))();
}

void* Gdal::open() { return loaded(dlopen(SOJOURN_GDAL_LIBRARY, RTLD_LAZY)); }

void* Gdal::find(const char* name) const { return loaded(dlsym(handle_, name)); }

Gdal::Quiet::Quiet() {
  gdal_.CPLPushErrorHandler(gdal_.CPLQuietErrorHandler);
  gdal_.CPLErrorReset();
}

}  // namespace sojourn::input
