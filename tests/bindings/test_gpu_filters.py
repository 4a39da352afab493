"""Holds the filters of Triton and numba to the bits of <texprobe/filter.h>, on a GPU."""

import filter_kernels
import numpy as np
import pytest
import texprobe
import texprobe.filter
import toolchains
from filter_kernels import AXES, CARRIED_FORMS, COUNT, GPU_FORMS, SIZE

cupy = pytest.importorskip("cupy")
if not cupy.is_available():
    pytest.skip("there is no GPU", allow_module_level=True)

KINDS = {"1D": "1d", "1DLayered": "1d_layered", "2D": "2d", "3D": "3d"}


def texture_for(form):
    shape = [SIZE[2]] * ("Layered" in form.shape) + list(SIZE[: AXES[form.shape]][::-1])
    texels = np.random.default_rng(2).normal(size=[*shape, 4]).astype(np.float32)
    reading = {"address": "mirror", "normalized_coords": True} if form.normalized else {}
    return texprobe.Texture(texels, KINDS.get(form.shape, "2d_layered"), gather=form.shape == "2D", **reading)


@pytest.fixture(scope="module")
def check(request, run, tmp_path_factory):
    """Compares a kernel with the header's. nvcc compiles the forms of the chosen tests at once."""
    forms = {item.callspec.params["form"] for item in request.session.items if item.module is request.module}
    folder = tmp_path_factory.mktemp("header")
    source = filter_kernels.c_source(
        forms, 'extern "C" __global__', "in += 4 * threadIdx.x, out += 16 * threadIdx.x;"
    )
    (folder / "filter.cu").write_text("#include <texprobe/filter.h>\n" + source)
    includes = [f"-I{toolchains.ROOT}/{part}/include" for part in ("generated", "src/runtime")]
    run(toolchains.cuda_tool("nvcc"), "-ptx", f"-arch={toolchains.ARCH}", *includes, "filter.cu", cwd=folder)
    header = cupy.RawModule(path=str(folder / "filter.ptx"))

    def compare(form, launch):
        rows = cupy.array(filter_kernels.rows_for(form).ravel())
        got, wanted = cupy.zeros((2, 16 * COUNT), np.float32)
        with texture_for(form) as texture:
            launch(texture.handle, rows, got)
            header.get_function(form.name)((1,), (COUNT,), (texture.handle, rows, wanted))
            got, wanted = filter_kernels.bits(got.get()), filter_kernels.bits(wanted.get())
        assert len(set(wanted)) > COUNT // 4
        np.testing.assert_array_equal(got, wanted)

    return compare


@pytest.mark.parametrize("form", GPU_FORMS, ids=lambda form: form.name)
def test_numba_gives_the_headers_bits(form, check):
    from numba_kernels import cuda

    scope = {"cuda": cuda, "filters": texprobe.filter, "__name__": __name__}
    exec(filter_kernels.python_source(form, is_triton=False), scope)
    check(form, cuda.jit(scope[form.name])[1, COUNT])


@pytest.mark.parametrize("form", GPU_FORMS, ids=lambda form: form.name)
def test_triton_gives_the_headers_bits(form, check, tmp_path):
    from triton_kernels import device, load_module

    torch = pytest.importorskip("torch")
    source = filter_kernels.python_source(form, is_triton=True)
    kernel = getattr(load_module(tmp_path / "kernel.py", source, filters=device), form.name)[(COUNT // 32,)]
    check(form, lambda texture, *arrays: kernel(texture, *map(torch.from_dlpack, arrays), num_warps=1))


@pytest.fixture(scope="module")
def from_mlir(tmp_path_factory):
    return cupy.RawModule(
        path=str(toolchains.kernels_at("filters.mlir.ptx", tmp_path_factory.mktemp("mlir")))
    )


@pytest.mark.parametrize("form", CARRIED_FORMS, ids=lambda form: form.name)
def test_mlir_gives_the_headers_bits(form, from_mlir, check):
    kernel = from_mlir.get_function(form.name)
    check(form, lambda *arguments: kernel((1,), (COUNT,), toolchains.mlir_arguments(*arguments)))
