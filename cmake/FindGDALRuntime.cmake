# Defines GDAL::headers, and GDAL_RUNTIME: the shared library under the name that its run-time
# package has too. Sojourn does not link it, but loads it when it first needs it.
find_path(GDAL_INCLUDE_DIR gdal.h PATH_SUFFIXES gdal)
find_library(GDAL_LIBRARY gdal)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(GDALRuntime REQUIRED_VARS GDAL_LIBRARY GDAL_INCLUDE_DIR)

if(GDALRuntime_FOUND AND NOT TARGET GDAL::headers)
  file(REAL_PATH "${GDAL_LIBRARY}" GDAL_RUNTIME)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" GDAL_RUNTIME "${GDAL_RUNTIME}")
  add_library(GDAL::headers INTERFACE IMPORTED)
  target_include_directories(GDAL::headers INTERFACE "${GDAL_INCLUDE_DIR}")
endif()
