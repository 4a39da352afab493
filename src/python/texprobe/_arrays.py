"""Turns any library's array into a Memory, and makes new arrays of the same library.

The memory itself comes through a standard: DLPack, the CUDA Array Interface, or NumPy's array interface. What
those leave out, such as how to allocate or which stream is current, is a Library's to say. The plain Library
serves all that keep to a standard, and the others add what one library needs. None is imported here: whoever
has an array has imported its library.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import HOST, no_address, no_memory, recorded, traced
from ._library import call, native

if TYPE_CHECKING:
    from ._native import Memory

Shape = tuple[int, ...]

ANY_GPU = -2  # the device of mapped memory and of empty arrays
LEGACY_STREAM = 1  # the default stream, to both standards
DLPACK_GPUS = (2, 13)  # device and managed memory


@functools.cache
def element_type(typestr: Any) -> tuple[str, int]:
    """The name and size. A foreign byte order stays in the name, which then matches no format."""
    dtype = np.dtype(typestr)
    return str(dtype), dtype.itemsize


@functools.lru_cache
def packed_strides(shape: Shape, element_size: int) -> Shape:
    return tuple(element_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def lookup(owner: Any, path: str) -> Any:
    """The attribute at the end of a dotted path, or None."""
    return functools.reduce(lambda found, name: getattr(found, name, None), path.split("."), owner)


def gpu_of(address: int) -> int:
    device = ctypes.c_int(HOST)
    if address:
        call("tp_pointer_device", int(address), ctypes.byref(device))
    return ANY_GPU if device.value == HOST else device.value


class Library:
    """Any library that has one of the standards, and lists and the like."""

    has_current_stream = False  # and frees memory in the order of that stream

    def read(self, array: Any) -> Memory:
        """The array as it is. If it has no memory to show, as a list has none, a read-only copy."""
        interface = getattr(array, "__cuda_array_interface__", None)
        has_dlpack = hasattr(array, "__dlpack__")
        # An interface with no stream does not say whether the array has been computed yet. DLPack sees to
        # that.
        if interface and (interface.get("stream") or not has_dlpack):
            return self.from_interface(
                array, interface, gpu_of(interface["data"][0]), interface.get("stream")
            )
        if has_dlpack and not isinstance(array, np.ndarray):
            return self.from_dlpack(array)
        return self.from_host(array)

    def from_interface(
        self, array: Any, interface: Mapping[str, Any], device: int, stream: int | None
    ) -> Memory:
        if interface.get("mask") is not None:
            raise ValueError("an array has a mask, which a texture cannot honour. Pass one with every value.")
        shape, (dtype, size) = tuple(interface["shape"]), element_type(interface["typestr"])
        strides = interface.get("strides") or packed_strides(shape, size)
        address, is_readonly, stream = int(interface["data"][0] or 0), interface["data"][1], int(stream or 0)
        return native.Memory(
            self, array, address, shape, tuple(strides), dtype, size, device, stream, is_readonly
        )

    def from_host(self, array: Any) -> Memory:
        host = np.asarray(array)
        if not host.dtype.isnative:
            host = host.astype(host.dtype.newbyteorder("="))
        memory = self.from_interface(host, host.__array_interface__, HOST, None)
        memory.is_readonly |= host is not array and host.flags.owndata
        return memory

    def from_dlpack(self, array: Any) -> Memory:
        """The producer makes the default stream wait for the array, and does not tell its own."""
        options = {"stream": LEGACY_STREAM} if array.__dlpack_device__()[0] in DLPACK_GPUS else {}
        try:
            capsule = array.__dlpack__(**options, max_version=(1, 0))
        except TypeError:  # the standard's way to meet a producer from before version 1
            capsule = array.__dlpack__(**options)
        memory = native.from_dlpack(self, array, capsule, LEGACY_STREAM)
        memory.must_wait = True
        return memory

    def packed(self, name: str, memory: Memory) -> Memory:
        """A copy in C order."""
        if memory.device != HOST:
            raise ValueError(f"{name} has the strides {memory.strides}. Pass a C-contiguous array.")
        array = memory.array if hasattr(memory.array, "__array__") else np.from_dlpack(memory.array)
        return self.from_host(np.ascontiguousarray(array))

    def allocate(self, shape: Shape, dtype: str, device: int, like: Memory | None) -> Memory:
        """A new array. `like` is one of this library on that device, if the call has one."""
        return self.read(self.empty(shape, dtype, device, like and like.array))

    def empty(self, shape: Shape, dtype: str, device: int, like: Any) -> Any:
        if hasattr(like, "__array_namespace__") and not isinstance(like, np.ndarray):
            namespace = like.__array_namespace__()
            return namespace.empty(shape, dtype=getattr(namespace, dtype), device=like.device)
        if device != HOST:
            raise TypeError("there is no library here that can allocate the result on the GPU. Pass out.")
        return np.empty(shape, dtype)

    def current_stream(self, device: int) -> int:
        """0 if the library has no such thing."""
        return 0

    def alias(self, array: Any) -> Any:
        """An array that keeps this memory, whatever is done to `array`."""
        return array

    def needs_gradient(self, array: Any) -> bool:
        return False

    def is_traced(self, array: Any) -> bool:
        """It stands for values that are computed later, and has no memory."""
        return False

    def changed(self, array: Any) -> None:
        """Hears that the array was written to."""

    def conversion(self, name: str, dtype: str) -> str:
        """The code that a message suggests."""
        return f'{name}.astype("{dtype}")'

    def cache_advice(self, device: int | None) -> str:
        """What to say of the memory that the library holds back, when the GPU has run out."""
        return ""


def is_fx_tracing() -> bool:
    find_mode = getattr(sys.modules.get("torch.fx.experimental.proxy_tensor"), "get_proxy_mode", None)
    return bool(find_mode and find_mode())


class Torch(Library):
    """Its __dlpack__ and current_stream are Python, and take longer than a small sample. So this uses the
    compiled functions under them, and the allocator of torch.compile's own code, where this torch has
    them."""

    has_current_stream = True

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.export = torch.utils.dlpack.to_dlpack
        self.is_jit_tracing = getattr(torch._C, "_is_tracing", torch.jit.is_tracing)
        self.may_be_watched = torch.overrides.has_torch_function_unary
        self.forward_mode = torch.autograd.forward_ad
        self.raw_stream = getattr(torch._C, "_cuda_getCurrentRawStream", self.current_stream)
        self.raw_device = getattr(torch._C, "_cuda_getDevice", torch.cuda.current_device)
        self.raw_empty = lookup(torch, "_C._dynamo.guards._empty_strided_cuda")

    def read(self, array: Any) -> Memory:
        if self.is_jit_tracing() or (self.may_be_watched(array) and is_fx_tracing()):
            raise recorded()
        if array.is_neg():  # its memory holds the other sign
            memory = self.read(array.resolve_neg())
            memory.is_readonly = True
            return memory
        stream = self.raw_stream(array.get_device()) if array.is_cuda else 0
        try:
            if array.storage_offset() and array.numel() and not array.untyped_storage().data_ptr():
                raise no_address(array)  # its address would be that offset, and so pass for one
            capsule = self.export(array)
        except (BufferError, RuntimeError) as error:
            raise no_memory(error) from None
        return native.from_dlpack(self, array, capsule, stream)

    def packed(self, name: str, memory: Memory) -> Memory:
        return self.read(memory.array.contiguous())

    def allocate(self, shape: Shape, dtype: str, device: int, like: Memory | None) -> Memory:
        is_current = self.raw_empty and device != HOST and self.raw_device() == device
        if not (is_current and like and type(like.array) is self.torch.Tensor):
            return super().allocate(shape, dtype, device, like)
        element = getattr(self.torch, dtype)
        array, size = self.raw_empty(shape, packed_strides(shape, 1), element), element.itemsize
        strides = packed_strides(shape, size)
        return native.Memory(
            self, array, array.data_ptr(), shape, strides, dtype, size, device, like.stream, False
        )

    def empty(self, shape: Shape, dtype: str, device: int, like: Any) -> Any:
        if like is not None:
            return like.new_empty(shape, dtype=getattr(self.torch, dtype))
        return self.torch.empty(
            shape, dtype=getattr(self.torch, dtype), device="cpu" if device == HOST else device
        )

    def current_stream(self, device: int) -> int:
        cuda = self.torch.cuda
        return int(cuda.current_stream(device).cuda_stream) if cuda.is_initialized() else 0

    def alias(self, array: Any) -> Any:
        return array.detach()

    def needs_gradient(self, array: Any) -> bool:
        if array.requires_grad and self.torch.is_grad_enabled():
            return True
        forward = self.forward_mode
        return getattr(forward, "_current_level", 0) >= 0 and forward.unpack_dual(array).tangent is not None

    def changed(self, array: Any) -> None:
        if not array.is_inference():  # those have no version
            self.torch.autograd.graph.increment_version(array)

    def conversion(self, name: str, dtype: str) -> str:
        return f"{name}.to(torch.{dtype})"

    def cache_advice(self, device: int | None) -> str:
        cuda = self.torch.cuda
        unused = cuda.is_initialized() and cuda.memory_reserved(device) - cuda.memory_allocated(device)
        advice = "call torch.cuda.empty_cache()"
        return f" torch's cache holds {unused >> 20} MiB unused: {advice}." if unused else ""


class Cupy(Library):
    has_current_stream = True

    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def read(self, array: Any) -> Memory:
        """What its interface would say, but with the stream of the array's GPU and not of the current one."""
        data, (dtype, size) = array.data, element_type(array.dtype)
        device, stream = data.device_id, self.current_stream(data.device_id)
        return native.Memory(
            self, array, data.ptr, array.shape, array.strides, dtype, size, device, stream, False
        )

    def packed(self, name: str, memory: Memory) -> Memory:
        with memory.array.device:
            return self.read(memory.array.copy(order="C"))

    def empty(self, shape: Shape, dtype: str, device: int, like: Any) -> Any:
        if device == self.cupy.cuda.runtime.getDevice():
            return self.cupy.empty(shape, dtype)
        with self.cupy.cuda.Device(device):
            return self.cupy.empty(shape, dtype)

    def current_stream(self, device: int) -> int:
        return int(self.cupy.cuda.get_current_stream(device).ptr)

    def cache_advice(self, device: int | None) -> str:
        with self.cupy.cuda.Device(device):
            unused = self.cupy.get_default_memory_pool().free_bytes()
        advice = "call cupy.get_default_memory_pool().free_all_blocks()"
        return f" CuPy's pool holds {unused >> 20} MiB unused: {advice}." if unused else ""


