# shellcheck shell=bash
# Finds what the build needs, and installs what is missing. Source it with $project set to the checkout.
# All but apt's packages go into .deps/, and nothing is installed if all is there.

deps=${project:?}/.deps
llvm_majors=(22 21 23) # in the order of preference
llvm_major=${llvm_majors[0]}
oldest_cuda=12
# shellcheck disable=SC2034 # for the scripts that source this
test_packages=(pytest numpy scipy build)

say() { printf 'run: %s\n' "$*" >&2; }
die() { say "$@" && exit 2; }
have() { command -v "$1" >/dev/null; }
at_least() { [ "$(printf '%s\n' "$2" "$1" | sort -V | head -n 1)" = "$2" ]; }

case ${TEXPROBE_INSTALLER:-} in
'' | apt | conda | none) ;;
*) die "TEXPROBE_INSTALLER is \"$TEXPROBE_INSTALLER\". Use apt, conda or none, or unset it." ;;
esac
allowed() { [ "${TEXPROBE_INSTALLER:-$1}" = "$1" ]; }

# ---- The installers. Each fails quietly if it cannot be used here, and ends the script if it tried and failed.

as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }

apt_has() { have apt-get && apt-get install --simulate "$@" >/dev/null 2>&1; }

# Brings apt's lists up to date, once. Fails if apt cannot be used.
apt_refresh() {
    if ! allowed apt || ! have apt-get; then return 1; fi
    [ -z "${apt_is_fresh:-}" ] || return 0
    if [ "$(id -u)" -ne 0 ]; then
        have sudo || return 1
        say "apt needs root to install what is missing"
        sudo true || return 1
    fi
    as_root apt-get update -qq >&2 || say "apt-get update failed; going on with the package lists that are there"
    apt_is_fresh=yes
}

# apt_install PACKAGE...
apt_install() {
    apt_refresh || return 1
    if ! apt_has "$@"; then
        say "apt cannot provide all of: $*"
        return 1
    fi
    say "installing with apt: $*"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" >&2 || die "apt-get failed. Its reason is above."
    hash -r
}

conda_program() { allowed conda && { command -v micromamba || command -v mamba || command -v conda; }; }

# conda_install PREFIX PACKAGE...
conda_install() {
    local prefix=$1 program verb=create
    shift
    program=$(conda_program) || return 1
    if [ -d "$prefix/conda-meta" ]; then verb=install; fi
    say "installing from conda-forge into $prefix: $*"
    if ! "$program" $verb --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2; then
        if [ $verb = create ]; then rm -rf "$prefix"; fi
        die "$program failed. Its reason is above."
    fi
    hash -r
}

# Makes .deps/python, a virtual environment that also sees the system's packages, and sets $python to it.
make_environment() {
    if ! "$deps/python/bin/python" -m pip --version >/dev/null 2>&1; then
        "$python" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv || return 1
        "$python" -m venv --clear --system-site-packages "$deps/python" >&2 || return 1
    fi
    python=$deps/python/bin/python
    PATH=$deps/python/bin:$PATH
}

pip_install() {
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --disable-pip-version-check "$@" >&2 ||
        die "pip failed. Its reason is above."
}

# ---- Compilers and libraries

# Whether it is the llvm-config of a version that works, with LLVM's headers, libclang's, and clang.
is_llvm() {
    local version include
    version=$("$1" --version) && [[ " ${llvm_majors[*]} " == *" ${version%%.*} "* ]] || return 1
    include=$("$1" --includedir)
    [ -f "$include/llvm-c/Core.h" ] && [ -f "$include/clang-c/Index.h" ] && [ -x "$("$1" --bindir)/clang" ]
}

# Sets $llvm_config.
find_llvm() {
    local name
    for name in "${TEXPROBE_LLVM_CONFIG:-}" "${llvm_majors[@]/#/llvm-config-}" llvm-config "$deps/tools/bin/llvm-config"; do
        llvm_config=$(command -v "$name") && is_llvm "$llvm_config" && return 0
        if [ -n "$name" ] && [ "$name" = "${TEXPROBE_LLVM_CONFIG:-}" ]; then
            say "passing over TEXPROBE_LLVM_CONFIG: $name is not of LLVM 21, 22 or 23, or lacks clang or its headers"
        fi
    done
    return 1
}

# The most preferred LLVM that apt's lists have, as Ubuntu 25.10 has 21 and not 22.
apt_llvm() {
    local major
    for major in "${llvm_majors[@]}" "$llvm_major"; do
        if apt_has "libclang-$major-dev"; then break; fi
    done
    echo "clang-$major libclang-$major-dev llvm-$major-dev"
}

# lack WHAT DEBIAN-PACKAGES CONDA-PACKAGES FEDORA-PACKAGES ARCH-PACKAGES
lack() {
    local packages
    missing+=("$1")
    read -ra packages <<<"$2" && debian+=("${packages[@]}")
    read -ra packages <<<"$3" && conda+=("${packages[@]}")
    fedora+=" $4" arch+=" $5"
}

