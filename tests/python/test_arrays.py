"""Texture on a GPU, with each library's arrays."""

import re

import numpy as np
import pytest
import texprobe
from foreign import WithDlpack, WithOldDlpack, with_interface

PIXELS = np.arange(8 * 64 * 64 * 4, dtype=np.float32).reshape(8, 64, 64, 4)
STEPS = np.arange(256, dtype=np.float32)
COORDS = np.stack([0.5 + STEPS % 200 / 4, 0.5 + STEPS / 8], axis=-1)
LAYERS = np.arange(256, dtype=np.int32) % 8
# The pixels are a linear function of x and y, and the texture unit's weights hold eighths exactly.
SAMPLED = PIXELS[LAYERS, 0, 0] + ((COORDS - 0.5) @ [4, 64 * 4])[:, None]

pytestmark = pytest.mark.usefixtures("gpu")


def check_arrays(to_device, to_host):
    """A texture from the library's arrays, which are not contiguous."""
    swapped = to_device(np.ascontiguousarray(PIXELS.swapaxes(0, 2))).swapaxes(0, 2)
    with texprobe.Texture(swapped, "2d_layered", filter="linear") as texture:
        assert (to_host(texture.sample(to_device(COORDS), layer=to_device(LAYERS))) == SAMPLED).all()
        texture.upload(swapped + 1)
        assert (texture.download() == PIXELS + 1).all()
        assert (to_host(texture.download(out=to_device(np.zeros_like(PIXELS)))) == PIXELS + 1).all()

    rows = to_device(np.arange(3 * 16, dtype=np.int32).reshape(3, 16))
    with texprobe.Texture(rows[:, :5], "pitched_2d") as texture:
        rows[2, 4] = -1
        assert to_host(texture.sample(to_device(np.float32([[1.5, 1.5], [9, 9]])))).tolist() == [17, -1]
    with texprobe.Texture(rows.reshape(-1), "buffer") as texture:
        assert to_host(texture.sample(to_device(np.int32([[3, 40]])))).tolist() == [[3, 40]]


def test_cupy_arrays(cupy):
    check_arrays(cupy.array, cupy.asnumpy)
    with cupy.cuda.Stream(non_blocking=True):
        check_arrays(cupy.array, cupy.asnumpy)


def test_cupy_streams_are_waited_for_by_work_that_has_none(cupy):
    source = 'extern "C" __global__ void stall() { for (auto t = clock64(); clock64() - t < 100000000;); }'
    stall = cupy.RawKernel(source, "stall")
    zeros, twos = np.zeros((2, 2), np.float32), cupy.full((2, 2), 2, np.float32)
    cupy.cuda.runtime.deviceSynchronize()
    texture = texprobe.Texture(zeros, build_mipmaps=True, normalized_coords=True)

    def upload_late():
        texture.upload(zeros)
        stall((1,), (1,), ())
        texture.upload(twos)

    with cupy.cuda.Stream(non_blocking=True):
        upload_late()
        assert texture.download().sum() == 8
        upload_late()
        texture.build_mipmaps()
        assert texture.download(1).item() == 2
        upload_late()
        texture.upload(zeros + 1)
        assert texture.download().sum() == 4


def test_torch_tensors(torch):
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        with torch.cuda.stream(stream):
            check_arrays(lambda array: torch.tensor(array).cuda(), lambda tensor: tensor.cpu().numpy())
    assert texprobe.Texture(torch.ones(2, 3, requires_grad=True)).download().sum() == 6


@pytest.mark.parametrize("dtype", ["float16", "uint8", "int32", ">f4"])
def test_numpy_arrays_of_every_kind(dtype):
    kinds = {"1d": (5,), "2d": (3, 5), "3d": (2, 3, 5), "1d_layered": (3, 5), "2d_layered": (2, 3, 5)}
    for kind, shape in {**kinds, "cubemap": (6, 3, 3), "cubemap_layered": (2, 6, 3, 3)}.items():
        data = np.random.default_rng(1).integers(200, size=(*shape, 2)).astype(dtype)[..., ::-1]
        assert (texprobe.Texture(data, kind).download() == data).all()


