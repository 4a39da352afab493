"""A GPU, the libraries of arrays, and streams that are busy for a while."""

import os

import numpy as np
import pytest
import texprobe

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

STALL = """
extern "C" __global__ void stall(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;);
}
"""


@pytest.fixture(scope="session")
def gpu():
    try:
        texprobe.Texture(np.ones((1, 1), np.float32)).close()
    except texprobe.NoDeviceError:
        pytest.skip("there is no GPU")


@pytest.fixture(scope="session")
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="session")
def jax():
    return pytest.importorskip("jax")


@pytest.fixture(scope="session")
def numba_cuda(gpu):
    pytest.importorskip("numba_cuda")
    return pytest.importorskip("numba.cuda")


@pytest.fixture(scope="session")
def stall(cupy):
    """Keeps CuPy's current stream busy for about a tenth of a second, or `times` that."""
    kernel = cupy.RawKernel(STALL, "stall")
    kernel((1,), (1,), (np.int64(0),))
    return lambda times=1: kernel((1,), (1,), (np.int64(times * 2e8),))


@pytest.fixture(params=["cpu", 0], ids=["on_cpu", "on_gpu"])
def device(request):
    if request.param != "cpu":
        request.getfixturevalue("gpu")
    return request.param
