# A project of its own. It uses an installed Sojourn, or fetches one:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=<where Sojourn is installed>
#   cmake -S examples -B build-examples -DSOJOURN_GIT_URL=<a clone's URL>
cmake_minimum_required(VERSION 3.22)
project(sojourn_examples CXX)

if(SOJOURN_GIT_URL)
  set(SOJOURN_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
  include(FetchContent)
  FetchContent_Declare(sojourn GIT_REPOSITORY "${SOJOURN_GIT_URL}" GIT_TAG "${SOJOURN_GIT_TAG}")
  FetchContent_MakeAvailable(sojourn)
else()
  find_package(sojourn REQUIRED)
endif()

foreach(name knight chain varying estimator own_model)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE sojourn::sojourn)
endforeach()
