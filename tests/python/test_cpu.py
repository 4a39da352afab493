"""device="cpu": NumPy in and out, with no driver. test_values.py has what it shares with a GPU."""

import gc
import re
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import texprobe
from foreign import WithDlpack, WithOldDlpack

RAMP = np.arange(8, dtype=np.float32)
RANDOM = np.random.default_rng(3)


def on_cpu(data, kind="1d", **options):
    return texprobe.Texture(data, kind, device="cpu", **options)


def test_the_manuals_example_needs_no_driver(root, run):
    code = re.search(r"```python\n(import numpy.*?)```", (root / "docs/python.md").read_text(), re.S)[1]
    code += "assert 'libcuda.so' not in open('/proc/self/maps').read()"
    assert run(sys.executable, "-c", code).stdout.strip() == re.search(r"print.*# (.*)", code)[1]


@pytest.mark.parametrize("shape", [(9,), (6, 9), (5, 6, 9)])
@pytest.mark.parametrize(
    ("address", "mode"),
    [("clamp", "nearest"), ("wrap", "grid-wrap"), ("mirror", "reflect"), ("border", "grid-constant")],
)
def test_linear_filtering_is_scipys(shape, address, mode):
    ndimage = pytest.importorskip("scipy.ndimage")
    data, indices = RANDOM.random(shape, np.float32), RANDOM.uniform(-4, 12, (len(shape), 500))
    texture = on_cpu(data, f"{len(shape)}d", filter="linear", address=address, normalized_coords=True)
    coords = ((indices.T + 0.5) / shape)[:, ::-1].astype(np.float32).squeeze()
    error = texture.sample(coords) - ndimage.map_coordinates(data, indices, order=1, mode=mode)
    assert 0 < np.abs(error).max() < len(shape) / 256  # the weights have 8 bits


def test_layers_levels_and_copies():
    data = np.arange(2 * 4 * 4, dtype=np.float32).reshape(2, 4, 4)
    texture = on_cpu(data, "2d_layered", build_mipmaps=True, normalized_coords=True)
    texture.upload(data[:, ::-1].astype(">f4"))
    texture.build_mipmaps()
    assert (texture.download(1) == data[:, ::-1].reshape(2, 2, 2, 2, 2).mean((2, 4))).all()
    values = texture.sample(np.full((2, 2), 0.1, np.float32), layer=np.int32([0, 1]), lod=np.float32([0, 2]))
    assert values.tolist() == [data[0, 3, 0], data[1].mean()]
    assert texture.sample(np.float32([0.1, 0.1]), layer=np.int8(1), lod=np.float32(2)) == data[1].mean()


def test_an_array_is_read_in_place():
    rows = np.zeros((3, 5), np.int16)
    texture = on_cpu(rows[:, :3], "pitched_2d")
    rows[2, 1] = -7
    assert texture.sample(np.float32([1.5, 2.5])) == -7
    texture.upload(np.ones((3, 3), np.int16))
    assert rows.tolist() == [[1, 1, 1, 0, 0]] * 3
    rows.flags.writeable = False
    with pytest.raises(ValueError, match="read-only array in place"):
        on_cpu(rows, "pitched_2d").upload(rows * 2)


@pytest.mark.parametrize("foreign", [WithDlpack, WithOldDlpack])
def test_dlpack(foreign):
    out = np.zeros(8, np.float32)
    on_cpu(foreign(RAMP[::-1])).sample(foreign(RAMP), out=foreign(out))
    assert out.tolist() == RAMP[::-1].tolist()


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy has no DLPack 1")
def test_dlpacks_read_only_flag_is_honoured():
    out = np.zeros(8, np.float32)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="is read-only"):
        on_cpu(RAMP).sample(RAMP, out=WithDlpack(out))


def test_mistakes_are_named():
    memory = np.zeros(16, np.float32)
    texture, buffer, image = on_cpu(RAMP), on_cpu(memory[:8], "buffer"), on_cpu(RAMP.reshape(2, 4), "2d")
    mistakes = {
        'Convert it with coords.astype("float32")': lambda: texture.sample(np.zeros(3)),
        "out overlaps coords": lambda: texture.sample(memory[:4], out=memory[3:7]),
        "out overlaps the texture's array": lambda: buffer.sample(np.int32([0]), out=memory[7:8]),
        "data overlaps the texture's array": lambda: buffer.upload(memory[1:9]),
        "out, of type list": lambda: texture.sample(RAMP, out=list(RAMP)),
        "has gaps": lambda: texture.sample(RAMP, out=memory[::2]),
        "out is float32 of shape (16,). Pass float32 of shape (8,)": lambda: texture.sample(RAMP, out=memory),
        "layer is -1": lambda: texture.sample(RAMP, layer=-1),
        f"layer is {2**70}": lambda: texture.sample(RAMP, layer=2**70),
        "lod is float64 of shape (8,)": lambda: texture.sample(RAMP, lod=np.zeros(8)),
        "a '1d' texture cannot be resampled": texture.resample,
        "matrix has the shape (3, 3)": lambda: image.resample(np.eye(3)),
        "offset[1] is nan": lambda: image.resample(offset=(0, np.nan)),
        "shape is (5,)": lambda: image.resample(shape=(5,)),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=re.escape(message)):
            mistake()


def test_nothing_is_kept_after_a_call_or_a_mistake():
    texture, coords, out = on_cpu(RAMP), RAMP.copy(), RAMP.copy()

    def work():
        for _ in range(1500):
            texture.sample(WithDlpack(coords[::2]))
            texture.sample(coords, out=out)
            texture.download(out=out)
            on_cpu(coords, "buffer").upload(out)
            with pytest.raises(ValueError):
                texture.sample(coords, out=coords)
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(coords), sys.getrefcount(out)

    before, after = work(), work()
    assert after[0] - before[0] < 1000 and after[1:] == before[1:]  # Python's own caches hold some


def test_a_texture_in_a_cycle_with_its_array_is_collected():
    data = WithDlpack(RAMP)
    data.texture = on_cpu(data, "buffer")
    collected = weakref.ref(data)
    del data
    gc.collect()
    assert collected() is None


def test_closing_does_not_free_a_texture_under_another_threads_call():
    texture, coords = on_cpu(np.ones((512, 512), np.float32), "2d"), np.full((200_000, 2), 500, np.float32)

    def sample_until_closed():
        with pytest.raises(ValueError, match="the texture is closed"):
            while True:
                assert texture.sample(coords).min() == 1

    with ThreadPoolExecutor() as pool:
        sampling = pool.submit(sample_until_closed)
        texture.sample(coords)
        texture.close()
        sampling.result()