python_with_headers='
import os, sys, sysconfig
assert sys.version_info >= (3, 9) and os.path.exists(sysconfig.get_path("include") + "/Python.h")
print(sys.executable)'

# Fills $missing and each installer's packages, and fails if anything is missing. Sets $python.
survey_build_tools() {
    missing=() debian=() conda=() fedora='' arch=''
    if [ -d "$deps/tools/conda-meta" ] && [[ :$PATH: != *":$deps/tools/bin:"* ]]; then
        export PATH=$deps/tools/bin:$PATH PKG_CONFIG_PATH=$deps/tools/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    fi
    if [ -x "$deps/python/bin/python" ]; then PATH=$deps/python/bin:$PATH; fi
    { have gcc && have g++; } || lack "gcc and g++" g++ "gcc=13 gxx=13" gcc-c++ gcc
    { have cmake && at_least "$(cmake --version | sed -n '1s/.* //p')" 3.24; } ||
        lack "CMake 3.24 or later" cmake cmake cmake cmake
    have ninja || lack Ninja ninja-build ninja ninja-build ninja
    have make || lack Make make make make make
    have pkg-config || lack pkg-config pkg-config pkg-config pkgconf pkgconf
    find_llvm || lack "clang, libclang and LLVM 21, 22 or 23, with their headers" "$(apt_llvm)" \
        "clangxx=$llvm_major clangdev=$llvm_major llvmdev=$llvm_major" "clang clang-devel llvm-devel" "clang llvm"
    pkg-config --exists jansson 2>/dev/null || lack "Jansson, with its headers" libjansson-dev jansson jansson-devel jansson
    pkg-config --exists check 2>/dev/null || lack "Check, with its headers" check check check-devel check
    python=$(python3 -c "$python_with_headers" 2>/dev/null) ||
        lack "Python 3.9 or later, with its headers" python3-dev "python pip" python3-devel python
    [ ${#missing[@]} -eq 0 ]
}

# conda-forge's gcc, pkg-config and .pc files split their own path at a space.
conda_would_work() { [[ $deps != *' '* || ! " ${conda[*]} " =~ \ (gcc=[0-9]+|pkg-config|jansson|check)\  ]]; }

# The command of this machine's own package manager, if it has one that can help.
native_advice() {
    if have dnf; then
        echo "    sudo dnf install$fedora"
    elif have pacman; then
        echo "    sudo pacman -S --needed$arch"
    elif apt_has "${debian[@]}"; then
        echo "    sudo apt-get install ${debian[*]}"
    fi
}

provide_build_tools() {
    survey_build_tools && return
    # Which LLVM apt has is known only once its lists are up to date.
    if apt_refresh; then survey_build_tools || true; fi
    apt_install "${debian[@]}" && survey_build_tools && return
    conda_would_work && conda_install "$deps/tools" "${conda[@]}" && survey_build_tools && return
    die "$(
        echo "these are missing:"
        printf '    %s\n' "${missing[@]}"
        echo "Install them, and run again:"
        native_advice
        if conda_would_work; then
            echo "    conda create -p $(printf %q "$deps/tools") -c conda-forge ${conda[*]}"
        else
            echo "To have them from conda-forge instead, move the checkout to a path without a space."
        fi
    )"
}

# ---- The CUDA toolkit

any_file() { for file; do [ ! -f "$file" ] || return 0; done && false; }

# Prints why the libraries cannot be built with this nvcc, or nothing. That asks more than `texprobe generate`
# does: it must get on with this machine's gcc and glibc, and have the libcudart.so that pip's wheels lack.
toolkit_fault() {
    local nvcc=$1 root=$2 release said
    release=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p')
    if [ -z "$release" ]; then
        echo "it has no working nvcc"
    elif ! at_least "$release" $oldest_cuda; then
        echo "it is CUDA $release, and texprobe needs $oldest_cuda or later"
    elif ! any_file "$root"/{.,targets/*}/{lib,lib64,lib/*-linux-gnu}/libcudart.so; then
        echo "it has no libcudart.so"
    elif ! said=$("$nvcc" ${CUDAHOSTCXX:+-ccbin "$CUDAHOSTCXX"} -ptx -x cu /dev/null -o /dev/null 2>&1); then
        echo "its nvcc cannot compile here: $(sed -n '/error\|fatal/{p;q}' <<<"$said")"
    fi
}

# The prefix of the nvcc on PATH, which may be a script or a link to ccache, and so is asked.
prefix_on_path() {
    local programs
    programs=$(nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p')
    [ -z "$programs" ] || dirname "$(realpath "$programs")"
}

# use_toolkit PREFIX [WHO-NAMED-IT]   Exports CUDA_HOME and puts its nvcc first on PATH, or says why not.
use_toolkit() {
    local prefix=$1 fault
    [ -n "$prefix" ] && { [ -n "${2:-}" ] || [ -x "$prefix/bin/nvcc" ]; } || return 1
    fault=$(toolkit_fault "$prefix/bin/nvcc" "$prefix")
    [ -z "$fault" ] || { say "passing over ${2:+$2, }$prefix: $fault" && return 1; }
    CUDA_HOME=$(realpath --no-symlinks "$prefix")
    export CUDA_HOME
    if [ "$(command -v nvcc)" != "$CUDA_HOME/bin/nvcc" ]; then PATH=$CUDA_HOME/bin:$PATH; fi
}

find_toolkit() {
    local place places
    use_toolkit "${CUDA_HOME:-}" CUDA_HOME || use_toolkit "${CUDA_PATH:-}" CUDA_PATH && return
    places=("$(prefix_on_path || true)" /usr/local/cuda /opt/cuda)
    mapfile -t -O ${#places[@]} places < <(compgen -G '/usr/local/cuda-*' | sort -rV)
    for place in "${places[@]}" "${CONDA_PREFIX:-}" /usr "$deps/cuda"; do
        use_toolkit "$place" && return
    done
    return 1
}

# The oldest release that works here, since that asks least of the driver. CUDA 13.0 and 13.1 declare rsqrt in a
# way that glibc 2.42 contradicts, and 13.2 refuses gcc 16. "13" is the newest of that series. conda-forge's gcc
# brings an older glibc of its own.
release_to_install() {
    local glibc
    glibc=$(getconf GNU_LIBC_VERSION)
    if at_least "$("${CUDAHOSTCXX:-gcc}" -dumpversion)" 16; then
        echo 13
    elif [[ $(command -v gcc) != "$deps"/tools/* ]] && at_least "${glibc#glibc }" 2.42; then
        echo 13.2
    else
        echo 13.0
    fi
}

# install_wheels RELEASE PREFIX   With no release, the newest.
install_wheels() {
    local cuda_release=$1 prefix=$2
    local draft=$prefix.part wheels="cuda-toolkit[nvcc,crt,nvvm,cccl,cudart,nvrtc]${cuda_release:+==$cuda_release.*}" root library
    [ "${TEXPROBE_INSTALLER:-}" != none ] || return 1
    "$python" -m pip --version >/dev/null 2>&1 || make_environment || return 1
    say "installing NVIDIA's wheels into $prefix: $wheels"
    rm -rf "$draft" "$prefix"
    pip_install --only-binary :all: --target "$draft" "$wheels"
    # A wheel cannot hold the links that nvcc and CMake look for.
    root=$(printf %s "$draft"/nvidia/cu[1-9][0-9])
    ln -s lib "$root/lib64"
    for library in "$root"/lib/*.so.*; do
        library=${library##*/}
        ln -sf "$library" "$root/lib/${library%%.so.*}.so"
    done
    mv "$root" "$prefix"
    rm -rf "$draft"
}

provide_toolkit() {
    local cuda_release packages
    find_toolkit && return
    say "found no CUDA toolkit that works here"
    cuda_release=$(release_to_install)
    packages=("cuda-version=$cuda_release" cuda-cudart-dev cuda-nvcc-impl cuda-nvrtc-dev)
    if allowed apt && have apt-get; then install_wheels "$cuda_release" "$deps/cuda" && use_toolkit "$deps/cuda" && return; fi
    conda_install "$deps/cuda" "${packages[@]}" && use_toolkit "$deps/cuda" && return
    install_wheels "$cuda_release" "$deps/cuda" && use_toolkit "$deps/cuda" && return
    die "install CUDA $oldest_cuda or later and set CUDA_HOME to it, or run:
    conda create -p $(printf %q "$deps/cuda") -c conda-forge ${packages[*]}"
}

# ---- Python

# provide_python PACKAGE...   Each must be imported by the name that it is installed by.
provide_python() {
    local absent
    "$python" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ||
        die "the tests need Python's venv module, which Debian and Ubuntu have as python3-venv"
    # -I, or the folder build/ would pass for the package of that name.
    mapfile -t absent < <("$python" -I -c '
import importlib.util, site, sys
sys.path.append(site.getusersitepackages())
for name in sys.argv[1:]:
    if not importlib.util.find_spec(name):
        print(name)' "$@")
    [ ${#absent[@]} -gt 0 ] || return 0
    if [ "${TEXPROBE_INSTALLER:-}" = none ] || ! make_environment; then
        die "these Python packages are missing. Run: $python -m pip install ${absent[*]}"
    fi
    # All of them, since a new environment does not see the packages of one that it was made from.
    say "installing with pip into $deps/python: ${absent[*]}"
    pip_install "$@"
}
