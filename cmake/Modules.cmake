# Compiler settings for all of Sojourn's own code.
function(sojourn_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  # Fusing a multiply with an add would change the last bit from one kernel to the next.
  target_compile_options(${target} PRIVATE -ffp-contract=off
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast
    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough -Wdouble-promotion)
  if(SOJOURN_STRICT)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(SOJOURN_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitizers} -fno-omit-frame-pointer)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC ${sanitizers})
  endif()
  if(SOJOURN_BUILD_FUZZERS)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# Parsing these takes most of the time for a small source. scripts/lint does without, so every source
# must still include what it uses.
function(sojourn_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional>
    <map> <memory> <mutex> <optional> <set> <span> <stop_token> <string> <unordered_map> <variant>
    <vector> <fmt/format.h> ${ARGN})
endfunction()

# sojourn_module(NAME [PUBLIC_FOLDER folder] [USES modules...] [LIBRARIES targets...])
#
# Compiles src/NAME as the object library sojourn_NAME. The build fails if the module includes a
# header of a module that USES does not list. Its public headers are in include/sojourn/NAME, unless
# PUBLIC_FOLDER names another.
function(sojourn_module name)
  cmake_parse_arguments(ARG "" PUBLIC_FOLDER "USES;LIBRARIES" ${ARGN})
  if(NOT ARG_PUBLIC_FOLDER)
    set(ARG_PUBLIC_FOLDER ${name})
  endif()
  if("input" IN_LIST ARG_USES)
    list(APPEND ARG_USES io)
  endif()
  file(GLOB_RECURSE files CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/src/${name}/*.[ch]pp"
    "${PROJECT_SOURCE_DIR}/include/sojourn/${ARG_PUBLIC_FOLDER}/*.hpp")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}.includes-checked")
  set(script "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}"
      "-DALLOWED=${name};${ARG_PUBLIC_FOLDER};${ARG_USES}" -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${files} "${script}"
    COMMENT "Checking what ${name} includes"
    VERBATIM)
  add_library(sojourn_${name} OBJECT ${files} "${stamp}")
  set_target_properties(sojourn_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(sojourn_${name} PRIVATE fmt::fmt ${ARG_LIBRARIES})
  sojourn_configure(sojourn_${name})
  sojourn_precompile(sojourn_${name})
endfunction()
