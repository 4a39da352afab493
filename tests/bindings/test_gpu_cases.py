"""On a GPU: each function of cases/ gives its value in every language, and random probes agree."""

import json

import cases
import numpy as np
import pytest
import random_kernels
import toolchains
from toolchains import CARRIED


@pytest.fixture(scope="module")
def cupy():
    module = pytest.importorskip("cupy")
    if not module.cuda.is_available():
        pytest.skip("there is no GPU")
    return module


@pytest.fixture(scope="module")
def out(cupy, build, tmp_path_factory):
    if CARRIED:
        return toolchains.carried("cases")
    if not (build / "texprobe").exists():
        pytest.skip("texprobe is not built")
    folder = tmp_path_factory.mktemp("cases")
    cases.generate(folder)
    return folder


def fields_of(call, slots):
    """A view of each argument's first field, and of the result's."""
    places = {a.parameter["name"]: (a.type, a.offsets[0]) for a in call.arguments}
    if call.result:
        places["result"] = call.result, call.offsets[0]
    return {name: slots[at : at + type.bits // 8].view(type.numpy) for name, (type, at) in places.items()}


@pytest.mark.parametrize(("language", "arch"), cases.TARGETS)
def test_each_case_gives_its_value(cupy, out, language, arch, tmp_path):
    if arch == "sm_90a" and cupy.cuda.Device().compute_capability != "90":
        pytest.skip("the GPU is no sm_90")
    texts = (
        json.loads(toolchains.carried(f"cases/{language}.{arch}.json").read_text())
        if CARRIED
        else cases.modules(out, language, arch)
    )
    kernels = cases.kernels_for(cases.users_of(out), arch, language)
    got, wanted = [], []
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.ptx").write_text(text)
    for case in cases.CASES:
        # The other languages return what a wrapper only writes, so there two pointers cannot be equal.
        returns_both = case.function == "two_stores" and language not in ("source", "c", "llvm", "ptx")
        is_refused = case.function in {"triton": cases.NOT_IN_TRITON, "numba": ["fence"]}.get(language, ())
        if arch not in case.archs or returns_both or is_refused:
            continue
        kernel = kernels[case.function]
        number = next(i for i, text in enumerate(texts) if f"{kernel.name}(" in text)
        slots = np.zeros(kernel.size, np.uint8)
        slots[:4].view(np.int32)[0] = case.rounds
        for name, value in case.arguments.items():
            fields_of(kernel.calls[0], slots)[name][0] = value
        memory = cupy.array(slots)
        function = cupy.RawModule(path=str(tmp_path / f"{number}.ptx")).get_function(kernel.name)
        # The fence is for a whole warpgroup. Triton's kernels have a warp, and two more pointers.
        threads = 128 if case.function == "fence" else 32 if language == "triton" else 1
        function((1,), (threads,), (np.int64(memory.data.ptr), np.int64(0), np.int64(0)))
        fields = fields_of(kernel.calls[0], memory.get())
        got.append((case.function, {name: fields[name][0] for name in case.wanted}))
        wanted.append((case.function, case.wanted))
    assert got == wanted


def test_a_fetch_stays_under_its_condition(cupy, run, root, tmp_path):
    source, ptx = toolchains.HERE / "cases/guarded_fetch.cu", tmp_path / "guarded.ptx"
    run(toolchains.cuda_tool("nvcc"), "-ptx", "-I", root / "generated/include", source, "-o", ptx)
    total = cupy.zeros(1, np.float32)
    arguments = np.uint64(2**64 - 1), cupy.zeros(100, np.int32), total, np.int32(100)
    cupy.RawModule(path=str(ptx)).get_function("guarded")((1,), (1,), arguments)
    assert total.get()[0] == 100


def test_a_byte_of_a_fetched_half_is_its_bits(cupy, root):
    source = """#include <texprobe/device/half.h>
    extern "C" __global__ void low_byte(tp_handle texture, unsigned char *out) {
        *out = (unsigned char)tp_tex2DHalf_ushort4(texture, 0.5f, 0.5f).x;
    }"""
    out = cupy.zeros(1, np.uint8)
    kernel = cupy.RawKernel(source, "low_byte", options=(f"-I{root}/generated/include",))
    cuda, textures = cupy.cuda.runtime, cupy.cuda.texture
    array = textures.CUDAarray(
        textures.ChannelFormatDescriptor(32, 0, 0, 0, cuda.cudaChannelFormatKindFloat), 1, 1
    )
    array.copy_from(np.uint16([[0x4255]]).view(np.float16).astype(np.float32))
    resource = textures.ResourceDescriptor(cuda.cudaResourceTypeArray, cuArr=array)
    kernel((1,), (1,), (textures.TextureObject(resource, textures.TextureDescriptor()), out))
    assert out.get()[0] == 0x55


@pytest.mark.parametrize(
    ("name", "given", "cure", "wrong", "right"),
    [
        ("narrow_store", np.float16(1.5), "-DMOVE", np.uint8(3), 0),
        ("high_half", np.uint16(5), "-Xptxas=-O0", np.float32(5), 0),
        ("known_complement", np.int64(1), "-Xptxas=-O0", np.float32(1), 254),
    ],
)
def test_the_faults_of_ptxas_and_their_cures(cupy, run, root, tmp_path, name, given, cure, wrong, right):
    """A failure here may mean that ptxas has been mended."""
    arch, source = f"-arch=sm_{cupy.cuda.Device().compute_capability}", f"docs/examples/faults/{name}.cu"
    for number, (flags, wanted) in enumerate([([], wrong), ([cure], right)]):
        cubin, out = tmp_path / f"{number}.cubin", cupy.full(1, 77, wrong.dtype)
        run(toolchains.cuda_tool("nvcc"), "-cubin", arch, *flags, root / source, "-o", cubin)
        cupy.RawModule(path=str(cubin)).get_function(name)((1,), (1,), (cupy.array([given]), out))
        assert out.get()[0] == wanted


@pytest.mark.parametrize(("flag", "wanted"), [("-DFENCE", "7"), ("-UFENCE", "0")])
def test_a_fetch_passes_a_grid_dependency_but_not_a_fence(cupy, run, root, tmp_path, flag, wanted):
    if int(cupy.cuda.Device().compute_capability) < 90:
        pytest.skip("the GPU is older than sm_90")
    source = root / "docs/examples/faults/grid_dependency.cu"
    run(toolchains.cuda_tool("nvcc"), "-arch=sm_90", flag, source, "-o", tmp_path / "program")
    assert run(tmp_path / "program").stdout.strip() == wanted


def test_random_wrappers_leave_the_bytes_of_their_sources(cupy, out):
    if not CARRIED:
        cases.write_random(out)
    assert random_kernels.compare(out / "random", "sm_75") == (cases.RANDOM_COUNT, [], [])
