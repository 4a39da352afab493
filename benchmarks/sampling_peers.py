"""Times tp_sample against torch's grid_sample and CuPy's map_coordinates, on one GPU in one run.

Each interpolates the same random floats linearly at the same points, given in its own layout and units.
Errors are against the same interpolation in double precision.
"""

# The peers are installed only where there is a GPU.
# mypy: disable-error-code="import-not-found, import-untyped"
from __future__ import annotations

import argparse
import ctypes
import json
import math
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import cupy
import torch
from cupyx.scipy.ndimage import map_coordinates

TP_SHAPES = {2: 0, 3: 2}
TP_FILTER_LINEAR = 1


class TextureDesc(ctypes.Structure):
    """The start of tp_texture_desc. The library takes the fields that follow to be zero."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("shape", "format")),
        *((name, ctypes.c_size_t) for name in ("width", "height", "depth", "layers", "levels")),
        *((name, ctypes.c_int) for name in ("filter", "mipmap_filter")),
    )


class SampleDesc(ctypes.Structure):
    """The start of tp_sample_desc, without the stream."""

    _fields_ = (
        ("count", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in ("coords", "indices", "layers", "lods")),
        ("layer", ctypes.c_int32),
        ("lod", ctypes.c_float),
        ("out", ctypes.c_void_p),
    )


def sized(struct: ctypes.Structure) -> tuple[object, ctypes.c_size_t]:
    return ctypes.byref(struct), ctypes.c_size_t(ctypes.sizeof(struct))


class Library:
    def __init__(self, path: Path) -> None:
        self.api = ctypes.CDLL(str(path))
        self.api.tp_last_error.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: object) -> None:
        if self.api[name](*arguments) != 0:
            sys.exit(self.api.tp_last_error().decode())

    @contextmanager
    def texture(self, data: torch.Tensor) -> Iterator[ctypes.c_void_p]:
        desc = TextureDesc(TP_SHAPES[data.dim()], 0, *reversed(data.shape), filter=TP_FILTER_LINEAR)
        texture = ctypes.c_void_p()
        self.call("tp_texture_create_sized", *sized(desc), ctypes.byref(texture))
        try:
            pointer = ctypes.c_void_p(data.data_ptr())
            self.call("tp_texture_upload_sized", texture, None, ctypes.c_size_t(0), pointer, None)
            yield texture
        finally:
            self.api.tp_texture_destroy(texture)


@dataclass
class Row:
    work: str
    method: str
    milliseconds: float
    floor_milliseconds: float
    times_tp_sample: float
    max_error: float
    rms_error: float


def median_milliseconds(work: Callable[[], object], repeats: int) -> float:
    for _ in range(5):
        work()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(repeats + 1)]
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return float(statistics.median(start.elapsed_time(end) for start, end in zip(events, events[1:])))


def copy_bytes_per_millisecond(repeats: int) -> float:
    source = torch.rand(1 << 27, device="cuda")
    copy = torch.empty_like(source)
    return float(2 * source.nbytes / median_milliseconds(lambda: copy.copy_(source), repeats))


def make_points(size: int, axes: int, coherent: bool) -> torch.Tensor:
    """One point for each texel, as x, y and z with centres at i + 0.5."""
    if not coherent:
        return torch.rand(*[size] * axes, axes, device="cuda") * (size - 1) + 0.5
    # The grid, in order, bent by up to three texels: what registering two images asks for.
    grid = torch.meshgrid(*[torch.arange(size, device="cuda") + 0.5] * axes, indexing="ij")[::-1]
    wave = 2 * math.pi / 200
    bent = [grid[axis] + 3 * torch.sin(wave * grid[(axis + 1) % axes] + axis) for axis in range(axes)]
    return torch.stack(bent, dim=-1).clamp(0.5, size - 0.5)


def grid_sample(data: torch.Tensor, grid: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.grid_sample(
        data[None, None], grid[None], padding_mode="border", align_corners=False
    )[0, 0]


def compare(
    library: Library, size: int, axes: int, coherent: bool, bandwidth: float, repeats: int
) -> list[Row]:
    data = torch.rand([size] * axes, device="cuda")
    points = make_points(size, axes, coherent)
    exact_grid = points.double() * (2 / size) - 1
    exact, grid = grid_sample(data.double(), exact_grid), exact_grid.float()
    del exact_grid
    out = torch.empty_like(data)
    cupy_data, cupy_out = cupy.asarray(data), cupy.asarray(out)
    cupy_points = cupy.asarray((points - 0.5).flip(-1).movedim(-1, 0).contiguous())
    desc = SampleDesc(count=out.numel(), coords=points.data_ptr(), out=out.data_ptr())

    # Each texel and each point is read once, and each result is written once.
    floor = (data.nbytes + points.nbytes + out.nbytes) / bandwidth
    work = f"{size}^{axes}, {'coherent' if coherent else 'random'}"
    rows: list[Row] = []
    with library.texture(data) as texture:

        def with_texprobe() -> torch.Tensor:
            library.call("tp_sample_sized", texture, *sized(desc))
            return out

        def with_cupy() -> torch.Tensor:
            map_coordinates(cupy_data, cupy_points, cupy_out, order=1, mode="nearest")
            return out

        methods: dict[str, Callable[[], torch.Tensor]] = {
            "tp_sample": with_texprobe,
            "CuPy map_coordinates": with_cupy,
            "torch grid_sample": lambda: grid_sample(data, grid),
        }
        for name, method in methods.items():
            out.fill_(math.nan)
            time = median_milliseconds(method, repeats)
            error = (method() - exact).abs()
            largest, rms = error.max().item(), error.square().mean().sqrt().item()
            if not largest < 0.02:
                sys.exit(f"{name} is wrong by {largest} on {work}, so its time means nothing.")
            rows.append(
                Row(work, name, time, floor, time / (rows[0].milliseconds if rows else time), largest, rms)
            )
    return rows


def print_table(rows: list[Row]) -> None:
    print("| work | method | ms | floor / time | time / tp_sample | largest error | RMS error |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for row in rows:
        print(
            f"| {row.work} | {row.method} | {row.milliseconds:.3f} "
            f"| {row.floor_milliseconds / row.milliseconds:.0%} | {row.times_tp_sample:.2f} "
            f"| {row.max_error:.1e} | {row.rms_error:.1e} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "build/libtexprobe.so"
    parser.add_argument("--library", type=Path, default=built, help="the path of libtexprobe.so")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    options = parser.parse_args()
    if not options.library.is_file():
        parser.error(f"{options.library} does not exist. Run ./run build, or pass --library.")
    library = Library(options.library.resolve())
    library.call("tp_device_check")

    repeats = 21
    device, bandwidth = torch.cuda.get_device_name(), copy_bytes_per_millisecond(repeats)
    rows = [
        row
        for coherent in (True, False)
        for size, axes in ((8192, 2), (384, 3))
        for row in compare(library, size, axes, coherent, bandwidth, repeats)
    ]
    if options.json:
        print(
            json.dumps({"device": device, "copy_gb_per_s": bandwidth / 1e6, "rows": list(map(asdict, rows))})
        )
    else:
        versions = f"torch {torch.__version__}, CuPy {cupy.__version__}"
        print(f"{device}: copies {bandwidth / 1e6:.0f} GB/s. {versions}\n")
        print_table(rows)


if __name__ == "__main__":
    main()
