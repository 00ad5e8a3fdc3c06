#include "input/maps/geotiff_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "sojourn/core/error.hpp"

namespace sojourn::input {
namespace {

void* loaded(void* found) {
  if (found != nullptr) return found;
  const char* const cause = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
  throw InputError(fmt::format("a TIFF needs libgeotiff with libtiff 4.5 or later: {}", cause));
}

}  // namespace

const GeoTiffLibrary& GeoTiffLibrary::get() {
  static const GeoTiffLibrary library;
  return library;
}

void* GeoTiffLibrary::open() { return loaded(dlopen(SOJOURN_GEOTIFF_LIBRARY, RTLD_LAZY)); }

void* GeoTiffLibrary::find(const char* name) const { return loaded(dlsym(handle_, name)); }

}  // namespace sojourn::input
