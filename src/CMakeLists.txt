# exact and simulate never use each other: an estimator that sees the truth cannot be checked by it.
# They are built in this order, and the small ones at the end keep all cores busy.
sojourn_module(cli OPTIMISE 1 USES core model input records report runner commands workflow
  LIBRARIES CLI11::CLI11)
sojourn_module(commands OPTIMISE 1
  USES core model stats input exact simulate records study output report runner workflow)
sojourn_module(runner OPTIMISE 1 PUBLIC_FOLDER workflow
  USES core model stats input exact simulate records study output report
  LIBRARIES ZLIB::ZLIB nlohmann_json::nlohmann_json)
sojourn_module(report OPTIMISE 1 USES core model stats records study LIBRARIES PNG::PNG Boost::headers)
sojourn_module(output OPTIMISE 1 USES core model stats input exact simulate records study
  LIBRARIES ZLIB::ZLIB nlohmann_json::nlohmann_json GDAL::headers)
sojourn_module(study OPTIMISE 1 USES core model stats input exact simulate records)
sojourn_module(records OPTIMISE 1 USES core model stats input exact simulate)
sojourn_module(simulate USES core model stats LIBRARIES hwy::hwy GMP::gmpxx Boost::headers)
sojourn_module(exact USES core model LIBRARIES hwy::hwy GMP::gmpxx Boost::headers AMD::amd)
sojourn_module(input OPTIMISE 2 PUBLIC_FOLDER io USES core model
  LIBRARIES tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json PNG::PNG ICU::i18n ICU::uc
    Boost::headers GDAL::headers ZLIB::ZLIB YAML::yaml)
sojourn_module(stats OPTIMISE 2 USES core LIBRARIES Boost::headers)
sojourn_module(model OPTIMISE 2 USES core LIBRARIES GMP::gmpxx ICU::uc Boost::headers)
sojourn_module(core LIBRARIES TBB::tbb hwy::hwy GMP::gmpxx ICU::uc)

set(plugin_folder "${CMAKE_INSTALL_LIBDIR}/sojourn")
file(RELATIVE_PATH plugin_from_program
  "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/sojourn")
set_source_files_properties(cli/launcher.cpp PROPERTIES
  COMPILE_DEFINITIONS
  "SOJOURN_PLUGIN_FOLDER=\"${plugin_from_program}\";SOJOURN_PLUGIN_INSTALLED=\"${CMAKE_INSTALL_FULL_LIBDIR}/sojourn\"")
set_source_files_properties(input/maps/gdal.cpp PROPERTIES
  COMPILE_DEFINITIONS SOJOURN_GDAL_LIBRARY="${GDAL_RUNTIME}")
target_compile_definitions(sojourn_core PRIVATE SOJOURN_VERSION="${PROJECT_VERSION}")
# The kernels hold vectors in structs and arrays, which scalable vector types do not allow.
set(left_out "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
# Each target takes as long to build again. Processors with SSE4 run the kernels of SSSE3.
string(APPEND left_out "|HWY_SSE4")
if(SOJOURN_SANITIZE) # where building takes longer than testing
  string(APPEND left_out "|HWY_SSSE3|HWY_AVX3")
  if(NOT SOJOURN_BUILD_FUZZERS)
    target_compile_options(sojourn_input PRIVATE -O0)
  endif()
  foreach(module records study output report runner commands cli)
    target_compile_options(sojourn_${module} PRIVATE -O0)
  endforeach()
endif()
if(SOJOURN_BUILD_FUZZERS) # The fuzzers need coverage only of the readers; the rest is slow to instrument
  foreach(module exact simulate records study output report runner commands cli)
    target_compile_options(sojourn_${module} PRIVATE -O0 -fno-sanitize=fuzzer-no-link)
  endforeach()
endif()
# GCC vectorises these engines' loops only with the first two options, which change no result. The
# targets that are left out would take as long to build again, and gain these engines little.
file(GLOB column_engines CONFIGURE_DEPENDS simulate/columns/*_engine.cpp
  simulate/fitted/*_engine.cpp)
set_property(SOURCE ${column_engines} PROPERTY COMPILE_OPTIONS -fno-trapping-math
  $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>
  -UHWY_DISABLED_TARGETS "-DHWY_DISABLED_TARGETS=(${left_out}|HWY_SSSE3|HWY_AVX3_DL)")
set_source_files_properties(${column_engines} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
foreach(module core exact simulate)
  target_compile_definitions(sojourn_${module} PRIVATE
    HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(${left_out})")
endforeach()

add_library(sojourn STATIC)
add_library(sojourn::sojourn ALIAS sojourn)
foreach(module core model stats input exact simulate records study output report runner commands cli)
  target_sources(sojourn PRIVATE $<TARGET_OBJECTS:sojourn_${module}>)
endforeach()
sojourn_configure(sojourn)
target_include_directories(sojourn INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(sojourn PRIVATE
  Threads::Threads TBB::tbb fmt::fmt hwy::hwy tomlplusplus::tomlplusplus PNG::PNG ZLIB::ZLIB
  ICU::i18n ICU::uc GMP::gmpxx AMD::amd YAML::yaml ${CMAKE_DL_LIBS})

add_executable(sojourn_program main.cpp)
sojourn_configure(sojourn_program)
target_link_libraries(sojourn_program PRIVATE sojourn)
set_target_properties(sojourn_program PROPERTIES
  OUTPUT_NAME sojourn
  INSTALL_RPATH_USE_LINK_PATH ON
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(MPI_CXX_FOUND)
  add_library(sojourn_mpi MODULE mpi/link.cpp)
  sojourn_configure(sojourn_mpi)
  target_link_libraries(sojourn_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(sojourn_mpi PROPERTIES
    PREFIX ""
    OUTPUT_NAME sojourn-mpi
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(sojourn_program sojourn_mpi)
  install(TARGETS sojourn_mpi LIBRARY DESTINATION "${plugin_folder}")
endif()
