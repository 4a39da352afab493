"""What sample and resample return, on the CPU and on a GPU, against plain formulas."""

import re

import numpy as np
import pytest
import texprobe
from texprobe._formats import formats

RANDOM = np.random.default_rng(5)
CENTRES = np.stack(np.meshgrid(np.arange(4), np.arange(3)), -1).astype(np.float32) + 0.5


@pytest.fixture
def put(device, request):
    """Copies a NumPy array to the device."""
    return np.array if device == "cpu" else request.getfixturevalue("cupy").array


def get(array):
    return array if isinstance(array, np.ndarray) else array.get()


def linear(data, points):
    """Multilinear interpolation at (x, y, z) with centres at i + 0.5, clamped at the edges."""
    below = np.floor(points - 0.5)
    total = 0
    for corner in np.ndindex(*[2] * data.ndim):
        weight = np.where(corner, points - 0.5 - below, 1.5 - points + below).prod(-1)
        index = np.clip(below + corner, 0, np.array(data.shape[::-1]) - 1).astype(int)
        total = total + weight * data[tuple(np.moveaxis(index, -1, 0)[::-1])]
    return total


@pytest.mark.parametrize("shape", [(5, 7), (4, 5, 7)])
def test_linear_filtering(shape, device, put):
    data = RANDOM.random(shape, np.float32)
    points = (RANDOM.integers(-8, 32, (6, 50, len(shape))) / 4).astype(
        np.float32
    )  # quarters have exact weights
    texture = texprobe.Texture(data, f"{len(shape)}d", device=device, filter="linear")
    assert texture.device == device
    np.testing.assert_allclose(get(texture.sample(put(points))), linear(data, points), atol=1e-6)


@pytest.mark.parametrize("shape", [(5, 7), (4, 5, 7)])
def test_resample(shape, device, put):
    axes, data = len(shape), RANDOM.random(shape, np.float32)
    matrix, offset, grid = RANDOM.integers(-2, 4, (axes, axes)) / 2, np.arange(axes) + 1.25, (3, 6, 2)[:axes]
    texture = texprobe.Texture(put(data), f"{axes}d", device=device, filter="linear")
    wanted = linear(data, (np.stack(np.indices(grid)[::-1], -1) + 0.5) @ matrix.T + offset)
    np.testing.assert_allclose(get(texture.resample(matrix, offset, grid)), wanted, atol=1e-6)
    out = put(np.zeros(grid, np.float32))
    assert texture.resample(put(matrix), offset.tolist(), out=out) is out
    np.testing.assert_allclose(get(out), wanted, atol=1e-6)
    assert (get(texture.resample()) == data).all()
    assert (get(texture.resample(0 * matrix, 1.5)) == data[(1,) * axes]).all()
    assert texture.resample(shape=(0, *grid[1:])).shape == (0, *grid[1:])


def test_every_format_with_plain_channels(device, put):
    names = [re.fullmatch(r"([usf])(norm)?(\d+)(?:x(\d))?", name) for name in formats()]
    assert sum(map(bool, names)) == 36
    for name in filter(None, names):
        dtype = np.dtype(f"{name[1].replace('s', 'i')}{int(name[3]) // 8}")
        shape = (3, 4, int(name[4])) if name[4] else (3, 4)
        data = RANDOM.integers(0 if name[1] == "u" else -100, 100, shape).astype(dtype)
        texture = texprobe.Texture(data, device=device, format=name[0])
        assert (texture.download() == data).all()
        wanted = data / np.iinfo(dtype).max if name[2] else data
        np.testing.assert_allclose(get(texture.sample(put(CENTRES))), wanted, rtol=1e-4, err_msg=name[0])
        assert name[2] or texprobe.Texture(data, device=device).format == name[0]


def test_ten_bit_channels(device, put):
    packed = np.full((3, 4), 1023 | 341 << 10 | 2 << 30, np.uint32)
    texture = texprobe.Texture(packed, device=device, format="unorm10x3_2")
    np.testing.assert_allclose(get(texture.sample(put(CENTRES)))[2, 3], [1, 1 / 3, 0, 2 / 3], atol=1e-4)
    assert (texture.download() == packed).all()


def bits(*fields):
    """A block of 16 bytes from (value, width) pairs, lowest bit first."""
    number = start = 0
    for value, width in fields:
        number, start = number | value << start, start + width
    return list(number.to_bytes(16, "little"))


