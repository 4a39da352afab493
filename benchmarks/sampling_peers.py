"""Times texprobe's drop-ins against torch, CuPy and, if it is installed, cuCIM, on one GPU in one run.

Each call goes from the caller's arrays to a new result, and has another image than the call before. A peer is
timed on each of its paths, and the fastest is shown. The floor is the time to read each texel and point once
and write each result, in each pass, at the rate of a copy. Errors are the largest against the same filter in
float64, on noise from 0 to 1. sampling_page.py writes the manual's page from the figures that --json saves.
"""

# The peers are installed only where there is a GPU.
# mypy: disable-error-code="import-not-found, import-untyped"
from __future__ import annotations

import argparse
import importlib.util
import itertools
import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cupy
import torch
from cupyx.scipy import ndimage as cupy_ndimage
from texprobe import Texture, ndimage
from texprobe.torch import grid_sample

Shape = tuple[int, ...]
Method = Callable[[], Any]

PLANE, VOLUME = (8192, 8192), (384, 384, 384)
TURNS = {"as they lie": 0.0, "turned 0.5": 0.5, "turned a quarter": math.pi / 2}
torch_sample = torch.nn.functional.grid_sample


@dataclass
class Row:
    work: str
    ours: float  # milliseconds
    peers: dict[str, float]
    floor: float | None = None
    error: float | None = None
    least_lead: float = 0  # over the fastest path of torch or CuPy
    least_share: float = 0  # of the floor
    most_error: float = 1e-6

    def line(self) -> str:
        lead, share = min(self.peers.values()) / self.ours, (self.floor or 0) / self.ours
        cells = [
            f"{self.work:68}{self.ours:8.3f}",
            f"{share:5.0%}" if share else " " * 5,
            f"{self.error:7.1e}" if self.error else " " * 7,
            f"{lead:6.2f} ",
            ", ".join(f"{name} {time:.3f}" for name, time in self.peers.items()),
        ]
        rival = min(time for name, time in self.peers.items() if name != "cuCIM")
        return " ".join(cells) + " MISSED" * (rival < self.least_lead * self.ours or share < self.least_share)


