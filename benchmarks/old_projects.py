"""What texprobe-legacy adds to a build, and how `texprobe doctor DIR` compares with `grep -r`."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, TEXPROBE, Command, cuda_home, report, take_turns

LAUNCHER = TEXPROBE.with_name("texprobe-legacy")
# A project that builds either way, so that the header's cost counts too: 2 CUDA files and 10 small C files.
MAKEFILE = """
program: main.o one.o two.o $(patsubst %.c,%.o,$(wildcard part*.c))
\t$(NVCC) -arch=sm_75 $^ -o $@
%.o: %.cu
\t$(NVCC) -arch=sm_75 -c $<
"""


def compare(name: str, ours: Command, baseline: Command, target: float, repeats: int) -> bool:
    """Holds each run against its own round's baseline, since the machine's load drifts."""
    runs = take_turns({"ours": ours, "baseline": baseline}, repeats)
    ratio = statistics.median(
        a.seconds / b.seconds for a, b in zip(runs["ours"], runs["baseline"], strict=True)
    )
    seconds = statistics.median(cost.seconds for cost in runs["baseline"])
    return report(name, ratio * seconds, seconds, target)


def time_build(folder: Path) -> bool:
    folder.mkdir()
    (folder / "Makefile").write_text(MAKEFILE)
    (folder / "main.c").write_text("int main(void) { return 0; }\n")
    for name in ("one", "two"):
        (folder / f"{name}.cu").write_text(f"__global__ void {name}(float *out) {{ *out = 1; }}\n")
    for number in range(9):
        (folder / f"part{number}.c").write_text(
            f'#include <stdio.h>\nvoid part{number}(void) {{ puts("a"); }}\n'
        )
    make: list[str | Path] = ["make", "--always-make", "-C", folder, f"NVCC={cuda_home()}/bin/nvcc"]
    return compare(
        "make with the launcher / without", Command([LAUNCHER, "-q", *make]), Command(make), 1.1, 9
    )


def time_doctor(folder: Path) -> bool:
    """The tree is copies of this project's own C and CUDA, which has few comments to skip."""
    sources = [*(ROOT / "src/tool").rglob("*.[ch]"), *(ROOT / "tests/runtime").glob("*.c*")]
    lines = sum(path.read_bytes().count(b"\n") for path in sources)
    for copy in range(1_000_000 // lines + 1):
        (folder / str(copy)).mkdir(parents=True)
        for number, path in enumerate(sources):
            shutil.copy(path, folder / str(copy) / f"{number}{path.suffix}")
    subprocess.run([TEXPROBE, "doctor", folder], check=True)
    # Writing to /dev/null, grep would stop at the first match.
    grep = Command(["sh", "-c", 'grep -r cudaBindTexture "$0" | cat', folder])
    return compare("doctor on a million lines / grep -r", Command([TEXPROBE, "doctor", folder]), grep, 10, 11)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        met = [time_build(Path(work) / "project"), time_doctor(Path(work) / "tree")]
    sys.exit(0 if all(met) else 1)
