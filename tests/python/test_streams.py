"""Texture on a GPU in a busy program: other streams, captures, threads and contexts.

A stream is made late by a stalling kernel, so work that does not wait for it reads the old values. CUDA loads
a kernel at its first launch and may wait for the device then, which is why a test first runs with no stall.
"""

import ctypes
import gc
import os
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import texprobe
from foreign import WithDlpack, with_interface

pytestmark = pytest.mark.usefixtures("gpu")
RAMP = np.arange(8, dtype=np.float32)


@pytest.fixture
def streams(cupy):
    return [cupy.cuda.Stream(non_blocking=True) for _ in range(2)]


@pytest.mark.parametrize("late", ["coords", "layer", "lod"])
def test_each_input_is_read_after_its_own_stream(late, cupy, stall, streams):
    texture = texprobe.Texture(np.zeros((2, 2), np.float32), "1d_layered", levels=2, normalized_coords=True)
    texture.upload(np.float32([[1, 2], [3, 4]]))
    texture.upload(np.float32([[5], [6]]), level=1)
    for times in (0, 1):
        arrays = {"coords": np.float32([0.25]), "layer": np.int32([0]), "lod": np.float32([0])}
        arrays = {name: cupy.array(array) for name, array in arrays.items()}
        out = cupy.zeros(1, np.float32)
        cupy.cuda.runtime.deviceSynchronize()
        with streams[1]:
            stall(times)
            arrays[late].fill(0.75 if late == "coords" else 1)
        given = {name: with_interface(array, streams[name == late]) for name, array in arrays.items()}
        texture.sample(**given, out=with_interface(out, streams[0]))
        assert out.get(streams[0]).item() == {"coords": 2, "layer": 3, "lod": 5}[late]


@pytest.mark.parametrize("late", [0, 1], ids=["coords_is_late", "out_is_late"])
def test_out_is_written_in_the_order_of_its_own_stream(late, cupy, stall, streams):
    texture, coords = texprobe.Texture(RAMP, "1d"), cupy.array(RAMP)
    for times in (0, 1):
        out = cupy.zeros(8, np.float32)
        cupy.cuda.runtime.deviceSynchronize()
        with streams[late]:
            stall(times)
        with streams[1]:
            out.fill(-1)
            texture.sample(with_interface(coords, streams[0]), out=out)
            assert out.get().tolist() == RAMP.tolist()
        cupy.cuda.runtime.deviceSynchronize()
        assert out.get().tolist() == RAMP.tolist()


def test_data_in_place_is_read_between_the_work_of_its_stream(cupy, stall, streams):
    data, indices = cupy.zeros(8, np.float32), cupy.array([3], np.int32)
    texture = texprobe.Texture(with_interface(data, streams[1]), "buffer")
    for value, (times, late) in enumerate([(0, 0), (1, 0), (1, 1)], 1):
        cupy.cuda.runtime.deviceSynchronize()
        with streams[late]:
            stall(times)
        with streams[1]:
            data.fill(value)
        with streams[0]:
            values = texture.sample(indices)
        with streams[1]:
            data.fill(-1)
        assert values.get(streams[0]).item() == value


def test_creating_does_not_wait_and_other_streams_still_see_the_texels(cupy, stall, streams):
    coords = cupy.array([0.5], np.float32)
    for value, times in enumerate([0, 3], 1):
        data = cupy.zeros(64, np.float32)
        cupy.cuda.runtime.deviceSynchronize()
        with streams[0]:
            stall(times)
            data.fill(value)
            texture = texprobe.Texture(data, "1d")
        assert not times or not streams[0].done
        with streams[1]:
            assert texture.sample(coords).item() == value
        with streams[0]:
            stall(times)
            data.fill(-value)
            texture.upload(data)
        with streams[1]:
            assert texture.sample(coords).item() == -value


@pytest.mark.parametrize("reader", ["default", "another", "destroyed"])
def test_an_upload_waits_for_samples_on_other_streams(reader, cupy, stall, streams):
    coords, twos = cupy.array([0.5], np.float32), cupy.full(8, 2, np.float32)
    for times in (0, 1):
        texture, out = texprobe.Texture(RAMP + 1, "1d"), cupy.zeros(1, np.float32)
        cupy.cuda.runtime.deviceSynchronize()
        with cupy.cuda.Stream(null=reader == "default", non_blocking=reader != "default") as stream:
            stall(times)
            texture.sample(coords, out=out)
        if reader == "destroyed":
            del stream
        with cupy.cuda.Stream(non_blocking=True):  # which may get the handle of a destroyed one
            texture.sample(coords)
        with streams[0]:
            texture.upload(twos)
        cupy.cuda.runtime.deviceSynchronize()
        assert (out.item(), texture.sample(coords).item()) == (1, 2)


