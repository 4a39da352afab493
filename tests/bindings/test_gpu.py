"""Runs the examples and the probes on a GPU. CTest groups the tests by the language in their names."""

import importlib
import io
import json
import re
import runpy
import shutil

import callers
import numpy as np
import pytest
import texprobe
import toolchains
from toolchains import BINDINGS, BUILD, EXAMPLES, HERE, PROBES

PROGRAMS = BUILD / "tests/bindings"


def bits(texels):
    """Nine digits tell any two floats apart."""
    return (
        (np.loadtxt(io.StringIO(texels), np.float32) if isinstance(texels, str) else texels)
        .view(np.uint32)
        .tolist()
    )


@pytest.fixture(scope="module", autouse=True)
def from_c(run):
    done = run(PROGRAMS / "bindings_reference", status=None)
    if done.returncode == 77:
        pytest.skip("there is no GPU")
    assert done.returncode == 0, done.stderr
    texels = bits(done.stdout)
    assert texels[:256] == texels[256:]
    assert len(set(map(tuple, texels))) > 200
    return texels[:256]


@pytest.fixture(scope="module")
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    return lambda name: toolchains.kernels_at(name, folder)


@pytest.fixture(scope="module")
def check_probes(built, cupy, run, tmp_path_factory):
    """Compares a kernel that calls the bindings with one in which nvcc compiles the probe itself."""
    catalog = json.loads((built("probes") / "catalog.json").read_text())
    root = tmp_path_factory.mktemp("nvcc")

    def check(launcher_of, without=()):
        wrappers = [wrapper for wrapper in catalog["wrappers"] if wrapper["name"] not in without]
        for family in PROBES:
            kernel = callers.probe_kernel({"wrappers": wrappers}, family)
            folder = root / str(len(without))
            folder.mkdir(exist_ok=True)
            if not (folder / f"{family}.ptx").exists():
                (folder / f"{family}.cu").write_text(callers.cuda_source(kernel, HERE / f"{family}.cu"))
                run(
                    toolchains.cuda_tool("nvcc"),
                    "-ptx",
                    f"-arch={toolchains.ARCH}",
                    f"{family}.cu",
                    cwd=folder,
                )
            launchers = [from_ptx(cupy, folder / f"{family}.ptx", kernel), launcher_of(family, kernel)]
            random = np.random.default_rng(1)
            for _ in range(50):
                slots = callers.random_slots(kernel, random)
                wanted, got = cupy.array(slots), cupy.array(slots)
                for launch, array in zip(launchers, (wanted, got)):
                    launch(np.int64(array.data.ptr))
                assert (wanted.get() != slots).any()
                np.testing.assert_array_equal(got.get(), wanted.get())

    return check


def from_ptx(cupy, path, kernel):
    function = cupy.RawModule(path=str(path)).get_function(kernel.name)
    return lambda base: function((1,), (1,), (base,))


def test_ptx_example(run, from_c):
    done = run(PROGRAMS / "example_ptx_host", BINDINGS / "ptx/layered.ptx", EXAMPLES / "ptx_kernel.ptx")
    assert bits(done.stdout) == from_c


@pytest.mark.parametrize("language", ["llvm", "julia", "rust"])
def test_example_from(language, run, built, from_c):
    assert bits(run(PROGRAMS / "example_ptx_host", built(f"example.{language}.ptx")).stdout) == from_c


def fetches_and_calls(cubin):
    if not shutil.which(disassembler := toolchains.cuda_tool("nvdisasm")):
        pytest.skip("nvdisasm is not installed")
    return re.findall(r"\b(TEX|CALL|RET)\b", toolchains.run_program(disassembler, "-c", cubin).stdout)


@pytest.mark.parametrize("language", ["llvm", "julia", "rust", "mlir"])
def test_no_call_is_left_in_the_machine_code(language, built, tmp_path):
    toolchains.assemble(built(f"example.{language}.ptx").read_text(), tmp_path)
    assert fetches_and_calls(tmp_path / "module.cubin") == ["TEX"]


def test_triton_leaves_no_call_in_the_machine_code(tmp_path):
    from triton_kernels import load_module

    torch = pytest.importorskip("torch")
    arrays = [torch.empty(1, device="cuda")] * 3
    sample = load_module(EXAMPLES / "python_triton.py").sample
    (tmp_path / "sample.cubin").write_bytes(sample.warmup(3, *arrays, 256, 128, grid=(2,)).asm["cubin"])
    assert fetches_and_calls(tmp_path / "sample.cubin") == ["TEX"]


@pytest.mark.parametrize("library", ["numba", "cupy", "triton"])
def test_example_for(library, capsys, from_c):
    for module in {"numba": ["numba_cuda"], "triton": ["triton", "torch"]}.get(library, [library]):
        pytest.importorskip(module)
    runpy.run_path(str(EXAMPLES / f"python_{library}.py"), run_name="__main__")
    assert bits(capsys.readouterr().out) == from_c


def test_example_from_mlir(built, cupy, from_c):
    pixels = np.arange(8 * 64 * 64 * 4, dtype=np.float32).reshape(8, 64, 64, 4)
    steps, texels = cupy.arange(256, dtype=np.float32), cupy.zeros((256, 4), np.float32)
    sample = cupy.RawModule(path=str(built("example.mlir.ptx"))).get_function("sample")
    with texprobe.Texture(pixels, "2d_layered", filter="linear") as texture:
        sample((1,), (256,), toolchains.mlir_arguments(texture.handle, 0.23 * steps, 0.11 * steps, texels))
        assert bits(texels.get()) == from_c


