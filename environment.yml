# Everything that a build and the tests need, from conda-forge:
#   conda env create -f environment.yml && conda activate sojourn && scripts/test
name: sojourn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - libboost-devel
  - tbb-devel
  - fmt
  - libhwy
  - gmp
  - libpng
  - libgdal-core
  - zlib
  - yaml
  - icu
  - suitesparse
  - tomlplusplus
  - cli11
  - nlohmann_json
  - catch2 >=3
  - openmpi
