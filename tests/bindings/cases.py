"""What the functions in cases/ must give, and kernels that call their wrappers in each language.

As a program, it writes those kernels to a folder, for test_gpu_cases.py on a machine that has no LLVM or
Julia. scripts/gpu_tests.py packs that folder.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import callers
import random_kernels
import toolchains
from toolchains import BUILD, HERE, run_program

FAMILIES = ("meaning", "architectures")
ARCHS = ("sm_75", "sm_90a")
TARGETS = [
    (language, arch) for language in ("source", "c", "llvm", "ptx", "julia", "numba") for arch in ARCHS
]
TARGETS += [(language, "sm_75") for language in ("rust", "numba_mlir", "triton")]
# The manual's rules refuse these.
NOT_IN_TRITON = ("accumulate", "add", "bare_names", "count", "exchange", "no_operands", "publish")
RANDOM_COUNT = 60


class Case(NamedTuple):
    """A pointer's value is what it points to. All pointers of a call are equal."""

    function: str
    arguments: dict
    wanted: dict
    rounds: int = 1
    archs: tuple = ARCHS


CASES = [
    Case("add_true", {"x": 4}, {"result": 5}),
    Case("no_operands", {}, {}),
    Case("unique_label", {"x": 9}, {"result": 9}),
    Case("step", {"x": 5, "y": 3}, {"result": 174}, rounds=3),
    Case("streaming", {"p": 7}, {"result": 7}),
    Case("publish", {"flag": 99}, {"flag": 0}),
    Case("two_stores", {"x": 10}, {"a": 11}),
    Case("two_switches", {"m": 2, "x": 7}, {"result": 32007}),
    Case("cast_selector", {"m": -56, "x": 7}, {"result": 107}),
    Case("own_operand", {"m": 77}, {"result": 87}),
    Case("only_some", {"p": 5, "m": 2}, {"p": 7}),
    Case("only_some", {"p": 5, "m": 9}, {"p": 5}),
    Case("load_cached", {"p": 1.5}, {"result": 1.5}),
    Case("add", {"p": 1.5, "v": 2}, {"result": 1.5, "p": 3.5}),
    Case("ones", {"x": 0xF1}, {"result": 5}),
    Case("exchange", {"p": 3, "old": 3, "wanted": 8}, {"result": 3, "p": 8}),
    Case("fused", {"a": 0x40004000, "b": 0x42003C00, "c": 0x3C003C00}, {"result": 0x47004200}),
    Case("shared_address", {}, {}),
    Case("small_enum", {"m": 1}, {"result": 1}),
    Case("eleven", {"x": 4}, {"result": 8}),
    Case("accumulate", {"sum": 5, "x": 3}, {"sum": 11}, rounds=2),
    Case("second", {"x": 4}, {"result": 6, "pair": 5}),
    Case("larger_int", {"a": -1, "b": 1}, {"result": 1}),
    Case("larger_uint", {"a": 2**32 - 1, "b": 1}, {"result": 2**32 - 1}),
    Case("bare_names", {"x": 4}, {"result": 8}),
    Case("parts", {"a": 0x0300, "b": 0x50000, "c": 100}, {"result": 85}),
    Case("low_byte", {"byte": 9, "x": 1.5}, {"byte": 0}),
    Case("count", {"counter": 3, "x": 4}, {"result": 7}),
    Case("stepped", {"counter": 3, "x": 4}, {"result": 7}),
    Case("read_again", {"x": 4}, {"result": 5}),
    Case("peek", {"flag": 6}, {"result": 6}),
    Case("recent", {"x": 1}, {"result": 12}),
    Case("either", {"x": 0}, {"result": 70}, archs=("sm_75",)),
    Case("either", {"x": 0}, {"result": 80}, archs=("sm_90a",)),
    Case("total", {"x": 6}, {"result": 6}, archs=("sm_90a",)),
    Case("dot", {"a": 0x01020304, "b": 0x01010102}, {"result": 14}),
    Case("fence", {}, {}, archs=("sm_90a",)),
]


