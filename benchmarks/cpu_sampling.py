"""Times sampling a CPU texture against SciPy's map_coordinates of order 1, on one core in one run.

Texture.sample is one call of tp_sample. Each side gets its coordinates in the layout that it works in, and an
array to write to. The error is against SciPy's result, on texels from 0 to 1: the texture unit's weights have
8 bits.
"""

# The package is found through PYTHONPATH.
# mypy: disable-error-code="import-not-found, import-untyped"
from __future__ import annotations

import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import texprobe
from measure import report
from scipy.ndimage import map_coordinates

ROUNDS = 7
POINTS = 2_000_000
SHAPES = [(256, 256), (4096, 4096), (40, 40, 40), (256, 256, 256)]  # in the cache, and not
random = np.random.default_rng(1)


def nanoseconds(count: int, *works: Callable[[], object]) -> list[float]:
    """The median for each point. The works take turns."""
    rounds: list[list[float]] = [[] for _ in works]
    for _ in range(ROUNDS):
        for times, work in zip(rounds, works, strict=True):
            start = time.process_time_ns()
            work()
            times.append((time.process_time_ns() - start) / count)
    return [statistics.median(times) for times in rounds]


def scattered(shape: tuple[int, ...], count: int) -> Any:
    return (random.random((count, len(shape))) * shape[0]).astype(np.float32)


def turned(shape: tuple[int, ...], count: int) -> Any:
    """The points of a grid, one texel apart or closer, turned about the centre."""
    side = round(count ** (1 / len(shape)))
    grid = np.indices((side,) * len(shape)).reshape(len(shape), -1)[::-1].T - side / 2
    grid[:, :2] = grid[:, :2] @ np.array([[0.8, 0.6], [-0.6, 0.8]])
    return np.ascontiguousarray(grid * min(1, 0.7 * shape[0] / side) + shape[0] / 2, dtype=np.float32)


def linear_texture(texels: Any) -> Any:
    return texprobe.Texture(texels, f"{texels.ndim}d", filter="linear", device="cpu")


def against_scipy(texels: Any, pattern: Callable[[tuple[int, ...], int], Any]) -> bool:
    texture, points = linear_texture(texels), pattern(texels.shape, POINTS)
    indices = np.ascontiguousarray(points.T[::-1], dtype=np.float64) - 0.5
    ours, theirs = np.empty((2, len(points)), np.float32)
    our_time, their_time = nanoseconds(
        len(points),
        lambda: texture.sample(points, out=ours),
        lambda: map_coordinates(texels, indices, theirs, order=1, mode="nearest", prefilter=False),
    )
    name = f"{texels.shape[0]}^{texels.ndim} {pattern.__name__}, error {abs(ours - theirs).max():.4f}"
    return report(name, our_time, their_time, 0.5, "ns")


def grows_in_step(texels: Any) -> bool:
    texture = linear_texture(texels)

    def cost(count: int) -> float:
        points, out = scattered(texels.shape, count), np.empty(count, np.float32)
        return nanoseconds(count, lambda: texture.sample(points, out=out))[0]

    return report(f"{texels.ndim}D, a point of 10^7 / a point of 10^5", cost(10**7), cost(10**5), 1.25, "ns")


def main() -> bool:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    images = [random.random(shape, np.float32) for shape in SHAPES]
    met = [against_scipy(texels, pattern) for texels in images for pattern in (turned, scattered)]
    return all(met + [grows_in_step(texels) for texels in images[::2]])


if __name__ == "__main__":
    sys.exit(not main())
