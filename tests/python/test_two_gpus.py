"""Which GPU and which stream each call goes to, with two_gpus.c's mock as TEXPROBE_LIBRARY."""

import ctypes
import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import texprobe
from texprobe._library import library

OFFSETS = itertools.count(0, 4096)


@pytest.fixture(autouse=True)
def asked():
    """Returns the lines that the mock has written since the last time."""
    if not hasattr(library(), "mock_take_lines"):
        pytest.skip("TEXPROBE_LIBRARY is not the mock")
    take = library().mock_take_lines
    take.restype = ctypes.c_char_p
    take()
    yield lambda: take().decode().splitlines()
    current = ctypes.c_int(-1)
    library().cuCtxGetDevice(ctypes.byref(current))
    assert current.value == 0


def array(gpu, stream=None):
    address = (gpu + 1 << 40) + next(OFFSETS)
    interface = {"shape": (4,), "typestr": "<f4", "data": (address, False), "stream": stream, "version": 3}
    return SimpleNamespace(__cuda_array_interface__=interface)


def test_a_texture_lands_on_the_gpu_of_its_data(asked):
    texture = texprobe.Texture(array(1, stream=7), "1d")
    assert (texture.device, asked()) == (1, ["create on 1/7"])


@pytest.mark.parametrize(
    ("device", "wanted"), [(None, 0), ("cuda", 0), (1, 1), ("cuda:1", 1), (np.int64(1), 1)]
)
def test_host_data_goes_to_the_named_gpu_or_the_current_one(device, wanted):
    assert texprobe.Texture(np.ones(4, np.float32), "1d", device=device).device == wanted


def test_data_on_another_gpu_is_copied_after_its_stream(asked):
    texture = texprobe.Texture(array(1, stream=7), "1d", device=0)
    assert asked() == ["the host waits for 1/7", "create on 0/0"]
    texture.upload(array(1))
    assert asked() == ["0/1 waits for 1/1", "upload on 0/1", "1/1 waits for 0/1"]


def test_streams_are_ordered_on_the_textures_gpu(asked):
    texture = texprobe.Texture(array(1), "1d")
    texture.upload(array(1, stream=5))
    assert asked() == ["create on 1/1", "upload on 1/5"]
    texture.sample(array(1, stream=7), out=array(1, stream=8))
    assert asked() == ["1/7 waits for 1/8", "1/7 waits for 1/5", "sample on 1/7", "1/8 waits for 1/7"]


def test_an_upload_waits_once_for_each_stream_that_sampled(asked):
    texture = texprobe.Texture(array(1), "1d")
    for stream in (7, 1, 8, 7):
        texture.sample(array(1, stream), out=array(1, stream))
    asked()
    texture.upload(array(1, stream=5))
    assert asked() == [*(f"1/5 waits for 1/{stream}" for stream in (7, 8, 1)), "upload on 1/5"]


def test_an_interface_may_hold_numpys_integers_but_no_nonsense(asked):
    data = array(1, stream=np.uint64(7))
    interface = data.__cuda_array_interface__
    interface.update(shape=(np.int64(4),), data=(np.uint64(interface["data"][0]), False))
    texprobe.Texture(data, "1d").sample(data, out=array(1, stream=7))
    assert asked()[:2] == ["create on 1/7", "sample on 1/7"]
    for nonsense in (
        {"shape": (-1,)},
        {"shape": (2**62,)},
        {"strides": (4, 4)},
        {"mask": data},
        {"data": (0, False)},
    ):
        with pytest.raises(ValueError, match="which no memory has|has a mask|and no memory"):
            texprobe.Texture(SimpleNamespace(__cuda_array_interface__={**interface, **nonsense}), "1d")


def test_points_on_another_gpu_are_refused(asked):
    texture = texprobe.Texture(array(1), "1d")
    with pytest.raises(ValueError, match="coords is on GPU 0, and the texture is on GPU 1. Move coords"):
        texture.sample(array(0), out=array(1))
    with pytest.raises(ValueError, match="out is on GPU 0"):
        texture.sample(array(1), out=array(0))
    with pytest.raises(ValueError, match="data is on GPU 1, and the texture is on GPU 0"):
        texprobe.Texture(array(1), "buffer", device=0)
    with pytest.raises(ValueError, match="data is on a GPU, and the texture is on the CPU"):
        texprobe.Texture(array(1), "1d", device="cpu")
    assert asked() == ["create on 1/1"]


@pytest.mark.parametrize(
    ("streams", "wanted"), [([1], "destroy on 1/1"), ([7], "destroy later"), ([1, 7], "destroy later")]
)
def test_dropping_names_only_a_stream_that_surely_exists_and_saw_every_use(streams, wanted, asked):
    texture = texprobe.Texture(array(1), "1d")
    for stream in streams:
        texture.sample(array(1, stream), out=array(1, stream))
    del texture
    assert asked()[-1] == wanted
