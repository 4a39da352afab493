"""`texprobe verify`, against running `nvcc -cubin` twice on a file with a kernel for each builtin case."""

from __future__ import annotations

import tempfile
from pathlib import Path

from cases import builtin_kernels
from measure import TEXPROBE, Command, cuda_home, measure, report


def main() -> int:
    cases = builtin_kernels(for_clang=False)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "builtins.cu")
        source.write_text("".join(cases))
        nvcc: list[str | Path] = [cuda_home() / "bin/nvcc", "-arch=sm_90", "-cubin", source]
        verify: list[str | Path] = [TEXPROBE, "verify", "--quiet", "--cuda-path", cuda_home()]
        commands = {
            "nvcc": Command([*nvcc, "-o", source.with_suffix(".cubin")]),
            "verify": Command(verify),
            "verify -j 1": Command([*verify, "-j", "1"]),
        }
        costs = measure(commands, repeats=3)
    twice = 2 * costs.pop("nvcc").seconds
    met = [
        report(f"{name} / nvcc twice, {len(cases)} cases", cost.seconds, twice, 1.5)
        for name, cost in costs.items()
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
