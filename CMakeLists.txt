cmake_minimum_required(VERSION 3.22)
project(sojourn VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Survival probabilities of random walks, exact and by Monte Carlo")

option(SOJOURN_BUILD_TESTS "Build the test suite" ${PROJECT_IS_TOP_LEVEL})
option(SOJOURN_MPI "Build the MPI plug-in, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(SOJOURN_BUILD_BENCH "Build the baselines that bench/run measures against" OFF)
option(SOJOURN_BUILD_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(SOJOURN_STRICT "Treat warnings as errors" OFF)
option(SOJOURN_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

include(GNUInstallDirs)
include(Dependencies)
include(Modules)

add_subdirectory(src)
include(Install)

if(SOJOURN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SOJOURN_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(SOJOURN_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
