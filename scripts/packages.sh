# Finds, and on Debian or Ubuntu installs, what a build needs. Sourced by the other scripts.

# A need is "Debian package|what it is|probe". The probe is a command, <a header>, or "python CODE".
build_needs=(
  "g++|a C++20 compiler|${CXX:-c++}"
  "cmake|CMake 3.22 or later|cmake"
  "ninja-build|Ninja|ninja"
  "libboost-dev|Boost|<boost/random.hpp>"
  "libtbb-dev|oneTBB|<oneapi/tbb.h>"
  "libfmt-dev|fmt|<fmt/format.h>"
  "libhwy-dev|Highway|<hwy/highway.h>"
  "libgmp-dev|GMP with its C++ interface|<gmpxx.h>"
  "libpng-dev|libpng|<png.h>"
  "libgdal-dev|GDAL 3|<gdal/gdal.h> <gdal.h>"
  "libicu-dev|ICU|<unicode/ucsdet.h>"
  "libsuitesparse-dev|AMD, from SuiteSparse|<suitesparse/amd.h> <amd.h>"
  "zlib1g-dev|zlib|<zlib.h>"
  "libyaml-dev|LibYAML|<yaml.h>"
  "libtomlplusplus-dev|toml++|<toml++/toml.h>"
  "libcli11-dev|CLI11|<CLI/CLI.hpp>"
  "nlohmann-json3-dev|nlohmann-json|<nlohmann/json.hpp>"
)
mpi_needs=("libopenmpi-dev|MPI|mpicxx" "openmpi-bin|an MPI launcher|mpirun")
test_needs=("catch2|Catch2|<catch2/catch.hpp> <catch2/catch_all.hpp>" "gdal-bin|GDAL's programs|gdal_translate")

# The Python that the module is built for: the one that Debian's packages serve, unless another is named.
python=${SOJOURN_PYTHON:-$(command -v apt-get >/dev/null && echo /usr/bin/python3 || echo python3)}
python_needs=(
  "python3-dev|Python 3.10 or later, with its headers|python import sysconfig; open(sysconfig.get_path('include') + '/Python.h')"
  "pybind11-dev|pybind11|<pybind11/pybind11.h>"
  "python3-numpy|NumPy|python find('numpy')"
  "python3-scipy|SciPy|python find('scipy')"
)
python_test_needs=(
  "python3-pytest|pytest|python find('pytest')"
  "python3-pandas|pandas|python find('pandas')"
  "python3-networkx|NetworkX|python find('networkx')"
)

is_present() {
  local probe=$1 header
  if [[ $probe == "python "* ]]; then
    "$python" -c "from importlib.util import find_spec; find = lambda name: find_spec(name).name; ${probe#* }" 2>/dev/null
    return
  fi
  if [[ $probe != \<* ]]; then
    command -v "${probe%% *}" >/dev/null
    return
  fi
  for header in $probe; do
    # shellcheck disable=SC2086  # the compiler and its flags may be several words
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$header" |
      ${CXX:-c++} ${CPPFLAGS:-} ${CXXFLAGS:-} -E -x c++ - >/dev/null 2>&1 && return 0
  done
  return 1
}

# require NEED...
require() {
  local need package name probe packages=() names=()
  for need in "$@"; do
    IFS='|' read -r package name probe <<<"$need"
    is_present "$probe" && continue
    packages+=("$package")
    names+=("$name")
  done
  ((${#packages[@]})) || return 0

  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-env}" >/dev/null; then
    echo "Sojourn needs these, which were not found:" >&2
    printf '  %s\n' "${names[@]}" >&2
    echo "On Debian or Ubuntu: apt-get install ${packages[*]}" >&2
    return 3
  fi
  echo "Installing missing packages: ${packages[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2 </dev/null || return 3
}

# conda_environment FILE FOLDER: makes the environment unless it is there from that file, and sets $conda.
conda_environment() {
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  if [[ -z $conda ]]; then
    echo "${1##*/} needs micromamba, mamba or conda, and none was found." >&2
    return 3
  fi
  cmp -s "$1" "$2/made-from.yml" && return 0
  rm -rf "$2"
  "$conda" env create --yes --quiet --file "$1" --prefix "$2" >&2 && cp "$1" "$2/made-from.yml"
}
