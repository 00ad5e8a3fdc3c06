# CPack would take the dependencies of every binary, and so require MPI for the optional plug-in.
# These are the program's own, and libgeotiff, which it loads at run time.
set(scratch "${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/depends")
file(WRITE "${scratch}/debian/control" "")
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info "${CPACK_SOJOURN_PROGRAM}"
  WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
  COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "shlibs:Depends=" "libgeotiff5, " CPACK_DEBIAN_PACKAGE_DEPENDS "${found}")
