"""Bindings from --probe. conversions.cu runs here on the CPU; test_gpu.py runs both probes on a GPU."""

import ctypes
import importlib
import inspect
import re
import shutil

import callers
import numpy as np
import pytest
import toolchains
from toolchains import HERE, PROBES

ROUNDS = 50


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("probes") / "with space"


@pytest.fixture(scope="module")
def kernels(out):
    catalog = toolchains.generate_from_probes(out)
    return {family: callers.probe_kernel(catalog, family) for family in PROBES}


@pytest.fixture(scope="module")
def inputs(kernels):
    random = np.random.default_rng(1)
    return np.stack([callers.random_slots(kernels["conversions"], random) for _ in range(ROUNDS)])


@pytest.fixture(scope="module")
def run_on_cpu(inputs, run, tmp_path_factory):
    def compile_and_run(source, *flags):
        library = tmp_path_factory.mktemp("cpu") / "kernel.so"
        run(toolchains.llvm_tool("clang"), "-shared", "-fPIC", "-w", *flags, "-", "-o", library, input=source)
        slots = inputs.copy()
        for row in slots:
            ctypes.CDLL(library).call_conversions(ctypes.c_void_p(row.ctypes.data))
        return slots

    return compile_and_run


@pytest.fixture(scope="module")
def answers(kernels, run_on_cpu, inputs, cuda_home):
    source = callers.cuda_source(kernels["conversions"], HERE / "conversions.cu", specifier="")
    include = next(cuda_home.glob("targets/*/include"), cuda_home / "include")
    slots = run_on_cpu(source, "-xc++", "-fsigned-char", f"-I{include}", "-include", "vector_types.h")
    assert (slots != inputs).any()
    return slots


@pytest.fixture(scope="module")
def device(kernels, out):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(out / "bindings/python")
        return importlib.import_module("texprobe_device")


def test_llvm_converts_as_c_does(kernels, out, run_on_cpu, answers):
    source = callers.llvm_source(kernels["conversions"], convention="")
    linked = toolchains.link(source, out / "bindings/llvm/conversions.ll")
    assert (run_on_cpu(re.sub(r"(?m)^target .*", "", linked), "-xir") == answers).all()


@pytest.mark.parametrize("family", PROBES)
def test_llvm_assembles(kernels, out, family, run, tmp_path):
    module = out / f"bindings/llvm/{family}.ll"
    toolchains.assemble(
        toolchains.llc(toolchains.link(callers.llvm_source(kernels[family]), module)), tmp_path
    )
    if shutil.which("llvm-as-15"):
        run("llvm-as-15", "--disable-output", module)


@pytest.mark.parametrize("family", PROBES)
def test_ptx_assembles_with_its_callers(kernels, out, family, tmp_path):
    module = (out / f"bindings/ptx/{family}.ptx").read_text()
    toolchains.assemble(module + callers.ptx_source(kernels[family]), tmp_path, "-c")


def check_awkward_asm(ptx):
    assert '.reg .b32 $t; // "$(1)" ${x} \\ """ ??? 100%\n' in ptx
    assert re.search(r"shl\.b32 (%\w+), \1, 3;", ptx)
    assert re.search(r"shl\.b32 (%\w+), \1, 5;", ptx)


def test_llvm_and_ptx_keep_the_text_of_the_asm(kernels, out):
    check_awkward_asm((out / "bindings/ptx/class.ptx").read_text())
    check_awkward_asm(toolchains.llc((out / "bindings/llvm/class.ll").read_text()))


