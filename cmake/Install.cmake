include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sojourn")

install(TARGETS sojourn EXPORT sojournTargets)
install(TARGETS sojourn_program)
install(DIRECTORY include/sojourn TYPE INCLUDE)
install(EXPORT sojournTargets NAMESPACE sojourn:: DESTINATION "${package_dir}")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs experiments examples TYPE DOC)

configure_package_config_file(cmake/sojournConfig.cmake.in sojournConfig.cmake
  INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(sojournConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/sojournConfig.cmake"
  "${PROJECT_BINARY_DIR}/sojournConfigVersion.cmake"
  cmake/FindAMD.cmake
  cmake/FindGMP.cmake
  cmake/FindYAML.cmake
  DESTINATION "${package_dir}")
