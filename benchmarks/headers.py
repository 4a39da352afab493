"""What each header adds to `nvcc -c` on a file with one kernel."""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

from measure import ROOT, Command, cuda_home, report, take_turns

KERNEL = "__global__ void k(float *out, cudaTextureObject_t t) {{ *out = {}; }}\n"
SOURCES = {
    "builtin": KERNEL.format("tex2D<float>(t, 1, 2)"),
    "device.h": "#include <texprobe/device.h>\n" + KERNEL.format("tp_tex2D_float(t, 1, 2)"),
    "device.hpp": "#include <texprobe/device.hpp>\n" + KERNEL.format("tp::tex2D<float>(t, 1, 2)"),
    "device/fetch.h": "#include <texprobe/device/fetch.h>\n" + KERNEL.format("tp_tex2D_float(t, 1, 2)"),
    "legacy.h": "#include <texprobe/legacy.h>\ntexture<float, 2> image;\n"
    + KERNEL.format("tex2D(image, 1, 2)"),
}


def main(work: Path) -> bool:
    includes = [
        f"-I{ROOT / folder}" for folder in ("generated/include", "src/legacy/include", "src/runtime/include")
    ]
    commands = {}
    for number, (name, source) in enumerate(SOURCES.items()):
        path = work / f"{number}.cu"
        path.write_text(source)
        commands[name] = Command([cuda_home() / "bin/nvcc", *includes, "-c", path, "-o", work / "out.o"])
    commands["control"] = commands["builtin"]
    runs = take_turns(commands, repeats=61)
    bare = [cost.seconds for cost in runs.pop("builtin")]
    # The differences are smaller than a shared machine's drift, so each run is held against its own round's.
    ratios = {
        name: statistics.median(cost.seconds / seconds for cost, seconds in zip(costs, bare, strict=True))
        for name, costs in runs.items()
    }
    print(f"noise: the file without a header / itself = {ratios.pop('control'):.3f}x")
    baseline = statistics.median(bare)
    met = [
        report(f"nvcc with {name} / without", ratio * baseline, baseline, 1.15)
        for name, ratio in ratios.items()
    ]
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
