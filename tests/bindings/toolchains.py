"""Compiles each language to PTX. As a program, writes to a folder the kernels that the GPU tests need, for a
machine that lacks those compilers. scripts/gpu_tests.py packs that folder, as TEXPROBE_KERNELS."""

import contextlib
import importlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import callers
import filter_kernels
from conftest import BUILD, ROOT, run_program

HERE = Path(__file__).resolve().parent
BINDINGS = ROOT / "generated/bindings"
EXAMPLES = ROOT / "docs/examples"
PROBES = ("class", "conversions")
ARCH = "sm_75"
# What a compiler keeps between runs. The dot keeps it out of the pack for a GPU machine.
KEPT = BUILD / "bindings/.kept"
CARRIED = os.environ.get("TEXPROBE_KERNELS")

# numba-cuda 0.30 asks for this, which NumPy 2.5 dropped. A GPU machine's packages may not be ours to pin.
vars(np).setdefault("row_stack", np.vstack)


def llvm_tool(name):
    found = shutil.which(f"{name}-22")
    if not found and shutil.which("llvm-config"):
        found = shutil.which(name, path=run_program("llvm-config", "--bindir").stdout.strip())
    return found or pytest.skip(f"{name} is not installed")


def cuda_tool(name):
    home = os.environ.get("CUDA_HOME")
    return (home and shutil.which(name, path=f"{home}/bin")) or name


def assemble(ptx, folder, *flags):
    (folder / "module.ptx").write_text(ptx)
    return run_program(
        cuda_tool("ptxas"), f"-arch={ARCH}", "-Werror", *flags, "module.ptx", "-o", "module.cubin", cwd=folder
    )


def llc(ir, arch=ARCH):
    return run_program(
        llvm_tool("llc"), "-mtriple=nvptx64-nvidia-cuda", f"-mcpu={arch}", "-mattr=+ptx84", input=ir
    ).stdout


def link(ir, *modules):
    """The manual's commands."""
    linked = run_program(
        llvm_tool("llvm-link"), "-S", "--only-needed", "--internalize", "-", *modules, input=ir
    )
    return run_program(llvm_tool("opt"), "-S", "-passes=always-inline", input=linked.stdout).stdout


def julia(script, bindings=BINDINGS):
    """Runs a script with the package loaded, and returns what it prints."""
    program = os.environ.get("JULIA") or shutil.which("julia") or pytest.skip("Julia is not installed")
    prelude = (HERE / "prelude.jl").read_text()
    depot = {"JULIA_DEPOT_PATH": f"{KEPT}/julia{os.pathsep}"}
    flags = ["--startup-file=no", "--depwarn=error", f"--project={bindings}/julia"]
    done = run_program(program, *flags, "-O1", "-", input=prelude + script, env=depot)
    assert "warning" not in done.stderr.lower()
    return done.stdout


def julia_to_ptx(printed, arch=ARCH):
    """Compiles what show_kernel printed, without the host's settings and Julia's calling code."""
    functions = re.findall(r"^define [^@]*@julia_(\w+?)_\d+\((.*?)\) [^{]*\{\n(.*?)^\}", printed, re.M | re.S)
    ir = "".join(
        f"define ptx_kernel void @{name}({inputs}) {{\n{body}}}\n" for name, inputs, body in functions
    )
    ir = re.sub(r"(?<=\)) #\d+", "", ir)
    declarations = re.findall(r"^(declare .*?\)|@cuda_arch.*?)(?: #\d+)?$", printed, re.M)
    return llc(ir + "\n".join(set(declarations)), arch)


def julia_kernels(kernels):
    shows = "".join(f"show_kernel({kernel.name}, Tuple{{Ptr{{UInt8}}}})\n" for kernel in kernels)
    return "".join(map(callers.julia_source, kernels)) + shows


def julia_example():
    """The example's own sample_point, in a kernel that ptx_host.c can run."""
    text = (EXAMPLES / "julia_layered.jl").read_text()
    return text[text.index("const Texel") : text.index("function sample!")] + (HERE / "sample.jl").read_text()


