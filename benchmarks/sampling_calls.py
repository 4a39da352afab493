"""Times one call of Texture.sample on 1,000 points against torch's grid_sample, on one GPU in one run.

So few points keep the GPU idle: this is the cost of the call itself, from the caller's tensors to a new
result. Rounds of the methods alternate, and each round ends when the GPU has finished.
"""

# The peers are installed only where there is a GPU, and the package is found through PYTHONPATH.
# mypy: disable-error-code="import-not-found, import-untyped"
from __future__ import annotations

import argparse
import json
import statistics
import time
from typing import Any, Callable

import cupy
import texprobe
import torch
from cupyx.scipy.ndimage import map_coordinates

POINTS, SIZE = 1000, 512
CALLS, ROUNDS = 500, 21
TARGET = 1.25  # Texture.sample over the faster grid_sample


def microseconds(work: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / CALLS * 1e6


def make_methods() -> tuple[dict[str, Callable[[], Any]], Any]:
    """Each gives the same values from its own kind of coordinates. Also returns those in double precision."""
    image = torch.rand(SIZE, SIZE, device="cuda")
    points = torch.rand(POINTS, 2, device="cuda") * (SIZE - 1) + 0.5
    batch, edges = image[None, None], points[None, None].double() * (2 / SIZE) - 1
    grid, corners = edges.float(), (points[None, None] - 0.5) * (2 / (SIZE - 1)) - 1
    cupy_image, cupy_points = cupy.asarray(image), cupy.asarray(points)
    indices = cupy.asarray((points - 0.5).flip(-1).T.contiguous())
    texture, out = texprobe.Texture(image, filter="linear"), torch.empty(POINTS, device="cuda")
    grid_sample = torch.nn.functional.grid_sample
    methods = {
        "torch grid_sample": lambda: grid_sample(batch, grid, align_corners=False),
        "torch grid_sample, cuDNN": lambda: grid_sample(batch, corners, align_corners=True),
        "Texture.sample, torch": lambda: texture.sample(points),
        "Texture.sample, torch, out": lambda: texture.sample(points, out=out),
        "Texture.sample, CuPy": lambda: texture.sample(cupy_points),
        "CuPy map_coordinates": lambda: map_coordinates(cupy_image, indices, order=1, mode="nearest"),
        "a new Texture and sample, torch": lambda: texprobe.Texture(image, filter="linear").sample(points),
    }
    return methods, grid_sample(batch.double(), edges, align_corners=False).flatten()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    options = parser.parse_args()
    methods, exact = make_methods()
    errors = {
        name: (torch.as_tensor(work(), device="cuda").flatten() - exact).abs().max().item()
        for name, work in methods.items()
    }
    if not all(error < 0.02 for error in errors.values()):
        raise SystemExit(f"a method is wrong, so its time means nothing: {errors}")
    rounds = [{name: microseconds(work) for name, work in methods.items()} for _ in range(ROUNDS)]
    times = {name: statistics.median(each[name] for each in rounds) for name in methods}
    peer = min(time for name, time in times.items() if "grid_sample" in name)
    if options.json:
        print(
            json.dumps({"device": torch.cuda.get_device_name(), "microseconds": times, "max_error": errors})
        )
        return
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, CuPy {cupy.__version__}\n")
    print("| method | us a call | time / grid_sample | largest error |\n| --- | ---: | ---: | ---: |")
    for name in methods:
        print(f"| {name} | {times[name]:.1f} | {times[name] / peer:.2f} | {errors[name]:.1e} |")
    print(
        f"\nThe target of {TARGET} is "
        f"{'met' if times['Texture.sample, torch'] <= TARGET * peer else 'missed'}."
    )


if __name__ == "__main__":
    main()
