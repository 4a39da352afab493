"""Holds the filters of Triton and numba to the bits of <texprobe/filter.h>, on a GPU."""

import filter_kernels
import numpy as np
import pytest
import texprobe
import texprobe.filter
import toolchains
from filter_kernels import AXES, COUNT, SIZE

cupy = pytest.importorskip("cupy")
if not cupy.is_available():
    pytest.skip("there is no GPU", allow_module_level=True)

# test_filters.py compares every form on the CPU. These have all the arithmetic, and each size of result.
FORMS = [
    form for form in filter_kernels.FORMS if (bool(form.derivative), form.channels) in ((False, 1), (True, 4))
]
KINDS = {"1D": "1d", "1DLayered": "1d_layered", "2D": "2d", "3D": "3d"}


def texture_for(form):
    shape = [SIZE[2]] * ("Layered" in form.shape) + list(SIZE[: AXES[form.shape]][::-1])
    texels = np.random.default_rng(2).normal(size=[*shape, 4]).astype(np.float32)
    reading = {"address": "mirror", "normalized_coords": True} if form.normalized else {}
    return texprobe.Texture(texels, KINDS.get(form.shape, "2d_layered"), gather=form.shape == "2D", **reading)


def from_c(form, folder):
    source = filter_kernels.c_source(
        [form], 'extern "C" __global__', "in += 4 * threadIdx.x, out += 16 * threadIdx.x;"
    )
    (folder / "filter.cu").write_text("#include <texprobe/filter.h>\n" + source)
    includes = [f"-I{toolchains.ROOT}/{part}/include" for part in ("generated", "src/runtime")]
    toolchains.run_program(
        toolchains.cuda_tool("nvcc"), "-ptx", f"-arch={toolchains.ARCH}", *includes, "filter.cu", cwd=folder
    )
    kernel = cupy.RawModule(path=str(folder / "filter.ptx")).get_function(form.name)
    return lambda *arguments: kernel((1,), (COUNT,), arguments)


def from_numba(form, folder):
    from numba_kernels import cuda

    scope = {"cuda": cuda, "filters": texprobe.filter, "__name__": __name__}
    exec(filter_kernels.python_source(form, is_triton=False), scope)
    return cuda.jit(scope[form.name])[1, COUNT]


def from_triton(form, folder):
    from triton_kernels import device, load_module

    torch = pytest.importorskip("torch")
    module = load_module(
        folder / "kernel.py", filter_kernels.python_source(form, is_triton=True), filters=device
    )
    kernel = getattr(module, form.name)[(COUNT // 32,)]
    return lambda texture, *arrays: kernel(texture, *map(torch.from_dlpack, arrays), num_warps=1)


@pytest.mark.parametrize("compiler", [from_numba, from_triton], ids=["numba", "triton"])
@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_the_bits_are_the_headers(form, compiler, tmp_path):
    rows, results = cupy.array(filter_kernels.rows_for(form).ravel()), []
    with texture_for(form) as texture:
        for launcher in (compiler, from_c):
            out = cupy.zeros(16 * COUNT, np.float32)
            launcher(form, tmp_path)(texture.handle, rows, out)
            results.append(filter_kernels.bits(out.get()))
    assert len(set(results[1])) > COUNT // 4
    np.testing.assert_array_equal(*results)
