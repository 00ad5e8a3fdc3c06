# CPack would take the dependencies of every binary, and so require MPI for the optional plug-in.
# These are the program's own, and GDAL, which it loads at run time.
set(scratch "${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/depends")
file(WRITE "${scratch}/debian/control" "")
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info "${CPACK_SOJOURN_PROGRAM}"
  WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9]+$" gdal_version "${CPACK_SOJOURN_GDAL}")
string(REPLACE "shlibs:Depends=" "libgdal${gdal_version}, " CPACK_DEBIAN_PACKAGE_DEPENDS "${found}")
