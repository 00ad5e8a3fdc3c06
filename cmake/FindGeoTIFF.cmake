# Defines GeoTIFF::headers, and GeoTIFF_RUNTIME: the shared library under the name that its run-time
# package has too. Sojourn loads it when it first reads a TIFF.
find_path(GeoTIFF_INCLUDE_DIR geotiffio.h PATH_SUFFIXES geotiff libgeotiff)
find_library(GeoTIFF_LIBRARY geotiff)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(GeoTIFF REQUIRED_VARS GeoTIFF_LIBRARY GeoTIFF_INCLUDE_DIR)

if(GeoTIFF_FOUND AND NOT TARGET GeoTIFF::headers)
  file(REAL_PATH "${GeoTIFF_LIBRARY}" GeoTIFF_RUNTIME)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" GeoTIFF_RUNTIME "${GeoTIFF_RUNTIME}")
  add_library(GeoTIFF::headers INTERFACE IMPORTED)
  target_include_directories(GeoTIFF::headers INTERFACE "${GeoTIFF_INCLUDE_DIR}" ${TIFF_INCLUDE_DIRS})
endif()
