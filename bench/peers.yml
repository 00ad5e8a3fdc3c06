# What bench/peers.py needs. Neither the build nor the tests use it.
name: sojourn-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python
  - numba
  - scipy