def generate_from_probes(out):
    """Returns the catalog. The cache is kept between tests, so that only the first waits for clang."""
    probes = [word for name in PROBES for word in ("--probe", HERE / f"{name}.cu")]
    cache = {"XDG_CACHE_HOME": KEPT / "cache"}
    run_program(BUILD / "texprobe", "generate", "--out", out, *probes, env=cache, cwd=HERE)
    return json.loads((out / "catalog.json").read_text())


def compiler_of(language):
    """Those modules use this one, and skip a test whose compiler is missing."""
    return importlib.import_module(f"{language}_kernels")


def probes_package(bindings):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(bindings / "python")
        return importlib.import_module("texprobe_device")


def mlir_arguments(handle, *arrays):
    """numba-cuda-mlir passes an array as two addresses, an offset, its sizes, and its strides in elements."""
    arguments = [handle]
    for array in arrays:
        strides = (stride // array.itemsize for stride in array.strides)
        arguments += [array, array, *map(np.int64, (0, *array.shape, *strides))]
    return tuple(arguments)


def write_example_kernels(folder, language):
    if language == "llvm":
        ptx = llc(link((EXAMPLES / "llvm_kernel.ll").read_text(), BINDINGS / "llvm/layered.ll"))
    elif language == "rust":
        ptx = compiler_of(language).compile_crate(
            folder / "rust", (EXAMPLES / "rust_layered.rs").read_text()
        )[0]
    elif language == "mlir":
        ptx = compiler_of("numba_mlir").example_ptx()
    else:
        ptx = julia_to_ptx(julia(julia_example()))
    (folder / f"example.{language}.ptx").write_text(ptx)


def write_probe_kernels(folder, language):
    probes = kernels_at("probes", folder)
    catalog, bindings = json.loads((probes / "catalog.json").read_text()), probes / "bindings"
    kernels = [callers.probe_kernel(catalog, family) for family in PROBES]
    if language == "julia":
        ptx = julia_to_ptx(julia(julia_kernels(kernels), bindings))
    elif language == "rust":
        ptx = compiler_of(language).compile_kernels(folder / "rust", kernels, bindings)[0]
    elif language == "mlir":
        ptx = compiler_of("numba_mlir").kernels_ptx(kernels, probes_package(bindings))
    else:
        modules = [bindings / f"llvm/{family}.ll" for family in PROBES]
        ptx = llc(link("".join(map(callers.llvm_source, kernels)), *modules))
    (folder / f"probes.{language}.ptx").write_text(ptx)


def write_filter_kernels(folder, language):
    (folder / f"filters.{language}.ptx").write_text(
        compiler_of("numba_mlir").filters_ptx(filter_kernels.CARRIED_FORMS)
    )


WRITERS = {"example": write_example_kernels, "probes": write_probe_kernels, "filters": write_filter_kernels}


def carried(name):
    path = Path(CARRIED, name)
    return path if path.exists() else pytest.skip(f"the machine that made the pack could not make {name}")


@contextlib.contextmanager
def if_compilers_allow(name):
    """Outside a test, a missing compiler costs only what it would have made."""
    try:
        yield
    except pytest.skip.Exception as reason:
        print(f"left out {name}: {reason}", file=sys.stderr)


def kernels_at(name, scratch):
    """The path of "probes", or of a module such as "example.rust.ptx": as it was carried, or made now."""
    if CARRIED:
        return carried(name)
    what, _, language = name.removesuffix(".ptx").partition(".")
    if what == "probes" and not (BUILD / "texprobe").exists():
        pytest.skip("texprobe is not built")
    if language:
        WRITERS[what](scratch, language)
    elif not (scratch / name).exists():
        generate_from_probes(scratch / name)
    return scratch / name


if __name__ == "__main__":
    target, CARRIED = Path(sys.argv[1]).resolve(), None
    target.mkdir(parents=True, exist_ok=True)
    modules = [
        f"{what}.{each}" for each in ("llvm", "julia", "rust", "mlir") for what in ("example", "probes")
    ]
    for module in (*modules, "filters.mlir"):
        with if_compilers_allow(f"{module}.ptx"):
            kernels_at(f"{module}.ptx", target)
    shutil.rmtree(target / "rust", ignore_errors=True)
