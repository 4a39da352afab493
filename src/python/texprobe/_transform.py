"""The matrix and offset of resample, as tp_resample_desc has them."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _arrays as arrays
from ._errors import no_gradient, traced


def numbers(name: str, value: Any) -> np.ndarray[Any, Any]:
    if isinstance(value, (list, tuple)):  # whose items may be arrays too
        items = [item if type(item) in (int, float) else numbers(name, item) for item in value]
        return np.array(items, np.float32)
    library = arrays.library_of(value)
    if library.is_traced(value):
        raise traced()
    if library.needs_gradient(value):
        raise no_gradient(name)
    # Every library's tolist() also copies from a GPU.
    return np.array(value.tolist() if hasattr(value, "tolist") else value, np.float32)


def check_shapes(factors: Any, shift: Any, axes: int) -> None:
    if factors.shape != (axes, axes) or shift.shape not in ((), (axes,)):
        raise ValueError(
            f"matrix has the shape {factors.shape} and offset {shift.shape}. Pass {(axes, axes)}, and "
            f"{(axes,)} or a number."
        )


def transform(matrix: Any, offset: Any, axes: int) -> tuple[bytes, bytes]:
    factors = np.eye(axes) if matrix is None else numbers("matrix", matrix)
    shift = numbers("offset", offset)
    check_shapes(factors, shift, axes)
    rows = np.zeros((4, 3), np.float32)
    rows[:axes, :axes], rows[3, :axes] = factors, shift
    if not factors.any():  # which to libtexprobe would be the identity. This is too small to move a point
        rows[0, 0] = np.finfo(np.float32).tiny
    return rows[:3].tobytes(), rows[3].tobytes()
