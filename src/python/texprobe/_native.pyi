"""The compiled module, from src/python/native."""

from collections.abc import Mapping
from typing import Any

class Memory:
    """Where an array's elements are. Strides count bytes, and a stream of 0 is the default one."""

    def __new__(
        cls,
        library: Any,
        array: Any,
        address: int,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        dtype: str,
        element_bytes: int,
        device: int,
        stream: int,
        is_readonly: bool,
        /,
    ) -> Memory: ...
    library: Any
    array: Any
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str
    packed_axes: int
    device: int
    stream: int
    is_readonly: bool
    must_wait: bool

class Texture:
    """A tp_texture. `desc` is a tp_texture_desc, and `fetch` a _layout.Fetch."""

    def __new__(cls, desc: bytes, data: Memory, may_queue: bool, fetch: tuple[Any, ...], /) -> Texture: ...
    device: int
    levels: int
    version: int
    def sample(self, coords: Any, layer: Any, lod: Any, out: Any, interpolation: int = 0, /) -> Any: ...
    def sample_backward(
        self, coords: Any, layer: Any, lod: float, incoming: Any, interpolation: int, gradients: bytes, /
    ) -> None:
        """`gradients` is a tp_gradients, whose arrays are on the stream of `coords`."""

    def resample(
        self,
        matrix: bytes,
        offset: bytes,
        shape: tuple[int, ...],
        layer: int,
        lod: float,
        out: Any,
        interpolation: int = 0,
        /,
    ) -> Any: ...
    def upload(self, data: Any, level: int, shape: tuple[int, ...], dtype: str, /) -> None: ...
    def download(self, out: Any, level: int, shape: tuple[int, ...], dtype: str, /) -> Any: ...
    def build_mipmaps(self) -> None: ...
    def handles(self) -> tuple[int, int]:
        """The texture object, and the surface object or 0."""

    def close(self) -> None:
        """Makes dropping the last reference wait for the device, and free at once."""

def warp(desc: bytes, arrays: tuple[Memory, ...], /) -> None:
    """`arrays` are the image, the output and any coordinates. The addresses in `desc` are offsets into them."""

def warp_at(desc: bytes, image: int, coords: int, out: int, stream: int, gradients: bytes = ..., /) -> None:
    """With these addresses in place of those in `desc`. With `gradients`, the backward pass."""

def spline_filter(desc: bytes, arrays: tuple[Memory, ...], /) -> None: ...
def bind(library_handle: int, /) -> None: ...
def set_libraries(libraries: Mapping[type, Any], /) -> None: ...
def from_dlpack(library: Any, array: Any, capsule: Any, stream: int, /) -> Memory: ...
