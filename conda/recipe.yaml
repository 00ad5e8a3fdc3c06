# The conda package, with the module and the program:
#   rattler-build build --recipe conda --channel conda-forge
context:
  version: 0.3.0

package:
  name: sojourn
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  script: ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation

requirements:
  build:
    - ${{ compiler("cxx") }}
    - cmake >=3.22
    - ninja
  host:
    - python
    - pip
    - scikit-build-core >=0.10
    - pybind11
    - libboost-devel
    - cli11
    - nlohmann_json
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
  run:
    - python
    - numpy >=1.23
  ignore_run_exports:
    from_package:
      - libboost-devel # only its headers are used

tests:
  - python:
      imports:
        - sojourn
  - script:
      - sojourn exact --size 8x8 --moves knight --start 0,0 --steps 30

about:
  summary: Survival probabilities of random walks, exact and by Monte Carlo
  license: MIT
  license_file: LICENSE
