"""Times a look-up of a device function against the hand recipe, and `audit` against its two compilers."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import (
    CLANG,
    ROOT,
    TEXPROBE,
    Command,
    clang_cuda,
    cuda_for_clang,
    cuda_home,
    measure,
    report,
    run_once,
    watch,
)

KERNEL = "__global__ void k(float *out) { *out = __shfl_down_sync(~0u, *out, 1); }\n"
FEWEST_ANSWERS = 1800


def time_a_call(work: Path, env: dict[str, str]) -> list[bool]:
    source = work / "kernel.cu"
    source.write_text(KERNEL)
    met = []
    for call in ("__popc", "__shfl_down_sync(mask, 1.0f, 1)"):
        argv: list[str | Path] = [TEXPROBE, "inspect", call]
        recipe, first, again = measure(
            {
                "recipe": Command(clang_cuda(source, "-o", work / "kernel.ll")),
                "first": Command(argv, env, lambda: shutil.rmtree(work / "cache", ignore_errors=True)),
                "again": Command(argv, env),
            },
            repeats=3,
        ).values()
        name = call.split("(")[0]
        met.append(report(f"{name}, empty cache / the recipe", first.seconds, recipe.seconds, 2))
        met.append(report(f"{name}, again / the recipe", again.seconds, recipe.seconds, 0.1))
    return met


def ask(env: dict[str, str], *argv: str) -> str:
    return subprocess.run(
        [TEXPROBE, *argv, "--json"], env={**os.environ, **env}, capture_output=True, text=True, check=False
    ).stdout


def write_callers(path: Path, calls: list[dict[str, str]]) -> None:
    """A function for each call, as a person would write them to see what they come to."""
    lines = [
        f"#include <{header}>" for header in sorted({call["header"] for call in calls if call["header"]})
    ]
    for number, call in enumerate(calls):
        if "(" not in call["call"]:
            lines.append(f"__device__ auto f{number}() {{ return {call['call']}; }}")
            continue
        parameters = [f"{kind} a{i}" for i, kind in enumerate(split_types(call["call"]))]
        arguments = ", ".join(f"a{i}" for i in range(len(parameters)))
        body = f"return {call['function']}({arguments});"
        if re.match(r"operator (?!new|delete)", call["function"]):
            body = f"return a0.{call['function']}();"
        lines.append(f"__device__ auto f{number}({', '.join(parameters)}) {{ {body} }}")
    path.write_text("\n".join(lines))


def split_types(call: str) -> list[str]:
    types: list[str] = []
    for piece in call[call.index("(") + 1 : -1].split(", "):
        if types and types[-1].count("<") > types[-1].count(">"):
            types[-1] += ", " + piece
        elif piece:
            types.append(piece)
    return types


def time_audit(work: Path, env: dict[str, str]) -> list[bool]:
    shutil.rmtree(work / "cache", ignore_errors=True)
    audit = watch(Command([TEXPROBE, "audit"], env))
    found = json.loads(ask(env, "audit"))
    refused = {call for entry in found["left_out"] for call in entry["calls"]}
    missing = {call for entry in found["findings"] if entry["harm"] == "missing" for call in entry["calls"]}
    calls = [call for call in json.loads(ask(env, "list", "--all"))["calls"] if call["call"] not in refused]
    write_callers(work / "nvcc.cu", calls)
    write_callers(work / "clang.cu", [call for call in calls if call["call"] not in missing])
    clang: list[str | Path] = [
        CLANG,
        "--cuda-device-only",
        "--cuda-gpu-arch=sm_90",
        f"--cuda-path={cuda_for_clang()}",
        "-w",
        "-O2",
        "-S",
    ]
    nvcc: list[str | Path] = [
        cuda_home() / "bin/nvcc",
        "-w",
        "-arch=sm_90",
        "-rdc=true",
        "-ptx",
        "-Xptxas=--version",
    ]
    seconds = run_once(
        Command(
            [*clang, f"-idirafter{ROOT}/probes/shims/missing", work / "clang.cu", "-o", work / "clang.ptx"]
        )
    ).seconds
    seconds += run_once(Command([*nvcc, work / "nvcc.cu", "-o", work / "nvcc.ptx"])).seconds
    print(f"{found['answered']} of {found['declared']} overloads have an answer")
    return [
        found["answered"] >= FEWEST_ANSWERS,
        report("audit, empty cache / both compilers", audit.seconds, seconds, 3),
        report("audit, all processes / 2 GiB", audit.mebibytes, 2048, 1, "MiB"),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        env = {"XDG_CACHE_HOME": str(work / "cache")}
        return 0 if all(time_a_call(work, env) + time_audit(work, env)) else 1


if __name__ == "__main__":
    sys.exit(main())