def test_cupy_samples_mipmaps_and_mistakes_are_named(cupy):
    data = np.float32([[0, 2, 4, 6], [2, 4, 6, 8]])
    texture = texprobe.Texture(data, build_mipmaps=True, normalized_coords=True)
    assert (texture.levels, texture.download(1).tolist()) == (3, [[2, 6]])
    texture.upload(2 * data)
    texture.build_mipmaps()
    point = cupy.array([0.9, 0.9], np.float32)
    assert [texture.sample(point, lod=lod).item() for lod in (0, 1, 2)] == [16, 12, 8]
    mistakes = {
        "coords is in host memory": lambda: texture.sample(point.get()),
        r"coords is float64 of shape \(2,\). Pass float32": lambda: texture.sample(point.astype(float)),
        r"Pass float32 of shape \(1, 2\)": lambda: texture.upload(data, level=1),
        "level is 3": lambda: texture.download(3),
        "Create it with writable=True": lambda: texture.surface,
        "the texture is closed": lambda: (texture.close(), texture.close(), texture.handle),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            mistake()


def test_torch_runs_the_manuals_example(root, torch):
    scope = {}
    exec(
        re.search(r"```python\n(import torch.*?)```", (root / "docs/python.md").read_text(), re.S)[1],
        scope,
    )
    assert scope["values"].tolist() == [10, 12.5, 15]


@pytest.fixture(params=["torch", "cupy", "jax", "numba_cuda"])
def library(request):
    """A library's ways to the device and back."""
    module = request.getfixturevalue(request.param)
    return {
        "torch": (lambda array: module.tensor(array).cuda(), lambda tensor: tensor.cpu().numpy()),
        "cupy": (lambda array: module.array(array), lambda array: array.get()),
        "jax": (lambda array: module.numpy.array(array), np.asarray),
        "numba_cuda": (lambda array: module.to_device(array), lambda array: array.copy_to_host()),
    }[request.param]


def test_results_are_of_the_library_that_came_in(library):
    to_device, to_host = library
    texture = texprobe.Texture(to_device(PIXELS), "2d_layered", filter="linear")
    coords = to_device(COORDS)
    values, moved = texture.sample(coords, layer=to_device(LAYERS)), texture.resample(offset=(1, 2), layer=3)
    assert type(values) is type(moved) is type(coords) and texture.device == 0
    assert (to_host(values) == SAMPLED).all()
    assert (to_host(moved)[:-2, :-1] == PIXELS[3, 2:, 1:]).all()
    texture.upload(to_device(PIXELS + 1))
    assert (to_host(texture.sample(to_device(COORDS[7]), layer=7)) == SAMPLED[7] + 1).all()
    assert texture.sample(to_device(COORDS[:0])).shape == (0, 4)

    labels = texprobe.Texture(to_device(np.uint8([5, 6, 7])), "1d")
    integers = to_host(labels.sample(to_device(np.float32([2, 0]))))
    assert (integers.dtype, integers.tolist()) == (np.uint32, [7, 5])


def test_libraries_mix_in_one_call(torch, cupy, jax, numba_cuda):
    texture = texprobe.Texture(numba_cuda.to_device(PIXELS), "2d_layered", filter="linear")
    out = torch.empty(256, 4, device="cuda")
    assert texture.sample(jax.numpy.array(COORDS), layer=cupy.array(LAYERS), out=out) is out
    assert (out.cpu().numpy() == SAMPLED).all()


@pytest.mark.parametrize("foreign", [with_interface, WithDlpack, WithOldDlpack])
def test_a_library_needs_only_one_standard(foreign, cupy):
    texture = texprobe.Texture(foreign(cupy.array(PIXELS)), "2d_layered", filter="linear")
    coords, out = foreign(cupy.array(COORDS)), cupy.empty((256, 4), np.float32)
    texture.sample(coords, layer=foreign(cupy.array(LAYERS)), out=foreign(out))
    assert (out.get() == SAMPLED).all()
    with pytest.raises(TypeError, match="Pass out"):
        texture.sample(coords)
    with pytest.raises(ValueError, match="Pass a C-contiguous array"):
        texture.upload(foreign(cupy.array(PIXELS).swapaxes(1, 2)))


def test_a_read_only_array_is_never_written(cupy, jax):
    aligned = [
        ones for ones in [jax.numpy.ones(4) for _ in range(16)] if ones.unsafe_buffer_pointer() % 512 == 0
    ]
    for data in (with_interface(cupy.ones(4, np.float32), readonly=True), aligned[0]):
        texture = texprobe.Texture(data, "buffer")
        with pytest.raises(ValueError, match="reads a read-only array in place"):
            texture.upload(np.zeros(4, np.float32))
        with pytest.raises(ValueError, match="is read-only"):
            texprobe.Texture(np.zeros(4, np.float32), "1d").sample(cupy.ones(4, np.float32), out=data)
        assert texture.download().tolist() == [1] * 4


def test_an_out_that_would_get_wrong_values_or_none_is_refused(cupy):
    memory = cupy.zeros(256, np.float32)
    texture, buffer = texprobe.Texture(PIXELS[0, :, :, 0]), texprobe.Texture(memory, "buffer")
    coords = memory[:8].reshape(4, 2)
    mistakes = {
        "out overlaps coords": lambda: texture.sample(coords, out=memory[7:11]),
        "out overlaps the texture's array": lambda: buffer.sample(cupy.zeros(4, np.int32), out=memory[:4]),
        "out, of type list": lambda: texture.sample(coords, out=[0.0] * 4),
        "out, of type list, is": lambda: buffer.download(out=list(np.zeros(256, np.float32))),
        "out is in host memory": lambda: texture.sample(coords, out=np.zeros(4, np.float32)),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            mistake()
    assert texture.sample(coords, out=memory[8:12]).tolist() == [0] * 4


def test_the_advice_for_an_unaligned_array_works(cupy):
    with pytest.raises(
        ValueError, match=r"Allocate rows of 16 texels and pass data\[:, :9\], or use the kind '2d'"
    ):
        texprobe.Texture(cupy.ones((3, 9), np.float32), "pitched_2d")
    assert texprobe.Texture(cupy.ones((3, 16), np.float32)[:, :9], "pitched_2d").download().sum() == 27
    shifted = cupy.ones(9, np.float32)[1:]
    with pytest.raises(ValueError, match="starts 4 bytes past a multiple of 512. Pass a copy"):
        texprobe.Texture(shifted, "buffer")
    assert texprobe.Texture(shifted.copy(), "buffer").download().sum() == 8


def test_running_out_of_memory_names_the_caches(torch, cupy):
    torch.empty(64 << 20, dtype=torch.uint8, device="cuda")
    small = cupy.zeros(1 << 20, np.float32)
    terabyte = with_interface(small)  # which is never read, since the allocation comes first
    terabyte.__cuda_array_interface__["shape"] = (4096, 4096, 4096, 4)
    cupy.empty(64 << 20, np.uint8)
    with pytest.raises(MemoryError, match=r"torch's cache holds \d+ MiB.*empty_cache.*CuPy's pool holds"):
        texprobe.Texture(terabyte, "3d")


def test_a_gpu_that_is_not_there_is_named(cupy):
    with pytest.raises(ValueError, match="the GPUs are 0 to"):
        texprobe.Texture(PIXELS[0], device=cupy.cuda.runtime.getDeviceCount())


def test_a_texture_follows_its_data_to_a_second_gpu(cupy):
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is one GPU; test_two_gpus.py has a mock of two")
    with cupy.cuda.Device(1):
        data, coords, layers = cupy.array(PIXELS), cupy.array(COORDS), cupy.array(LAYERS)
    texture = texprobe.Texture(data, "2d_layered", filter="linear")
    assert (texture.device, cupy.cuda.Device().id) == (1, 0)
    assert (texture.sample(coords, layer=layers).get() == SAMPLED).all()
    assert (texprobe.Texture(data, "2d_layered", device=0).download() == PIXELS).all()


def test_a_normalized_surface_takes_a_formatted_store(cupy):
    source = """extern "C" __global__ void store(unsigned long long surface) {
        asm volatile("sust.p.2d.v2.b32.trap [%0, {0, 0}], {%1, %2};" :: "l"(surface), "f"(0.25f), "f"(1.0f));
    }"""
    texture = texprobe.Texture(np.zeros((1, 1, 2), np.uint16), format="unorm16x2", writable=True)
    cupy.RawKernel(source, "store")((1,), (1,), (texture.surface,))
    assert texture.download().tolist() == [[[16384, 65535]]]