def test_ptx_probes(check_probes, built, cupy, tmp_path):
    def launcher_of(family, kernel):
        module = (built("probes") / f"bindings/ptx/{family}.ptx").read_text() + callers.ptx_source(kernel)
        (tmp_path / f"{family}.ptx").write_text(module)
        return from_ptx(cupy, tmp_path / f"{family}.ptx", kernel)

    check_probes(launcher_of)


@pytest.mark.parametrize("language", ["llvm", "julia", "rust", "mlir"])
def test_probes_from(language, check_probes, built, cupy):
    module = built(f"probes.{language}.ptx")
    check_probes(lambda _, kernel: from_ptx(cupy, module, kernel))


def test_numba_probes(check_probes, built, monkeypatch):
    from numba_kernels import cuda, function_of

    monkeypatch.syspath_prepend(built("probes") / "bindings/python")
    device = importlib.import_module("texprobe_device")
    check_probes(lambda _, kernel: cuda.jit(function_of(kernel, device))[1, 1])


def test_triton_probes(check_probes, built, tmp_path):
    import triton_kernels

    def launcher_of(_, kernel):
        package = toolchains.probes_package(built("probes") / "bindings")
        launch = triton_kernels.probe_kernel(kernel, package, tmp_path)[(1,)]
        return lambda base: launch(int(base), num_warps=1)

    check_probes(launcher_of, without=triton_kernels.REFUSED)


def test_numba_takes_a_foreign_handle(cupy):
    from numba_kernels import cuda
    from texprobe.device import tex2D_float

    texture, runtime = cupy.cuda.texture, cupy.cuda.runtime
    array = texture.CUDAarray(
        texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat), 2, 1
    )
    array.copy_from(np.float32([[10, 20]]))
    reading = texture.TextureDescriptor([runtime.cudaAddressModeClamp] * 2, runtime.cudaFilterModeLinear)
    made = texture.TextureObject(
        texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array), reading
    )

    @cuda.jit
    def kernel(handle, out):
        i = cuda.grid(1)
        out[i] = tex2D_float(handle, 0.5 + i / 4, 0.5)

    out = cuda.device_array(3, np.float32)
    kernel[1, 3](made.ptr, out)
    assert out.copy_to_host().tolist() == [10, 12.5, 15]


def test_numba_leaves_no_call_in_the_machine_code():
    pytest.importorskip("numba_cuda")
    if not shutil.which("nvdisasm"):
        pytest.skip("nvdisasm is not installed")
    example = runpy.run_path(EXAMPLES / "python_numba.py")
    example["main"]()
    (code,) = example["sample"].inspect_sass().values()
    assert re.findall(r"\b(TEX|CALL|RET)\b", code) == ["TEX"]


def test_numba_writes_a_surface_and_reads_it_again():
    from numba_kernels import cuda
    from texprobe import device

    @cuda.jit
    def kernel(surface, out):
        out[0] = device.surf2Dread_short2(surface, 4, 1)[1]
        device.surf2Dwrite_short2((0, -6), surface, 4, 1)
        out[1] = device.surf2Dread_short2(surface, 4, 1)[1]
        out[2] = device.surfWidth(surface)

    out = cuda.device_array(3, np.int32)
    with texprobe.Texture(np.full((2, 3, 2), 5, np.int16), writable=True) as texture:
        kernel[1, 1](texture.surface, out)
        assert texture.download()[1].tolist() == [[5, 5], [0, -6], [5, 5]]
    assert out.copy_to_host().tolist() == [5, -6, 3]


def test_cupy_takes_halves_through_the_templates(cupy):
    source = """#include <cuda_fp16.h>
    #include <texprobe/device.hpp>
    extern "C" __global__ void swap(tp_handle texture, tp_handle surface, __half2 *out) {
        out[0] = tp::tex2D<__half2>(texture, 1.5f, 0.5f);
        out[1] = tp::tex2DHalf<__half2>(texture, 1.5f, 0.5f);
        out[2].x = tp::tex2D<__half>(texture, 0.5f, 0.5f);
        out[2].y = tp::tex2DHalf<__half>(texture, 1.5f, 0.5f);
        out[3] = __halves2half2(tp::surf2Dread<__half>(surface, 2, 0), __half());
        tp::surf2Dwrite(__lowhigh2highlow(tp::surf2Dread<__half2>(surface, 4, 0)), surface, 8, 0);
        tp::surf2DwriteFormatted(out[0], surface, 3, 0);
    }"""
    a, b, c, d = np.float16([0.1, -65504, 6e-8, 3.14])
    out = cupy.zeros((4, 2), np.float16)
    with texprobe.Texture(np.float16([[[a, b], [c, d], [0, 0], [0, 0]]]), writable=True) as texture:
        kernel = cupy.RawKernel(source, "swap", options=(f"-I{texprobe.get_include()}",))
        kernel((1,), (1,), (texture.handle, texture.surface, out))
        assert out.get().tolist() == [[c, d], [c, d], [a, c], [b, 0]]
        assert texture.download()[0].tolist() == [[a, b], [c, d], [d, c], [c, d]]
