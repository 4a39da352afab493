"""generate, cold and with nothing changed, against clang -O2 on the toolkit's cases in one file."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from cases import builtin_kernels
from measure import TEXPROBE, Command, clang_cuda, measure, report, watch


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
                "generate, all processes / 1 GiB",
                watch(Command([*generate, "--no-cache"])).mebibytes,
                1024,
                1,
                "MiB",
            ),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
