# `cpack` in the build folder makes a .deb of the program, the library and the manual.
set(CPACK_GENERATOR DEB)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "The Sojourn project")
endif()
set(CPACK_PACKAGE_DESCRIPTION
  "An exact solver and vectorised simulators for the chance that a random walker\n\
is still alive after k steps, as a command-line program and a C++20 library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/PackageDepends.cmake")
set(CPACK_SOJOURN_PROGRAM "${PROJECT_BINARY_DIR}/sojourn")
set(CPACK_SOJOURN_GDAL "${GDAL_RUNTIME}")
# The library is static, so programs that use it link these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libtbb-dev, libfmt-dev, libhwy-dev, libgmp-dev, libpng-dev, \
zlib1g-dev, libicu-dev, libyaml-dev, libsuitesparse-dev, libtomlplusplus-dev, openmpi-bin")
include(CPack)
