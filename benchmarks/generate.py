"""generate, cold and with nothing changed, against clang -O2 on the toolkit's cases in one file."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cases import builtin_kernels
from measure import TEXPROBE, Command, clang_cuda, measure, report


def resident_mebibytes(process: int) -> float:
    """Of a process and all its descendants, counting shared pages once for each."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    return pages / 256 + sum(resident_mebibytes(int(child)) for child in children)


def peak_mebibytes(argv: list[str | Path]) -> float:
    peak = 0.0
    with subprocess.Popen(argv) as process:
        while process.poll() is None:
            peak = max(peak, resident_mebibytes(process.pid))
            time.sleep(0.01)
    return peak


def main(work: Path) -> bool:
    (work / "cases.cu").write_text("".join(builtin_kernels(for_clang=True)))
    generate: list[str | Path] = [TEXPROBE, "generate", "--quiet", "--out", work / "state/out"]
    cache = {"XDG_CACHE_HOME": str(work / "state")}
    costs = measure(
        {
            "clang": Command(clang_cuda("-O2", work / "cases.cu", "-o", work / "cases.ll")),
            "cold": Command(generate, cache, lambda: shutil.rmtree(work / "state", ignore_errors=True)),
            "warm": Command(generate, cache),
        }
    )
    return all(
        [
            report("generate, cold / clang -O2", costs["cold"].seconds, costs["clang"].seconds, 0.6),
            report(
                "generate, nothing changed / clang -O2", costs["warm"].seconds, costs["clang"].seconds, 0.05
            ),
            report(
                "generate, all processes / 1 GiB", peak_mebibytes([*generate, "--no-cache"]), 1024, 1, "MiB"
            ),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
