"""CUDA textures for torch, CuPy, JAX, numba-cuda and NVRTC. The device functions are in texprobe.device."""

import importlib
from pathlib import Path
from types import ModuleType

from ._errors import NoDeviceError, TextureError
from ._texture import Texture, empty_cache

__all__ = ["NoDeviceError", "Texture", "TextureError", "empty_cache", "get_include"]


def __getattr__(name: str) -> ModuleType:
    """The drop-in modules, which are imported on first use because one of them imports torch."""
    if name not in ("ndimage", "torch"):
        raise AttributeError(f"module 'texprobe' has no attribute {name!r}")
    return importlib.import_module(f"texprobe.{name}")


def get_include() -> str:
    """The directory to pass with -I to a compiler, for `#include <texprobe/device.h>` and the others."""
    return str(Path(__file__).parent / "include")
