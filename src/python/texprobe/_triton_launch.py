"""What a launch from Triton needs for our functions, and Triton does not do itself."""

from __future__ import annotations

import ctypes
import functools
import json
import operator
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Callable

import numpy as np
from triton import knobs
from triton.runtime.errors import OutOfResources
from triton.runtime.jit import JITFunction

from ._triton_asm import CLEAR_CLAIMS

Files = Mapping[str, str]  # the path of what each of the compiler's stages wrote, by its name

# Of CUfunction_attribute.
STATIC_SHARED_BYTES, MOST_DYNAMIC_SHARED_BYTES = 1, 8


def _with_int_handles(value: Any) -> Any:
    if not isinstance(value, tuple):
        return int(value) if type(value) is np.uint64 else value
    fields = [_with_int_handles(field) for field in value]
    if all(map(operator.is_, fields, value)):
        return value
    return value._make(fields) if hasattr(value, "_make") else tuple(fields)


@functools.cache
def _may_hold_a_handle(kind: type) -> bool:
    return kind is np.uint64 or issubclass(kind, tuple)


def _accepting_handles(run: Callable[..., Any]) -> Callable[..., Any]:
    """Texture.handle is a numpy.uint64. Triton refuses one, and has no way to register a type."""

    @functools.wraps(run)
    def run_with_handles(kernel: Any, *arguments: Any, grid: Any, **keywords: Any) -> Any:
        if any(map(_may_hold_a_handle, {*map(type, arguments), *map(type, keywords.values())})):
            arguments = _with_int_handles(arguments)
            keywords = {name: _with_int_handles(value) for name, value in keywords.items()}
        return run(kernel, *arguments, grid=grid, **keywords)

    return run_with_handles


def _text_of(files: Files, suffix: str) -> str:
    return "".join(Path(path).read_text() for path in files.values() if path.endswith(suffix))


def _refuse_specialized_writes(_module: None, _function: None, name: str, files: Files, _hash: str) -> None:
    """Triton copies the asm that clears the map of claims into each group of specialized warps. One group
    would then clear the claims of another. Only the compiled kernel shows whether it has such groups."""
    regions = re.finditer(
        r"^( *)(?:%.* = )?ttg\.warp_specialize\((?s:.*?)^\1\} :", _text_of(files, ".ttgir"), re.M
    )
    if any(CLEAR_CLAIMS.text in region[0] for region in regions):
        raise TypeError(
            f"{name} writes to a surface from specialized warps, where a write could happen twice. Move the "
            "write out of the loop, or remove warp_specialize=True."
        )


def _make_room_for_claims(_module: int, function: int, name: str, files: Files, _hash: str) -> None:
    """A kernel that needs more than 48 KiB of shared memory must ask for it. Triton counts only its own share
    in that, and not the map of _triton_asm.py, though many a tile of `tl.dot` takes just 48 KiB."""
    metadata = json.loads(_text_of(files, ".json"))
    if metadata["target"]["backend"] != "cuda":
        return
    driver, handle, own = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(function), metadata["shared"]

    def attribute(number: int) -> int:
        value = ctypes.c_int()
        if status := driver.cuFuncGetAttribute(ctypes.byref(value), number, handle):
            raise RuntimeError(f"cuFuncGetAttribute failed with error {status} for the kernel {name}.")
        return value.value

    claims, allowed = attribute(STATIC_SHARED_BYTES), attribute(MOST_DYNAMIC_SHARED_BYTES)
    if claims and own > allowed and driver.cuFuncSetAttribute(handle, MOST_DYNAMIC_SHARED_BYTES, own):
        raise OutOfResources(
            own + claims, allowed + claims, "shared memory"
        )  # which an autotuner passes over


def install() -> None:
    JITFunction.run = _accepting_handles(JITFunction.run)
    knobs.runtime.kernel_load_start_hook.add(_refuse_specialized_writes)
    knobs.runtime.kernel_load_end_hook.add(_make_room_for_claims)