RED, FULL, NONE = [0, 0xF8, 0, 0, 0, 0, 0, 0], [255] + [0] * 7, [0] * 8
BLOCKS = {  # every texel of each has the first endpoint
    "bc1": (RED, [1, 0, 0, 1]),
    "bc2": ([0x55] * 8 + RED, [1, 0, 0, 1 / 3]),
    "bc3": ([51] + [0] * 7 + RED, [1, 0, 0, 0.2]),
    "bc4": (FULL, 1),
    "bc4_signed": ([0x81] + [0] * 7, -1),
    "bc5": (NONE + FULL, [0, 1]),
    "bc5_signed": ([0x81] + [0] * 7 + [127] + [0] * 7, [-1, 1]),
    "bc6h": (bits((3, 5), (1023, 10)), [65504, 0, 0, 1]),
    "bc6h_signed": (bits((3, 5), (511, 10)), [65504, 0, 0, 1]),
    "bc7": (bits((64, 7), (127, 14), (0, 28), (127, 14), (1, 1)), [1, 1 / 255, 1 / 255, 1]),
}


@pytest.mark.parametrize("name", BLOCKS)
def test_compressed_blocks_on_gpu(name, cupy):
    block, wanted = BLOCKS[name]
    data = np.zeros((2, 3, len(block)), np.uint8)
    data[1, 2] = block
    texture = texprobe.Texture(cupy.array(data), format=name)
    np.testing.assert_allclose(texture.sample(cupy.array([10.5, 5.5], np.float32)).get(), wanted, atol=2e-3)
    assert (texture.download() == data).all() and texture.resample().shape[:2] == (8, 12)


# Pillow's image mode, its decoder's arguments, and the steps of 1/255 by which decoders may differ.
DECODERS = {
    "bc1": ("RGBA", (1, "DXT1"), 8),
    "bc2": ("RGBA", (2, "DXT3"), 8),
    "bc3": ("RGBA", (3, "DXT5"), 8),
    "bc4": ("L", (4, "BC4"), 8),
    "bc5": ("RGB", (5, "BC5"), 8),
    "bc6h": ("RGB", (6, "BC6H"), 1.2),  # it cuts off the fraction
    "bc7": ("RGBA", (7, "BC7"), 0.01),
}


@pytest.mark.parametrize("name", DECODERS)
def test_random_blocks_read_as_pillow_decodes_them_on_gpu(name, cupy):
    (mode, arguments, steps), size = DECODERS[name], (61, 127)
    blocks = RANDOM.integers(256, size=(16, 32, len(BLOCKS[name][0])), dtype=np.uint8)
    blocks[..., 0] |= 128 if name == "bc7" else 0  # or one in 256 would have no mode
    image = pytest.importorskip("PIL.Image").frombytes(mode, size[::-1], blocks.tobytes(), "bcn", arguments)
    values = np.atleast_3d(texprobe.Texture(cupy.array(blocks), format=name, size=size).resample().get())
    channels = min(values.shape[-1], len(mode))
    wanted = np.atleast_3d(image)[..., :channels]
    np.testing.assert_allclose(255 * values[..., :channels].clip(0, 1), wanted, rtol=0, atol=steps)


def test_compressed_levels_and_partial_blocks_on_gpu(cupy):
    assert set(BLOCKS) == {name for name in formats() if name.startswith("bc")}
    options = {"format": "bc1", "size": (6, 9), "levels": 3, "normalized_coords": True}
    texture = texprobe.Texture(np.zeros((2, 3, 8), np.uint8), **options)
    assert [texture.level_shape(level) for level in range(3)] == [(2, 3, 8), (1, 1, 8), (1, 1, 8)]
    texture.upload(np.uint8([[RED]]), level=2)
    assert texture.sample(cupy.array([0.5, 0.5], np.float32), lod=2).tolist() == [1, 0, 0, 1]


def test_the_advice_for_scipys_coordinates_works(device, put):
    data = RANDOM.random((3, 4), np.float32)
    texture, coords = texprobe.Texture(data, device=device), put(np.float32([[0, 1, 2] * 2, [3, 2, 1] * 2]))
    with pytest.raises(ValueError, match="last axis must be the x, y of a point") as raised:
        texture.sample(coords)
    advice = re.search(r"pass (stack.*)\.$", str(raised.value))[1]
    points = eval(advice, {"stack": np.stack, "coords": coords})
    assert (get(texture.sample(points)) == data[[0, 1, 2] * 2, [3, 2, 1] * 2]).all()


def test_a_border_colour_that_nothing_reads_is_warned_of(device, put, recwarn):
    data, outside = np.ones((3, 4), np.float32), put(np.float32([-5, 1]))
    assert texprobe.Texture(data, device=device, address="border", border_color=7).sample(outside) == 7
    assert not recwarn
    for address in ("clamp", ("clamp", "clamp", "border")):
        with pytest.warns(UserWarning, match='Pass address="border"') as caught:
            texprobe.Texture(data, device=device, address=address, border_color=7)
        assert caught[0].filename == __file__
