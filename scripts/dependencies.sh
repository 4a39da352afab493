# shellcheck shell=bash
# Finds what the build needs, and installs what is missing. Source it with $project set to the checkout.
# All but apt's packages go into .deps/, and nothing is installed if all is there.

deps=${project:?}/.deps
llvm_major=22
cuda_release=13.0 # what is installed where there is no toolkit
oldest_cuda=12
# shellcheck disable=SC2034 # for the scripts that source this
test_packages=(pytest numpy build)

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

# apt_install PACKAGE...
apt_install() {
    if ! allowed apt || ! have apt-get; then return 1; fi
    if [ "$(id -u)" -ne 0 ]; then
        have sudo || return 1
        say "apt needs root to install: $*"
        sudo true || return 1
    fi
    as_root apt-get update -qq >&2 || say "apt-get update failed; going on with the package lists that are there"
    if ! apt-get install --simulate "$@" >/dev/null 2>&1; then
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

# Sets $llvm_config to that of an LLVM which has its headers, libclang's, and clang.
find_llvm() {
    local include
    for llvm_config in "${TEXPROBE_LLVM_CONFIG:-}" llvm-config-$llvm_major llvm-config "$deps/tools/bin/llvm-config"; do
        llvm_config=$(command -v "$llvm_config") || continue
        at_least "$("$llvm_config" --version)" $llvm_major || continue
        include=$("$llvm_config" --includedir)
        if [ -f "$include/llvm-c/Core.h" ] && [ -f "$include/clang-c/Index.h" ] &&
            [ -x "$("$llvm_config" --bindir)/clang" ]; then return 0; fi
    done
    return 1
}

# lack WHAT DEBIAN-PACKAGES CONDA-PACKAGES
lack() {
    local packages
    missing+=("$1")
    read -ra packages <<<"$2" && debian+=("${packages[@]}")
    read -ra packages <<<"$3" && conda+=("${packages[@]}")
}

# Fills $missing, $debian and $conda, and fails if anything is missing. Sets $python.
survey_build_tools() {
    missing=() debian=() conda=()
    if [ -d "$deps/tools/conda-meta" ] && [[ :$PATH: != *":$deps/tools/bin:"* ]]; then
        export PATH=$deps/tools/bin:$PATH PKG_CONFIG_PATH=$deps/tools/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    fi
    if [ -x "$deps/python/bin/python" ]; then PATH=$deps/python/bin:$PATH; fi
    { have gcc && have g++; } || lack "gcc and g++" g++ "gcc=13 gxx=13"
    { have cmake && at_least "$(cmake --version | sed -n '1s/.* //p')" 3.24; } || lack "CMake 3.24 or later" cmake cmake
    have ninja || lack Ninja ninja-build ninja
    have pkg-config || lack pkg-config pkg-config pkg-config
    find_llvm || lack "clang, libclang and LLVM $llvm_major, with their headers" \
        "clang-$llvm_major libclang-$llvm_major-dev llvm-$llvm_major-dev" \
        "clangxx=$llvm_major clangdev=$llvm_major llvmdev=$llvm_major"
    pkg-config --exists jansson 2>/dev/null || lack "Jansson, with its headers" libjansson-dev jansson
    pkg-config --exists check 2>/dev/null || lack "Check, with its headers" check check
    python=$(python3 -c 'import sys; assert sys.version_info >= (3, 9); print(sys.executable)' 2>/dev/null) ||
        lack "Python 3.9 or later" python3 "python pip"
    [ ${#missing[@]} -eq 0 ]
}

# conda-forge's gcc, pkg-config and .pc files split their own path at a space.
conda_would_work() { [[ $deps != *' '* || ! " ${conda[*]} " =~ \ (gcc=[0-9]+|pkg-config|jansson|check)\  ]]; }

provide_build_tools() {
    survey_build_tools && return
    apt_install "${debian[@]}" && survey_build_tools && return
    conda_would_work && conda_install "$deps/tools" "${conda[@]}" && survey_build_tools && return
    die "$(
        echo "these are missing:"
        printf '    %s\n' "${missing[@]}"
        echo "Install them with your package manager and run again. For example:"
        echo "    sudo apt-get install ${debian[*]}"
        if conda_would_work; then
            echo "    conda create -p $(printf %q "$deps/tools") -c conda-forge ${conda[*]}"
        else
            echo "To have them from conda-forge instead, move the checkout to a path without a space."
        fi
    )"
}

# ---- The CUDA toolkit

any_file() { for file; do [ ! -f "$file" ] || return 0; done && false; }

# Whether the libraries can be built with it, which asks more than `texprobe generate` does: a working nvcc, and
# the libcudart.so that CMake looks for and pip's wheels lack.
is_toolkit() {
    local release file
    any_file "$1"/{.,targets/*}/include/cuda_runtime_api.h || return 1
    any_file "$1"/{.,targets/*}/{lib,lib64,lib/*-linux-gnu}/libcudart.so || return 1
    release=$("$1/bin/nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p')
    [ -n "$release" ] && at_least "$release" $oldest_cuda
}

# Exports CUDA_HOME and puts its nvcc first on PATH.
find_toolkit() {
    local place nvcc places=("${CUDA_HOME:-}" "${CUDA_PATH:-}")
    if nvcc=$(command -v nvcc); then places+=("$(dirname "$(dirname "$(realpath "$nvcc")")")"); fi
    places+=(/usr/local/cuda /opt/cuda)
    mapfile -t -O ${#places[@]} places < <(compgen -G '/usr/local/cuda-*' | sort -rV)
    for place in "${places[@]}" "${CONDA_PREFIX:-}" /usr "$deps/cuda"; do
        if [ -z "$place" ] || ! is_toolkit "$place"; then continue; fi
        CUDA_HOME=$(realpath --no-symlinks "$place")
        export CUDA_HOME
        if [ "$(command -v nvcc)" != "$CUDA_HOME/bin/nvcc" ]; then PATH=$CUDA_HOME/bin:$PATH; fi
        return 0
    done
    return 1
}

install_wheels() {
    local draft=$deps/cuda.part wheels="cuda-toolkit[nvcc,crt,nvvm,cccl,cudart,nvrtc]==$cuda_release.*" root library
    [ "${TEXPROBE_INSTALLER:-}" != none ] || return 1
    "$python" -m pip --version >/dev/null 2>&1 || make_environment || return 1
    say "installing NVIDIA's wheels into $deps/cuda: $wheels"
    rm -rf "$draft" "$deps/cuda"
    pip_install --only-binary :all: --target "$draft" "$wheels"
    # A wheel cannot hold the links that nvcc and CMake look for.
    root=$draft/nvidia/cu${cuda_release%%.*}
    ln -s lib "$root/lib64"
    for library in "$root"/lib/*.so.*; do
        library=${library##*/}
        ln -sf "$library" "$root/lib/${library%%.so.*}.so"
    done
    mv "$root" "$deps/cuda"
    rm -rf "$draft"
}

provide_toolkit() {
    local name packages=("cuda-version=$cuda_release" cuda-cudart-dev cuda-nvcc-impl cuda-nvrtc-dev)
    for name in CUDA_HOME CUDA_PATH; do
        if [ -n "${!name:-}" ] && ! is_toolkit "${!name}"; then
            say "passing over $name: ${!name} lacks a working nvcc of CUDA $oldest_cuda or later, its headers or libcudart.so"
        fi
    done
    find_toolkit && return
    say "found no CUDA toolkit"
    if allowed apt && have apt-get; then install_wheels && find_toolkit && return; fi
    conda_install "$deps/cuda" "${packages[@]}" && find_toolkit && return
    install_wheels && find_toolkit && return
    die "install CUDA $oldest_cuda or later and set CUDA_HOME to it, or run:
    conda create -p $(printf %q "$deps/cuda") -c conda-forge ${packages[*]}"
}

# ---- Python

# provide_python PACKAGE...   Each must be imported by the name that it is installed by.
provide_python() {
    local absent
    "$python" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ||
        die "the tests need Python's venv module. Install it: sudo apt-get install python3-venv"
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