def test_julia_converts_as_c_does_and_assembles(kernels, out, inputs, answers, tmp_path):
    file = tmp_path / "slots"
    inputs.tofile(file)
    script = f"""
    slots = read(raw"{file}")
    GC.@preserve slots foreach(at -> call_conversions(pointer(slots, at)), 1:{inputs.shape[1]}:length(slots))
    write(raw"{file}", slots)
    @assert clamp(5, 0, 3) == 3 && ROUND_DOWN == -1 && lambda(1, 2) === (UInt32(2), UInt32(1))
    """
    printed = toolchains.julia(toolchains.julia_kernels(kernels.values()) + script, out / "bindings")
    assert (np.fromfile(file, np.uint8) == answers.ravel()).all()
    ptx = toolchains.julia_to_ptx(printed)
    check_awkward_asm(ptx)
    assert ".b8" not in re.search(r"ld\.v2\.b16.*?(?=\.reg \.b32 \$t|mul\.lo)", ptx, re.S)[0], (
        "swap_halves stores bytes"
    )
    toolchains.assemble(ptx, tmp_path)


def test_python_renames_only_what_it_must(device, out):
    assert list(inspect.signature(device.end).parameters) == [
        "function",
        "lambda_",
        "lambda__",
        "_unnamed",
        "UInt32",
    ]
    assert list(inspect.signature(device.lambda_).parameters) == ["in_", "None_"]
    assert inspect.signature(device.write_bits).parameters["inverts"].default is True
    assert device.ROUND_DOWN == -1
    assert 'name = "texprobe-device"' in (out / "bindings/python/pyproject.toml").read_text()


def test_numba_compiles_them(kernels, device):
    from numba_kernels import function_of, to_ptx, types

    modules = {family: to_ptx(function_of(kernels[family], device), types.int64) for family in PROBES}
    check_awkward_asm(modules["class"])
    assert "cvt.rzi.u32.f64" in modules["conversions"]

    def through_an_array(array):
        device.write_bits(array, 7)

    assert "not.b32" in to_ptx(through_an_array, types.uint32[::1])


def test_numba_mlir_compiles_them(kernels, device, tmp_path):
    ptx = toolchains.compiler_of("numba_mlir").kernels_ptx(kernels.values(), device)
    check_awkward_asm(ptx)
    assert "cvt.rzi.u32.f64" in ptx
    toolchains.assemble(ptx, tmp_path)


def test_rust_converts_as_c_does_and_assembles(kernels, out, run_on_cpu, answers, tmp_path):
    rust = toolchains.compiler_of("rust")
    ptx, ir = rust.compile_kernels(tmp_path, kernels.values(), out / "bindings")
    check_awkward_asm(ptx)
    toolchains.assemble(ptx, tmp_path)
    conversions = re.search(
        r"^define ptx_kernel (void @call_conversions.*?) unnamed_addr [^{]*(\{.*?^\})", ir, re.M | re.S
    )
    declarations = "\n".join(re.findall(r"^declare .*\)", ir, re.M))
    on_cpu = re.sub(r" #\d+|, !\w+ !\d+", "", f"define {' '.join(conversions.groups())}\n{declarations}\n")
    assert (run_on_cpu(on_cpu, "-xir") == answers).all()


def test_rust_from_probes_is_clean_under_clippy(kernels, out, tmp_path):
    crate = shutil.copytree(out / "bindings/rust", tmp_path / "texprobe")
    toolchains.compiler_of("rust").cargo(crate, "clippy", "--", "-Dwarnings", "-Dmissing-docs")


def test_triton_compiles_them_or_says_why_not(kernels, device, tmp_path):
    triton = toolchains.compiler_of("triton")

    def compile_calls(name, wrappers):
        kernel = callers.Kernel(name, [])
        for wrapper in wrappers:
            kernel.add(wrapper)
        return triton.to_ptx(triton.probe_kernel(kernel, device, tmp_path), "i64")

    wrappers = {call.wrapper["name"]: call.wrapper for kernel in kernels.values() for call in kernel.calls}
    for name, reason in triton.REFUSED.items():
        with pytest.raises(triton.triton.CompilationError, match=rf"{name[3:]}\(.*{reason}"):
            compile_calls(name, [wrappers.pop(name)])
    ptx = compile_calls("others", wrappers.values())
    assert "cvt.rzi.u32.f64" in ptx
    toolchains.assemble(ptx, tmp_path)