def generate(out):
    """Returns the users' wrappers. The cache is kept between tests, so that only the first waits."""
    probes = [word for family in FAMILIES for word in ("--probe", HERE / f"cases/{family}.cu")]
    cache = {"XDG_CACHE_HOME": toolchains.KEPT / "cache"}
    done = run_program(BUILD / "texprobe", "generate", "--out", out, *probes, env=cache, cwd=HERE)
    assert "warning" not in done.stderr
    return users_of(out)


def users_of(out):
    catalog = json.loads((out / "catalog.json").read_text())
    return {w["name"].removeprefix("tp_"): w for w in catalog["wrappers"] if w["origin"] == "user"}


def kernels_for(wrappers, arch, language):
    """numba-cuda cannot compile for sm_90a, and gets sm_90."""
    arch = arch.rstrip("a") if language == "numba" else arch
    refused = NOT_IN_TRITON if language == "triton" else ()
    chosen = {
        name: w for name, w in wrappers.items() if callers.is_available(w, arch) and name not in refused
    }
    return {name: callers.looping_kernel(wrapper, shares_pointers=True) for name, wrapper in chosen.items()}


def cuda_modules(out, kernels, arch, language):
    headers = [
        out / f"include/texprobe/device/{f}.h" if language == "c" else HERE / f"cases/{f}.cu"
        for f in FAMILIES
    ]
    source = callers.cuda_prelude(headers[0]) + f'#include "{headers[1]}"\n'
    (out / "kernels.cu").write_text(
        source + "".join(callers.cuda_kernel(k, language == "c") for k in kernels)
    )
    run_program(toolchains.cuda_tool("nvcc"), "-w", "-ptx", f"-arch={arch}", "kernels.cu", cwd=out)
    return [(out / "kernels.ptx").read_text()]


def ptx_modules(out, kernels, arch):
    modules = []
    for family in FAMILIES:
        special = out / f"bindings/ptx/{family}.{arch}.ptx"
        module = (special if special.exists() else out / f"bindings/ptx/{family}.ptx").read_text()
        own = [kernel for kernel in kernels if kernel.calls[0].wrapper["family"] == family]
        modules.append(module + "".join(map(callers.ptx_source, own)))
    return modules


def python_modules(out, kernels, arch, language):
    device = toolchains.probes_package(out / "bindings")
    number = int(arch.removeprefix("sm_").rstrip("a"))
    compiler = toolchains.compiler_of(language)
    if language == "triton":
        functions = [compiler.probe_kernel(kernel, device, out) for kernel in kernels]
        return [compiler.to_ptx(function, "i64", arch=number, num_warps=1) for function in functions]
    functions = [compiler.function_of(kernel, device) for kernel in kernels]
    return [compiler.to_ptx(function, compiler.types.int64, cc=divmod(number, 10)) for function in functions]


def modules(out, language, arch):
    """PTX modules that between them have a kernel for each wrapper."""
    kernels = list(kernels_for(users_of(out), arch, language).values())
    if language == "llvm":
        libraries = [out / f"bindings/llvm/{family}.ll" for family in FAMILIES]
        return [toolchains.llc(toolchains.link("".join(map(callers.llvm_source, kernels)), *libraries), arch)]
    if language == "julia":
        printed = toolchains.julia(toolchains.julia_kernels(kernels), out / "bindings")
        return [toolchains.julia_to_ptx(printed, arch)]
    if language == "rust":
        with tempfile.TemporaryDirectory() as crate:
            return [toolchains.compiler_of("rust").compile_kernels(Path(crate), kernels, out / "bindings")[0]]
    if language in ("numba", "numba_mlir", "triton"):
        return python_modules(out, kernels, arch, language)
    if language == "ptx":
        return ptx_modules(out, kernels, arch)
    return cuda_modules(out, kernels, arch, language)


def write_random(out):
    assert random_kernels.write(out / "random", 0, RANDOM_COUNT, risky=False, has_guards=False) == {}


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve() / "cases"
    generate(target)
    write_random(target)
    for name, gpu in TARGETS:
        with toolchains.if_compilers_allow(f"{name}.{gpu}.json"):
            (target / f"{name}.{gpu}.json").write_text(json.dumps(modules(target, name, gpu)))