def milliseconds(method: Method) -> float:
    """The median of three batches of calls, each of about 6 ms or one call."""

    def batch(calls: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            method()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e3 / calls

    batch(2)
    calls = math.ceil(6 / batch(1))
    return statistics.median(batch(calls) for _ in range(3))


def noise(*shape: int) -> Iterator[Any]:
    return itertools.cycle([torch.rand(shape, device="cuda") for _ in range(2)])


def turned(shape: Shape, angle: float, other_axis: int = 1) -> Any:
    """A grid from -1 to 1, turned from x towards another axis, and off the texels' centres."""
    lines = [(torch.arange(size, device="cuda") + 0.8) * 2 / size - 1 for size in shape]
    axes = list(torch.meshgrid(*lines, indexing="ij"))[::-1]
    x, other, cos, sin = axes[0], axes[other_axis], math.cos(angle), math.sin(angle)
    axes[0], axes[other_axis] = cos * x - sin * other, sin * x + cos * other
    return torch.stack(axes, -1)[None]


def indices_of(grid: Any, shape: Shape) -> Any:
    """The same points for map_coordinates."""
    return cupy.asarray(
        torch.stack([(grid[0, ..., -1 - axis] + 1) * size / 2 - 0.5 for axis, size in enumerate(shape)])
    )


def torch_paths(run: Callable[[Any, bool], Any], has_cudnn: bool) -> dict[str, float]:
    """torch hands a call to cuDNN only with align_corners."""
    times = {"torch": milliseconds(lambda: run(torch_sample, False))}
    if has_cudnn:
        times["cuDNN"] = milliseconds(lambda: run(torch_sample, True))
    return times


def some(array: Any, axis: int) -> Any:
    """Every 29th slice, which is enough to find the error."""
    return array[(slice(None),) * axis + (slice(None, None, 29),)]


def forward(
    work: str,
    images: Iterator[Any],
    grid: Any,
    rate: float,
    mode: str = "bilinear",
    padding: str = "zeros",
    **targets: float,
) -> Row:
    def run(function: Any, corners: bool) -> Any:
        return function(next(images), grid, mode, padding, corners)

    image = next(images)
    out = grid_sample(image, grid, mode, padding, False)
    exact = torch_sample(image.double(), some(grid, 1).double(), mode, padding, False)
    peers = torch_paths(run, grid.dim() == 4 and (mode, padding) == ("bilinear", "zeros"))
    floor = (image.nbytes + grid.nbytes + out.nbytes) / rate if rate else None
    return Row(
        work,
        milliseconds(lambda: run(grid_sample, False)),
        peers,
        floor,
        (some(out, 2) - exact).abs().max().item(),
        **targets,
    )


def backward(
    work: str,
    images: Iterator[Any],
    grid: Any,
    rate: float,
    by_input: bool,
    least_lead: float = 0,
    mode: str = "bilinear",
) -> Row:
    grid = grid.detach().requires_grad_()
    incoming = torch.rand(*next(images).shape[:2], *grid.shape[1:-1], device="cuda")

    def run(function: Any, corners: bool) -> Any:
        image = next(images).detach().requires_grad_(by_input)
        return torch.autograd.grad(
            function(image, grid, mode, "zeros", corners), [grid, image][: 1 + by_input], incoming
        )

    peers = torch_paths(run, grid.dim() == 4 and mode == "bilinear")
    moved = (2 + by_input) * next(images).nbytes + 3 * grid.nbytes + 2 * incoming.nbytes
    floor = moved / rate if rate else None
    return Row(work, milliseconds(lambda: run(grid_sample, False)), peers, floor, least_lead=least_lead)


def cupy_peers() -> dict[str, Any]:
    peers = {"CuPy": cupy_ndimage.map_coordinates}
    if importlib.util.find_spec("cucim"):
        peers["cuCIM"] = importlib.import_module("cucim.skimage._vendored.ndimage").map_coordinates
    return peers


def mapped(work: str, images: Iterator[Any], grid: Any, order: int, rate: float, **targets: float) -> Row:
    image = cupy.asarray(next(images)[0, 0])
    arrays, indices = (
        itertools.cycle([cupy.asarray(next(images)[0, 0]), image]),
        indices_of(grid, image.shape),
    )

    def timed(function: Any) -> float:
        return milliseconds(lambda: function(next(arrays), indices, order=order))

    wide = (cupy.asarray(torch.as_tensor(array).double()) for array in (image, some(indices, 1)))
    exact = torch.as_tensor(cupy_ndimage.map_coordinates(*wide, order=order))
    ours = torch.as_tensor(ndimage.map_coordinates(image, indices, order=order))
    error = (some(ours, 0) - exact).abs().max().item()
    peers = {name: timed(function) for name, function in cupy_peers().items()}
    return Row(
        work,
        timed(ndimage.map_coordinates),
        peers,
        (2 * image.nbytes + indices.nbytes) / rate,
        error,
        most_error=1e-6 if order == 1 else 3e-6,
        **targets,
    )


def large(shape: Shape, rate: float) -> Iterator[Row]:
    name, is_plane, images = f"{shape[0]}^{len(shape)}", len(shape) == 2, noise(1, 1, *shape)
    for turn, angle in TURNS.items():
        grid, share = turned(shape, angle), 0.85 if is_plane else 0.7
        yield forward(f"linear, {name}, {turn}", images, grid, rate, least_share=share)
        yield mapped(f"order 1, {name}, {turn}", images, grid, 1, rate, least_share=share)
        yield backward(
            f"linear and back by grid, {name}, {turn}", images, grid, rate, False, 0 if angle else 2.5
        )
        yield backward(
            f"linear and back by both, {name}, {turn}", images, grid, rate, True, 0 if angle else 1.5
        )
    grid = turned(shape, 0)
    yield mapped(
        f"order 3 with its prefilter, {name}", images, grid, 3, rate, least_lead=10 if is_plane else 3
    )
    yield mapped(f"order 3 with its prefilter, {name}, turned 0.5", images, turned(shape, 0.5), 3, rate)
    yield forward(f"nearest, {name}", images, grid, rate, "nearest")
    yield forward(
        f"linear, {name}, turned 0.5, reflected", images, turned(shape, 0.5), rate, padding="reflection"
    )
    if is_plane:
        yield forward(f"bicubic, {name}", images, grid, rate, "bicubic", least_lead=3)
        yield backward(f"bicubic and back by both, {name}", images, grid, rate, True, mode="bicubic")
        odd = (shape[0] - 1,) * 2
        yield forward(f"linear, {odd[0]}^2, turned 0.5", noise(1, 1, *odd), turned(odd, 0.5), rate)
    else:
        yield forward(
            f"linear, {name}, turned a quarter from x to z", images, turned(shape, math.pi / 2, 2), rate
        )
    yield forward(f"linear, {name}, random points", images, grid.uniform_(-1, 1), rate)
    yield backward(f"linear and back by both, {name}, random points", images, grid, rate, True)


def networks() -> Iterator[Row]:
    """Shapes that neural networks sample."""

    def flow(batch: int, *shape: int) -> Any:
        jitter = torch.rand(batch, *shape, len(shape), device="cuda") - 0.5
        return turned(shape, 0.02) + jitter / (2 * shape[0])

    def anywhere(*shape: int) -> Any:
        return torch.rand(*shape, 2, device="cuda") * 2 - 1

    cases = {
        "a flow on 8 x 64 x 128^2": ((8, 64, 128, 128), flow(8, 128, 128)),
        "a flow on 160 x 192 x 224": ((1, 1, 160, 192, 224), flow(1, 160, 192, 224)),
        "9^2 windows in 28,160 x 55 x 128": (
            (28160, 1, 55, 128),
            anywhere(28160, 1, 1) + turned((9, 9), 0) * 0.08,
        ),
        "80,000 points in 16 x 32 x 100 x 150": ((16, 32, 100, 150), anywhere(16, 20000, 4)),
    }
    for name, (shape, grid) in cases.items():
        images = noise(*shape)
        yield forward(f"linear, {name}", images, grid, 0)
        yield backward(f"linear and back by both, {name}", images, grid, 0, True)


def small(rate: float) -> Iterator[Row]:
    images, grid = noise(64, 3, 256, 256), turned((256, 256), 0.1).repeat(64, 1, 1, 1)
    yield forward("linear, 64 x 3 x 256^2", images, grid, rate, least_lead=1.5)
    yield backward("linear and back by both, 64 x 3 x 256^2", images, grid, rate, True)
    images, grid = noise(1, 1, 512, 512), torch.rand(1, 1, 1000, 2, device="cuda") * 2 - 1
    for row in (
        forward("linear, 1,000 points", images, grid, rate, least_lead=0.5),
        backward("linear and back by both, 1,000 points", images, grid, rate, True),
        mapped("order 1, 1,000 points", images, grid, 1, rate),
    ):
        row.floor = None
        yield row


def filters_on_a_wave() -> dict[str, tuple[float, float]]:
    """Each filter's time, and its error against what the image samples: a wave 64 texels long."""

    def wave(y: Any, x: Any) -> Any:
        return (x.double() * (math.tau / 64)).sin() * (y.double() * (math.tau / 64)).cos()

    line, side = torch.arange(PLANE[0], device="cuda"), PLANE[0]
    image, grid = wave(line[:, None], line).float(), turned(PLANE, 0.05) * 0.9
    indices, array = indices_of(grid, PLANE), cupy.asarray(image)
    coords = torch.as_tensor(indices).flip(0).movedim(0, -1).contiguous() + 0.5
    by_grid = wave(*((some(grid[0], 0).double() + 1) * side / 2 - 0.5).flip(-1).unbind(-1))
    by_corners = wave(*((some(grid[0], 0).double() + 1) * (side - 1) / 2).flip(-1).unbind(-1))
    by_index, by_coords = (
        wave(*torch.as_tensor(some(indices, 1))),
        wave(*(some(coords, 0).double() - 0.5).flip(-1).unbind(-1)),
    )

    def on_grid(function: Any, mode: str) -> tuple[Method, Any]:
        return lambda: function(image[None, None], grid, mode, "zeros", False)[0, 0], by_grid

    methods = {
        **{
            f"{owner} {mode}": on_grid(function, mode)
            for owner, function in [("texprobe", grid_sample), ("torch", torch_sample)]
            for mode in ("nearest", "bilinear", "bicubic")
        },
        "cuDNN": (lambda: torch_sample(image[None, None], grid, align_corners=True)[0, 0], by_corners),
        "texprobe order 3": (lambda: ndimage.map_coordinates(array, indices), by_index),
        "CuPy order 3": (lambda: cupy_ndimage.map_coordinates(array, indices), by_index),
        "texprobe hardware linear": (lambda: Texture(image, filter="linear").sample(coords), by_coords),
        "texprobe catmull_rom": (
            lambda: Texture(image, "pitched_2d").sample(coords, interpolation="catmull_rom"),
            by_coords,
        ),
    }
    return {
        name: (milliseconds(method), (some(torch.as_tensor(method()), 0) - exact).abs().max().item())
        for name, (method, exact) in methods.items()
    }


def scratch_memory() -> dict[str, float]:
    """The most memory that a call holds besides its results, over the image's size."""
    image, grid = torch.rand(1, 1, *VOLUME, device="cuda"), turned(VOLUME, 0.5)
    indices, incoming = torch.as_tensor(indices_of(grid, VOLUME)), torch.rand_like(image)
    out = grid_sample(image.requires_grad_(), grid, align_corners=False)

    def deterministic() -> Any:
        torch.use_deterministic_algorithms(True)
        try:
            return torch.autograd.grad(out, image, incoming, retain_graph=True)
        finally:
            torch.use_deterministic_algorithms(False)

    def share(method: Method) -> float:
        torch.cuda.reset_peak_memory_stats()
        _kept = method()
        return float((torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()) / image.nbytes)

    return {
        "linear": share(lambda: grid_sample(image.detach(), grid, align_corners=False)),
        "back": share(lambda: torch.autograd.grad(out, image, incoming, retain_graph=True)),
        "back, deterministic": share(deterministic),
        "order 3": share(lambda: ndimage.map_coordinates(image.detach()[0, 0], indices, mode="nearest")),
    }


def copy_rate() -> float:
    """Bytes read and written in a millisecond."""
    source = torch.rand(1 << 28, device="cuda")
    target = torch.empty_like(source)
    return float(2 * source.nbytes / milliseconds(lambda: target.copy_(source)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="write all the figures to this file")
    parser.add_argument("--quick", action="store_true", help="only a few small images, to check the errors")
    options = parser.parse_args()
    if options.quick and options.json:
        parser.error("--quick has too few figures for --json. Leave one out.")
    rate, rows = copy_rate(), []
    setting: dict[str, Any] = {
        "gpu": torch.cuda.get_device_name(),
        "copy_gb_per_s": round(rate / 1e6),
        "versions": {"torch": torch.__version__.partition("+")[0], "CuPy": cupy.__version__},
    }
    if "cuCIM" in cupy_peers():
        setting["versions"]["cuCIM"] = importlib.import_module("cucim").__version__
    print(f"{setting}\n\n{'work':68}      ms floor   error   lead  peers, ms")
    everything = itertools.chain(large(PLANE, rate), large(VOLUME, rate), small(rate), networks())
    for row in small(rate) if options.quick else everything:
        print(row.line(), flush=True)
        rows.append(row)
    if not options.quick:
        others = {"wave": filters_on_a_wave(), "scratch": scratch_memory()}
        print(json.dumps(others))
        if options.json:
            options.json.write_text(json.dumps({**setting, "rows": list(map(asdict, rows)), **others}))
    if wrong := [row.work for row in rows if not (row.error or 0) < row.most_error]:
        sys.exit(f"sampling_peers: the error is too large in: {'; '.join(wrong)}")


if __name__ == "__main__":
    main()
