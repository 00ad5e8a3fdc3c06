# Linked libraries: sojournConfig.cmake.in looks for the same ones.
find_package(Threads REQUIRED)
find_package(TBB 2021.5  REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(GMP REQUIRED)
find_package(AMD REQUIRED)
find_package(YAML REQUIRED)

# Headers only, and needed only to build Sojourn itself.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# Loaded at run time.
find_package(GDALRuntime REQUIRED)

# Only the program's plug-in uses MPI, and only its C interface.
if(SOJOURN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
  find_package(MPI 3 COMPONENTS CXX)
endif()
