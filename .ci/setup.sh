# shellcheck shell=bash
# Set-up shared by examples/run, tests/run, bench/run and .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache_directory=${XDG_CACHE_HOME:-$HOME/.cache}/neurite

# On Debian and Ubuntu, installs whichever of these packages are missing. Elsewhere CMake finds or fetches them.
install_packages() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing the missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# GCC 16 and CMake 4.4 must be on the PATH already; CMakeLists.txt checks their versions.
install_build_packages() {
  install_packages make ninja-build libeigen3-dev libfast-float-dev nlohmann-json3-dev libprotozero-dev "$@"
}

# Prints the flag by which Clang finds the standard library of the GCC on the PATH.
get_clang_toolchain_flag() {
  echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
}

# install_conda_environment NAME PACKAGE...: makes the conda-forge environment $cache_directory/NAME, once for each list of packages.
install_conda_environment() {
  local prefix=$cache_directory/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) == "$*" ]] && return 0
  command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH, to install: $*" >&2; return 1; }
  echo "Installing from conda-forge into $prefix: $*" >&2
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}

# The Python and C++ libraries that the benchmarks and the interoperability tests compare with.
install_peers() {
  install_conda_environment peers mlpack pytorch-cpu scikit-learn faiss-cpu 'onnxruntime=*=*cpu' onnx safetensors minisom pandas \
    openblas 'libblas=*=*mkl' 'mkl<2026' # FAISS links the older MKL
}

# configure_build NAME CMAKE_OPTION...: configures build/NAME. The tests, the examples and the benchmarks share
# build/release, so that the compiled library is built once.
configure_build() {
  local generator=()
  ! command -v ninja >/dev/null || generator=(-G Ninja) # it overlaps the builds of a library and its users
  cmake "${generator[@]}" -S "$root" -B "$root/build/$1" -DCMAKE_BUILD_TYPE=Release --log-level=WARNING "${@:2}" >/dev/null
}

# build_targets NAME [TARGET...]
build_targets() {
  local targets=("${@:2}")
  cmake --build "$root/build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" \
    --target "${targets[@]:-all}" >&2
}

# run_tests NAME CTEST_OPTION...
run_tests() {
  OMP_WAIT_POLICY=passive ctest --test-dir "$root/build/$1" --output-on-failure --no-tests=error \
    --parallel "$(getconf _NPROCESSORS_ONLN)" "${@:2}"
}

configure_examples() {
  install_build_packages libcli11-dev zlib1g-dev libutf8proc-dev
  configure_build release -DNEURITE_BUILD_EXAMPLES=ON
}
