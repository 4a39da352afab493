"""The package's exceptions, and the words for each mistake that the compiled module finds."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._native import Memory

HOST = -1  # in place of a GPU's number


class TextureError(RuntimeError):
    """libtexprobe is missing, or a CUDA call failed."""


class NoDeviceError(TextureError):
    """There is no GPU, no driver, or a driver that is too old."""


class TracedError(ValueError):
    """An array is one of JAX's tracers. A call that can be traced catches this, and goes to _jax."""


STATUSES: dict[int, type[Exception]] = {1: ValueError, 2: ValueError, 3: NoDeviceError, 4: MemoryError}


def from_status(status: int, message: bytes) -> Exception:
    text = message.decode(errors="replace").replace("set on_cpu in the description", 'pass device="cpu"')
    return STATUSES.get(status, TextureError)(text)


def from_driver(purpose: str, reason: str | None) -> Exception:
    return TextureError(f"CUDA could not {purpose}: {reason or 'unknown error'}.")


def no_driver(reason: bytes | None) -> Exception:
    text = (reason or b"").decode(errors="replace")
    return NoDeviceError(f'the CUDA driver did not load ({text}). Update it, or pass device="cpu".')


def out_of_range(name: str, value: object, limit: int) -> Exception:
    return ValueError(f"{name} is {value}. Use a number from 0 to {limit - 1}.")


def wrong_array(name: str, memory: Memory, shape: tuple[int, ...], dtype: str) -> Exception:
    advice = ""
    if name != "out" and memory.shape == shape:
        advice = f" Convert it with {memory.library.conversion(name, dtype)}."
    return ValueError(
        f"{name} is {memory.dtype} of shape {memory.shape}. Pass {dtype} of shape {shape}.{advice}"
    )


def wrong_points(shape: tuple[int, ...], axes: int) -> Exception:
    message = (
        f"coords has the shape {shape}, and its last axis must be the {', '.join('xyz'[:axes])} of a point."
    )
    if shape[:1] == (axes,):
        rows = ", ".join(f"coords[{axis}]" for axis in reversed(range(axes)))
        message += f" If these are indices in SciPy's order, pass stack([{rows}], -1) + 0.5."
    return ValueError(message)


def wrong_device(name: str, device: int, texture_device: int) -> Exception:
    if device == HOST:
        return ValueError(
            f"{name} is in host memory. Pass a CuPy, torch, JAX or numba device array, or create the texture "
            'with device="cpu".'
        )
    if texture_device == HOST:
        return ValueError(f"{name} is on a GPU, and the texture is on the CPU. Copy {name} to the host.")
    return ValueError(
        f"{name} is on GPU {device}, and the texture is on GPU {texture_device}. Move {name} there, or "
        f"create the texture with device={device}."
    )


def no_gradient(name: str) -> Exception:
    return ValueError(
        f"{name} needs a gradient, which this call does not give. Pass {name}.detach(), or use "
        "torch.no_grad(). texprobe.torch.grid_sample gives gradients, "
        'as does sample with interpolation="linear".'
    )


def traced() -> Exception:
    return TracedError(
        "an array is traced by jax.jit, jax.grad or jax.vmap, and has no memory. Inside them a texture can "
        "only be created, sampled and resampled. Make this call outside them."
    )


def recorded() -> Exception:
    return ValueError(
        "torch.jit.trace, torch.export or make_fx is recording, and its program would lack this call. Use "
        "torch.compile, a CUDA graph, or texprobe.torch.grid_sample."
    )


def no_memory(reason: Exception) -> Exception:
    return ValueError(
        f"a tensor has no memory to read ({reason}). Pass a dense tensor, outside torch.vmap and torch.func. "
        "texprobe.torch.grid_sample works inside them."
    )


def no_address(array: object) -> Exception:
    return ValueError(
        f"an array of type {type(array).__name__} has a shape and no memory: it wraps other arrays, or its "
        "storage was freed. Pass a plain array, such as full_tensor() gives of a DTensor."
    )


def not_writable(out: object) -> Exception:
    return ValueError(
        f"out, of type {type(out).__name__}, is read-only or has gaps, or is no array. Pass a writable, "
        "C-contiguous array, or leave out unset."
    )


def overlap(written: str, read: str) -> Exception:
    return ValueError(f"{written} overlaps {read}. Pass an array with memory of its own.")


def foreign_capture(name: str) -> Exception:
    return ValueError(
        f"the stream of {name} is being captured, in another CUDA context than the texture's. Create the "
        "texture in that context."
    )


def host_copy_in_capture() -> Exception:
    return ValueError(
        "the current stream is being captured, and a copy of a host array would not be in the graph. Pass a "
        "device array, or copy outside the capture."
    )


def moved() -> Exception:
    return ValueError("the array that the texture reads in place has moved. Create the texture again.")


def impossible_layout(shape: tuple[int, ...], strides: tuple[int, ...]) -> Exception:
    return ValueError(f"an array gives the shape {shape} and the strides {strides}, which no memory has.")


def unknown_device(device_type: int) -> Exception:
    return ValueError(
        f"an array is on a device of DLPack's type {device_type}. Move it to a CUDA GPU or the host."
    )


def unknown_dlpack(major: int) -> Exception:
    return ValueError(f"an array has version {major} of DLPack, and texprobe reads 1. Update texprobe.")
