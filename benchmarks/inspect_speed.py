"""Times `texprobe inspect` against the hand recipe, and against itself on ten times the kernels."""

from __future__ import annotations

import itertools
import sys
import tempfile
from pathlib import Path

from measure import TEXPROBE, Command, clang_cuda, measure, report, run_once

FEW = 200  # kernels: enough that start-up does not hide how the rest grows


def kernel(number: int) -> str:
    return f"""
__global__ void sample_{number}(cudaTextureObject_t texture, float4 *out, float x, float y) {{
    out[threadIdx.x] = tex2DLayered<float4>(texture, x, y, {number});
}}
"""


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        small, few, many = work / "small.cu", work / "few.cu", work / "many.cu"
        edits = itertools.count()

        def edit() -> None:
            small.write_text(kernel(next(edits)))

        def inspect(operand: str | Path) -> Command:
            return Command([TEXPROBE, "inspect", operand], {"XDG_CACHE_HOME": str(work / "cache")}, edit)

        run_once(inspect(small))  # fills the cache
        recipe, call, edited = measure(
            {
                "recipe": Command(clang_cuda(small, "-o", work / "small.ll")),
                "call": inspect("tex2DLayered<float4>"),
                "edited": inspect(small),
            },
            repeats=11,
        ).values()
        met = [
            report("a call / the hand recipe", call.seconds, recipe.seconds, 0.1),
            report("an edited .cu file / the hand recipe", edited.seconds, recipe.seconds, 0.3),
        ]
        for path, count in ((few, FEW), (many, 10 * FEW)):
            path.write_text("".join(map(kernel, range(count))))
            run_once(Command(clang_cuda(path, "-O2", "-gline-tables-only", "-o", path.with_suffix(".ll"))))
        for suffix in (".cu", ".ll"):
            commands = {path.name: inspect(path.with_suffix(suffix)) for path in (few, many)}
            before, after = measure(commands, repeats=3).values()
            title = f"{10 * FEW} kernels / {FEW}, {suffix}"
            met.append(report(f"{title}, time", after.seconds, before.seconds, 12))
            met.append(report(f"{title}, memory", after.mebibytes, before.mebibytes, 12, "MiB"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