class Jax(Library):
    """Its arrays never change, so only one that nobody has seen yet is written to."""

    def __init__(self, jax: Any) -> None:
        self.jax = jax

    def read(self, array: Any) -> Memory:
        if self.is_traced(array):
            raise traced()
        memory = self.from_dlpack(array)
        memory.is_readonly = True
        return memory

    def empty(self, shape: Shape, dtype: str, device: int, like: Any) -> Any:
        if like is not None:
            (place,) = like.devices()
        elif device == HOST:
            place = self.jax.local_devices(backend="cpu")[0]
        else:
            (place,) = (
                gpu for gpu in self.jax.local_devices(backend="cuda") if gpu.local_hardware_id == device
            )
        # A single number might be a constant that JAX shares.
        array = self.jax.numpy.empty(shape, dtype, device=place)
        return array if shape else array.copy()

    def is_traced(self, array: Any) -> bool:
        return isinstance(array, self.jax.core.Tracer)

    def cache_advice(self, device: int | None) -> str:
        return " JAX takes most of a GPU when it starts, unless XLA_PYTHON_CLIENT_PREALLOCATE is false."


class Numba(Library):
    """Each array has a stream of its own, which its interface gives."""

    def __init__(self, cuda: Any) -> None:
        self.cuda = cuda

    def empty(self, shape: Shape, dtype: str, device: int, like: Any) -> Any:
        is_current = self.cuda.get_current_device().id == device
        with contextlib.nullcontext() if is_current else self.cuda.gpus[device]:
            return self.cuda.device_array(shape, dtype, stream=0 if like is None else like.stream)


