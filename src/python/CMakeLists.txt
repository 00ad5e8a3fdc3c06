find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

Python_add_library(sojourn_python MODULE WITH_SOABI module.cpp)
sojourn_configure(sojourn_python)
target_link_libraries(sojourn_python PRIVATE sojourn pybind11::headers)
target_link_options(sojourn_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
# The time goes into the library, and this way the bindings build in half the time.
target_compile_options(sojourn_python PRIVATE -O1)
set(package "${PROJECT_BINARY_DIR}/python/sojourn")
set_target_properties(sojourn_python PROPERTIES
  OUTPUT_NAME _core
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS sojourn_python LIBRARY DESTINATION sojourn COMPONENT python)
  install(TARGETS sojourn_program RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
else() # links make the package whole in the build folder
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/sojourn/*.*")
  file(GLOB earlier "${package}/*.py")
  file(REMOVE ${earlier} "${package}/py.typed")
  file(MAKE_DIRECTORY "${package}")
  foreach(source IN LISTS sources)
    get_filename_component(name "${source}" NAME)
    file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
