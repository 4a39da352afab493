"""CUDA textures for torch, CuPy, JAX, numba-cuda and NVRTC. The device functions are in texprobe.device."""

from pathlib import Path

from ._errors import NoDeviceError, TextureError
from ._texture import Texture, empty_cache

__all__ = ["NoDeviceError", "Texture", "TextureError", "empty_cache", "get_include"]


def get_include() -> str:
    """The directory to pass with -I to a compiler, for `#include <texprobe/device.h>` and the others."""
    return str(Path(__file__).parent / "include")