def test_a_handle_is_ready_for_a_kernel_on_any_stream(cupy, stall, streams):
    source = 'extern "C" __global__ void f(cudaTextureObject_t t, float *o) { *o = tex1D<float>(t, 0.5f); }'
    fetch, out = cupy.RawKernel(source, "f"), cupy.zeros(1, np.float32)
    for value, times in enumerate([0, 1], 1):
        with streams[0]:
            stall(times)
            texture = texprobe.Texture(cupy.full(32, value, np.float32), "1d")
        with streams[1]:
            handle = texture.handle
            stall(times)
            fetch((1,), (1,), (handle, out))
        with streams[0]:  # it is dropped while the kernel waits, and another of its size is made
            del texture
            other = texprobe.Texture(cupy.full(32, -1, np.float32), "1d")
        assert out.get(streams[1]).item() == value
        other.close()


@pytest.mark.parametrize("use", ["sample", "handle", "in place"])
def test_dropping_returns_while_another_stream_works(use, cupy, stall, streams):
    texture = texprobe.Texture(cupy.array(RAMP), "buffer" if use == "in place" else "1d")
    assert texture.sample(cupy.array([3], np.float32)).item() == 3 if use == "sample" else texture.handle
    with streams[0]:
        stall(3)
    dropped = weakref.ref(texture._native)
    del texture
    assert dropped() is None and not streams[0].done
    streams[0].synchronize()


def test_close_waits_for_the_device(stall, streams):
    texture = texprobe.Texture(RAMP, "1d")
    with streams[0]:
        stall()
    texture.close()
    assert streams[0].done


def test_an_array_in_place_outlives_the_kernels_that_may_read_it(cupy):
    data = cupy.array(RAMP)
    kept, texture = weakref.ref(data), texprobe.Texture(data, "buffer")
    assert texture.handle
    del data, texture
    assert kept() is not None
    texprobe.empty_cache()
    assert kept() is None


def test_a_texture_outlives_the_stream_that_used_it(cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        texture = texprobe.Texture(cupy.array(RAMP), "1d")
    destroyed = weakref.ref(stream)
    del stream
    gc.collect()
    assert destroyed() is None
    assert texture.sample(cupy.array([3], np.float32)).item() == 3


@pytest.mark.parametrize("how", ["close", "collect", "collect after handle"])
@pytest.mark.parametrize("thread", ["capturing", "another"])
@pytest.mark.parametrize("non_blocking", [True, False])
def test_destroying_spares_a_capture(how, thread, non_blocking, cupy):
    textures = [texprobe.Texture(cupy.array(RAMP), "1d")]
    assert how != "collect after handle" or textures[0].handle
    destroy = textures[0].close if how == "close" else textures.clear
    counter = cupy.zeros(1, np.float32)
    counter += 1
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=non_blocking) as stream, ThreadPoolExecutor() as pool:
        stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        counter += 1
        destroy() if thread == "capturing" else pool.submit(destroy).result()
        counter += 1
        stream.end_capture().launch()
        assert counter.item() == 3


def test_a_graph_samples_a_texture_that_was_made_just_before(cupy, stall, streams):
    coords, out = cupy.array([2], np.float32), cupy.zeros(1, np.float32)
    for value, times in enumerate([0, 1], 1):
        with streams[1]:
            stall(times)
            texture = texprobe.Texture(cupy.full(16, value, np.float32), "1d")
        with streams[0]:
            streams[0].begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
            texture.sample(with_interface(coords), out=out)  # only the stream of out is captured
            graph = streams[0].end_capture()
            out.fill(0)
            graph.launch()
            assert out.item() == value


def test_a_capture_takes_in_mipmaps_and_refuses_a_host_copy(cupy, streams):
    texture = texprobe.Texture(0 * RAMP, "1d", build_mipmaps=True, normalized_coords=True)
    with streams[0]:
        data = cupy.array(RAMP)
        streams[0].begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        texture.upload(data)
        texture.build_mipmaps()
        for copy in (texture.download, lambda: texture.upload(RAMP)):
            with pytest.raises(ValueError, match="would not be in the graph"):
                copy()
        streams[0].end_capture().launch()
    assert texture.download(3).item() == RAMP.mean()


