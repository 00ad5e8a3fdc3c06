# What scripts/check-python-packaging builds with.
name: sojourn-python-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  - scikit-build-core
  - pybind11
  - numpy
  - rattler-build
