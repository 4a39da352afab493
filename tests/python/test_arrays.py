"""Texture on a GPU, with each library's arrays. CTest groups the tests by the library in their names."""

import re

import numpy as np
import pytest
import texprobe

PIXELS = np.arange(8 * 64 * 64 * 4, dtype=np.float32).reshape(8, 64, 64, 4)
STEPS = np.arange(256, dtype=np.float32)
COORDS = np.stack([0.5 + STEPS % 200 / 4, 0.5 + STEPS / 8], axis=-1)
LAYERS = np.arange(256, dtype=np.int32) % 8
# The pixels are a linear function of x and y, and the texture unit's weights hold eighths exactly.
SAMPLED = PIXELS[LAYERS, 0, 0] + ((COORDS - 0.5) @ [4, 64 * 4])[:, None]


@pytest.fixture(scope="module", autouse=True)
def gpu():
    try:
        texprobe.Texture(PIXELS[0]).close()
    except texprobe.NoDeviceError:
        pytest.skip("there is no GPU")


@pytest.fixture(scope="module")
def cupy():
    return pytest.importorskip("cupy")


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


def test_torch_tensors():
    torch = pytest.importorskip("torch")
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


def test_torch_runs_the_manuals_example(root):
    pytest.importorskip("torch")
    scope = {}
    exec(
        re.search(r"```python\n(import torch.*?)```", (root / "docs/python.md").read_text(), re.S)[1],
        scope,
    )
    assert scope["values"].tolist() == [10, 12.5, 15]