# The module, the names that lead from it to a base class of its arrays, and the Library.
KNOWN: tuple[tuple[str, str, type[Torch | Cupy | Jax | Numba]], ...] = (
    ("torch", "Tensor", Torch),
    ("cupy", "ndarray", Cupy),
    ("jax", "Array", Jax),
    ("jax", "core.Tracer", Jax),
    ("numba.cuda", "devicearray.DeviceNDArrayBase", Numba),
)


class Libraries(dict[type, Library]):
    """The Library for each type of array, found when the type is first met."""

    def __missing__(self, array_type: type) -> Library:
        library = Library()
        for module, path, known in KNOWN:
            base = lookup(sys.modules.get(module), path)
            if isinstance(base, type) and issubclass(array_type, base):
                library = known(sys.modules[module])
        return self.setdefault(array_type, library)

    def imported(self) -> list[Library]:
        """Those of KNOWN that the program uses, whether or not a texture has seen their arrays."""
        bases = [lookup(sys.modules.get(module), path) for module, path, _ in KNOWN]
        return list({type(self[base]): self[base] for base in bases if isinstance(base, type)}.values())

    def current_streams(self, device: int) -> list[int]:
        return [stream for library in self.imported() if (stream := library.current_stream(device))]


LIBRARIES = Libraries()
if native:
    native.set_libraries(LIBRARIES)


def library_of(array: Any) -> Library:
    return LIBRARIES[type(array)]


def packed(name: str, array: Any) -> Memory:
    """The array, or a copy of it in C order."""
    library = library_of(array)
    memory = library.read(array)
    return memory if memory.packed_axes == len(memory.shape) else library.packed(name, memory)


def cache_advice(device: int | None) -> str:
    return "".join(library.cache_advice(device) for library in LIBRARIES.imported())
