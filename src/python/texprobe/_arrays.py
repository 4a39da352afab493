"""Finds the memory behind a NumPy, CuPy, numba or torch array, without importing any but NumPy."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

# CUDA's name for the default stream. To libtexprobe NULL would also mean "wait until it is done".
LEGACY_STREAM = 1


class Memory(NamedTuple):
    owner: Any  # keeps the address valid
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    on_device: bool
    stream: int | None  # on which the array's library queues its work
    is_readonly: bool

    def is_packed(self, first_axis: int = 0) -> bool:
        steps = zip(self.shape, self.strides, packed_strides(self.shape, self.dtype))
        return all(size <= 1 or stride == packed for size, stride, packed in list(steps)[first_axis:])


def packed_strides(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    return tuple(dtype.itemsize * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape)))


def is_from(library: str, class_name: str, array: Any) -> bool:
    return isinstance(array, getattr(sys.modules.get(library), class_name, ()))


def memory_of(array: Any) -> Memory:
    """The array as it is, with no copy unless it is a list or the like."""
    stream = None
    if is_from("torch", "Tensor", array):
        array = array.detach()
        if array.is_cuda:  # torch leaves the stream out of its interface
            stream = sys.modules["torch"].cuda.current_stream(array.device).cuda_stream
    interface = getattr(array, "__cuda_array_interface__", None)
    on_device = interface is not None
    if interface is None:
        array = np.asarray(array)
        interface = array.__array_interface__
    else:
        stream = stream or interface.get("stream") or LEGACY_STREAM
    shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
    strides = tuple(interface.get("strides") or packed_strides(shape, dtype))
    address, is_readonly = interface["data"]
    return Memory(array, address, shape, strides, dtype, on_device, stream, is_readonly)


def packed(name: str, array: Any) -> Memory:
    """The array, or a copy of it in C order."""
    memory = memory_of(array)
    if not memory.on_device:
        return memory_of(np.asarray(memory.owner, memory.dtype.newbyteorder("="), order="C"))
    if memory.is_packed():
        return memory
    if is_from("torch", "Tensor", array):
        return memory_of(array.contiguous())
    if is_from("cupy", "ndarray", array):
        return memory_of(array.copy(order="C"))
    raise ValueError(f"{name} has the strides {memory.strides}. Pass a C-contiguous array.")


def expect(name: str, memory: Memory, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Memory:
    if memory.shape != shape or memory.dtype != dtype:
        raise ValueError(f"{name} is {memory.dtype} of shape {memory.shape}. Pass {dtype} of shape {shape}.")
    return memory


def writable(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Memory:
    memory = expect("out", memory_of(out), shape, dtype)
    if memory.is_readonly or not memory.is_packed():
        raise ValueError("out is read-only or has gaps. Pass a writable, C-contiguous array.")
    return memory


def empty_like(memory: Memory, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """A new device array from the same library."""
    if is_from("torch", "Tensor", memory.owner):
        return memory.owner.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype.name))
    if is_from("cupy", "ndarray", memory.owner):
        return sys.modules["cupy"].empty(shape, dtype)
    raise TypeError("only CuPy's and torch's arrays can be allocated here. Pass out.")