def test_dlpack_hands_over_an_array_that_is_not_ready(cupy, stall, streams):
    texture = texprobe.Texture(RAMP, "1d")
    for times in (0, 1):
        coords, out = cupy.zeros(1, np.float32), cupy.zeros(1, np.float32)
        cupy.cuda.runtime.deviceSynchronize()
        with streams[0]:
            stall(times)
            coords.fill(5)
            texture.sample(WithDlpack(coords), out=WithDlpack(out))
        assert out.get(streams[1]).item() == 5


def test_a_jax_array_that_is_still_being_computed(jax):
    @jax.jit
    def slow(start):
        zeros = start * jax.numpy.zeros((2048, 2048))
        return jax.lax.fori_loop(0, 60, lambda _, a: jax.numpy.tanh(a @ a), zeros)[:64, :2] + start

    ramp = texprobe.Texture(np.tile(RAMP, (8, 1)))
    for value in np.float32(range(1, 6)):
        data = slow(value)
        assert value == 1 or not data.is_ready()
        assert (texprobe.Texture(data).download() == value).all()
        assert (ramp.sample(slow(value)) + 1 == value + 1).all()


def test_a_numba_array_has_its_own_stream(numba_cuda, cupy, stall, streams):
    texture, own = texprobe.Texture(RAMP, "1d"), numba_cuda.external_stream(streams[0].ptr)
    for times in (0, 1):
        coords = numba_cuda.to_device(np.float32([0]), stream=own)
        with streams[0]:
            alias = cupy.asarray(coords)
            stall(times)
            alias.fill(5)
        assert texture.sample(coords).copy_to_host().item() == 5


class OwnContext:
    """A second context on GPU 0, as PyCUDA makes."""

    def __init__(self):
        self.driver, self.handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()

    def __enter__(self):
        assert self.driver.cuCtxCreate_v2(ctypes.byref(self.handle), 0, 0) == 0
        return self

    def __exit__(self, *exception):
        assert self.driver.cuCtxPopCurrent_v2(ctypes.byref(ctypes.c_void_p())) == 0

    def destroy(self):
        assert self.driver.cuCtxDestroy_v2(self.handle) == 0


def test_a_texture_of_another_context_is_read_and_freed_from_another_thread(cupy, stall):
    bystanders = [texprobe.Texture(-RAMP, "1d") for _ in range(4)]
    with OwnContext() as context:
        textures = [texprobe.Texture(RAMP, "1d")]

    def use():
        for times in (0, 1):
            coords = cupy.zeros(1, np.float32)
            stall(times)
            coords.fill(3)
            assert textures[0].sample(coords).item() == 3
        textures.pop().close()

    with ThreadPoolExecutor() as pool:
        pool.submit(use).result()
    assert [texture.sample(cupy.array([3], np.float32)).item() for texture in bystanders] == [-3] * 4
    context.destroy()


def test_a_texture_whose_context_is_gone_says_so(cupy):
    data = cupy.array(RAMP)
    with OwnContext() as context:
        texture = texprobe.Texture(RAMP, "1d")
    texture.upload(data)
    context.destroy()
    with pytest.raises(ValueError, match="context was destroyed"):
        texture.download()
    texture.close()
    assert data.sum().item() == 28


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_so_and_may_drop_the_texture(cupy):
    textures = [texprobe.Texture(cupy.array(RAMP), "1d")]
    if not (child := os.fork()):
        gc.disable()  # other libraries' garbage aborts in a child
        try:
            textures[0].download()
        except ValueError as error:
            textures.clear()
            os._exit("before this process forked" not in str(error))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert (textures[0].download() == RAMP).all()


def test_threads_create_sample_and_drop_beside_captures(cupy):
    is_done, coords = threading.Event(), cupy.array([[1.5, 1.5]], np.float32)
    shared, captured = texprobe.Texture(np.full((4, 4), 7, np.float32)), cupy.zeros(1, np.float32)

    def work(number):
        with cupy.cuda.Stream(non_blocking=True):
            for step in range(200):
                value = 1000 * number + step
                texture = texprobe.Texture(cupy.full((16 + step % 3, 16), value, np.float32))
                assert step % 5 or texture.handle
                assert texture.sample(coords).item() == value

    def capture():
        values = []
        with cupy.cuda.Stream(non_blocking=True) as stream:
            while not is_done.is_set():
                stream.begin_capture(cupy.cuda.runtime.streamCaptureModeThreadLocal)
                shared.sample(coords, out=captured)
                graph = stream.end_capture()
                captured.fill(0)
                graph.launch()
                values.append(captured.item())
        return values

    work(0)
    with ThreadPoolExecutor(9) as pool:
        capturing = pool.submit(capture)
        try:
            list(pool.map(work, range(8)))
        finally:
            is_done.set()
        assert set(capturing.result()) == {7}
