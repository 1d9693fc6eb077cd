# shellcheck shell=bash disable=SC2034
# Installs packages and builds, for the scripts that source this file. All it says goes to standard error.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# An active environment of environment.yml has all that is needed, and is for those who cannot use apt.
in_conda() { [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/cmake && -f $CONDA_PREFIX/include/CL/opencl.hpp ]]; }

build=$root/build
if in_conda; then build=$root/build-conda; fi  # CMake keeps the compiler and libraries that it first found
venv=$build/python-venv
sanitized=$root/build-sanitize
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Lets checkouts in different folders share what ccache has compiled.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

build_packages=(
    g++ cmake ninja-build ccache pkg-config libcli11-dev nlohmann-json3-dev libhdf5-dev ocl-icd-opencl-dev
    opencl-clhpp-headers libeigen3-dev libopenblas-dev liblapacke-dev libboost-dev libxxhash-dev
    libfmt-dev libcairo2-dev
)
test_packages=(
    catch2 pocl-opencl-icd oclgrind python3-pytest python3-numpy python3-h5py python3-jsonschema hdf5-tools
    python3-xarray python3-netcdf4 python3-pandas python3-scipy python3-pil poppler-utils dpkg-dev file bash-completion libopenblas0-openmp
)
# Only CI installs these, since on a workstation they would start daemons. Without them the Slurm test is skipped.
slurm_packages=(slurm-wlm iproute2)
lint_packages=(clang-format clang-tidy-16 shellcheck python3-venv)
sanitizer_packages=(clang-16 libclang-rt-16-dev llvm-16)
unchecked_packages=()

say() { printf '%s\n' "$*" >&2; }

has() { command -v "$1" >/dev/null; }

has_apt() { ! in_conda && has apt-get && has dpkg-query; }

# Debian's packages are for the system's Python, which need not be the first on the PATH.
python=python3
if has_apt; then python=/usr/bin/python3; fi

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

install_packages() {
    if ! has_apt; then
        unchecked_packages+=("$@")  # they may well be there, so they are named only if the build fails
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o DPkg::Use-Pty=0)
    # One stale source makes the update fail, though the others may have all that is needed.
    "${apt[@]}" update </dev/null >&2 || true
    if ! "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null >&2; then
        say "That failed. As root, run: apt-get update && apt-get install ${missing[*]}"
        exit 1
    fi
}

has_opencl_driver() {
    [[ -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

# Arguments go to CMake.
configure() {
    local option options=("$@") is_current=true
    if [[ -f $build/CMakeCache.txt ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$build/CMakeCache.txt"; then
        rm "$build/CMakeCache.txt"  # the checkout has moved
    fi
    if [[ ! -f $build/CMakeCache.txt ]]; then
        is_current=false
        if has ninja; then options+=(-G Ninja); fi
    fi
    [[ -f $build/build.ninja || -f $build/Makefile ]] || is_current=false
    for option in "$@"; do
        option=${option#-D}
        grep -qsx "${option%%=*}:[A-Z]*=${option#*=}" "$build/CMakeCache.txt" || is_current=false
    done
    $is_current || cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" </dev/null >&2
}

# announce_build MINUTES: before a first build, which takes about that long on one core.
announce_build() {
    [[ -e $build/nefsim ]] || say "The first build takes about $((($1 + jobs - 1) / jobs)) min on $jobs core(s)"
}

# build_target TARGET [CMAKE OPTION...]
build_target() {
    mkdir -p "$build"
    (
        if has flock; then flock 9; fi  # a shell loop may start many runs at once
        configure "${@:2}" && cmake --build "$build" --target "$1" --parallel "$jobs" </dev/null >&2
    ) 9>"$build/setup.lock" && return
    if ((${#unchecked_packages[@]})); then
        say "The build failed. Without apt, install the equivalents of these Debian packages:"
        say "  ${unchecked_packages[*]}"
    fi
    exit 1
}

# build_with_pip ENVIRONMENT install|wheel BUILD_FOLDER [OPTION...]: the compiler's cache has the objects of the main build.
build_with_pip() {
    # Left to itself, the build would call the compiler by another name, and so miss the cache.
    CXX=${CXX:-c++} "$1/bin/python" -m pip "$2" --quiet --disable-pip-version-check --no-build-isolation \
        --config-settings "build-dir=$3" "${@:4}" "$root" >&2
}

install_test_requirements() {
    install_packages "${build_packages[@]}" pocl-opencl-icd python3-dev python3-venv
    [[ -x $venv/bin/python ]] || "$python" -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
        --requirement "$root/tests/python/requirements.txt" >&2
}

# Installs the package, as a user would, into $venv.
install_python_package() {
    install_test_requirements
    build_with_pip "$venv" install "$root/build-python" --no-compile
}

# Arguments are modules of Nengo's tests, and options for pytest. Many of those tests have float64's tolerances.
test_nengo() {
    local packages=("$venv"/lib/python*/site-packages)  # each test's seed comes from its path below the root
    NEFSIM_CACHE=${NEFSIM_CACHE:-$build/test-cache} NEFSIM_PRECISION=${NEFSIM_PRECISION:-float64} \
        "$venv/bin/python" -m pytest -c "$root/tests/nengo/pytest.ini" --rootdir "${packages[0]}" --pyargs "$@"
}

build_sanitized() {
    install_packages "${build_packages[@]}" "${test_packages[@]}" "${sanitizer_packages[@]}"
    CXX=$(command -v clang++-16 || echo clang++) build=$sanitized \
        build_target "$1" -DNEFSIM_TESTS=ON -DNEFSIM_SANITIZE=address,undefined
}
