# Compiler settings for all of Sojourn's own code.
function(sojourn_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  # Fusing a multiply with an add would change the last bit from one kernel to the next.
  target_compile_options(${target} PRIVATE -ffp-contract=off
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast
    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough -Wdouble-promotion)
  # These each save about 6% of GCC's time: it collects its garbage less often, and knows that no shared
  # library replaces our functions.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=786432
      -fno-semantic-interposition)
    set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
  endif()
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

# Parsing these takes most of the time for a small source. scripts/lint does without, so the sources
# must still include what they use.
function(sojourn_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional>
    <map> <memory> <mutex> <optional> <set> <span> <stop_token> <string> <unordered_map> <variant>
    <vector> <fmt/format.h> ${ARGN})
endfunction()

# Compiles the sources of each folder as one, so their private names must differ. A source that
# Highway compiles for several instruction sets includes itself, and goes alone.
function(sojourn_unite target)
  if(NOT SOJOURN_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes the included sources for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(file IN LISTS ARGN)
    file(STRINGS "${file}" includes_itself REGEX "^#define HWY_TARGET_INCLUDE")
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    if(NOT includes_itself)
      set_source_files_properties("${file}" PROPERTIES UNITY_GROUP "${folder}")
    endif()
  endforeach()
endfunction()

# sojourn_module(NAME [OPTIMISE level] [PUBLIC_FOLDER folder] [USES modules...] [LIBRARIES targets...])
#
# Compiles src/NAME as the object library sojourn_NAME. The build fails if the module includes a
# header of a module that USES does not list. Its public headers are in include/sojourn/NAME, unless
# PUBLIC_FOLDER names another. A module without hot loops gives a lower level, which builds faster.
function(sojourn_module name)
  cmake_parse_arguments(ARG "" "OPTIMISE;PUBLIC_FOLDER" "USES;LIBRARIES" ${ARGN})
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
  sojourn_unite(sojourn_${name} ${files})
  if(DEFINED ARG_OPTIMISE)
    target_compile_options(sojourn_${name} PRIVATE $<$<CONFIG:Release>:-O${ARG_OPTIMISE}>)
  endif()
  if(ARG_OPTIMISE EQUAL 1) # these two passes take 7% of its time
    target_compile_options(sojourn_${name} PRIVATE
      "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pta;-fno-inline-functions-called-once>")
  endif()
  if(SOJOURN_SANITIZE) # where levels differ too much to share the header
    sojourn_precompile(sojourn_${name})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    if(NOT TARGET sojourn_headers)
      file(CONFIGURE OUTPUT headers.cpp CONTENT "")
      add_library(sojourn_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/headers.cpp")
      set_target_properties(sojourn_headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
      target_link_libraries(sojourn_headers PRIVATE fmt::fmt)
      sojourn_configure(sojourn_headers)
      sojourn_precompile(sojourn_headers)
    endif()
    target_precompile_headers(sojourn_${name} REUSE_FROM sojourn_headers)
  endif()
endfunction()
