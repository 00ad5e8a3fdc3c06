# LibYAML, as the target YAML::yaml.
find_path(YAML_INCLUDE_DIR yaml.h)
find_library(YAML_LIBRARY yaml)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(YAML REQUIRED_VARS YAML_LIBRARY YAML_INCLUDE_DIR)

if(YAML_FOUND AND NOT TARGET YAML::yaml)
  add_library(YAML::yaml UNKNOWN IMPORTED)
  set_target_properties(YAML::yaml PROPERTIES
    IMPORTED_LOCATION "${YAML_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${YAML_INCLUDE_DIR}")
endif()
