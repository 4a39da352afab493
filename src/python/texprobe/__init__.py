"""CUDA textures for numba-cuda, CuPy and NVRTC. The device functions are in texprobe.device."""

from pathlib import Path

from ._library import NoDeviceError, TextureError
from ._texture import Texture

__all__ = ["NoDeviceError", "Texture", "TextureError", "get_include"]


def get_include() -> str:
    """The directory to pass with -I to a compiler, for `#include <texprobe/device.h>`."""
    return str(Path(__file__).parent / "include")
