# What scripts/lint needs beside clang-format. From version 21 on, clang-tidy passes over system
# headers, which halves its time. clang-22 brings the compiler's own headers.
name: sojourn-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22
  - clang-tools=22
  - ruff=0.14
  - mypy=2.3
  - numpy=2
