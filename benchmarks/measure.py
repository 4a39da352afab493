"""What the CPU benchmarks share: running commands in turn, and reporting one as a ratio to another."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TEXPROBE = Path(os.environ.get("TEXPROBE_BUILD", ROOT / "build")) / "texprobe"
CLANG = shutil.which("clang++-22") or "clang++"


@dataclass
class Command:
    argv: Sequence[str | Path]
    env: Mapping[str, str] | None = None  # added to the environment
    before: Callable[[], object] | None = None  # runs before each repeat, untimed


@dataclass
class Cost:
    seconds: float
    mebibytes: float  # the peak of the largest process


def cuda_home() -> Path:
    return Path(os.environ.get("CUDA_HOME") or Path(shutil.which("nvcc") or "nvcc").resolve().parent.parent)


def cuda_for_clang() -> Path:
    """conda keeps the part that clang looks for under targets/."""
    return next(cuda_home().glob("targets/*/nvvm"), cuda_home() / "nvvm").parent


def clang_cuda(*arguments: str | Path) -> list[str | Path]:
    """The hand recipe: clang on CUDA device code, to LLVM IR."""
    flags = ["-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-w", "-emit-llvm", "-S"]
    # A toolkit without cuRAND needs the stand-in for its header.
    toolkit = [f"--cuda-path={cuda_for_clang()}", f"-idirafter{ROOT}/probes/shims/missing"]
    return [CLANG, *flags, *toolkit, *arguments]


def run_once(command: Command) -> Cost:
    if command.before:
        command.before()
    start = time.perf_counter()
    with subprocess.Popen(
        command.argv, stdout=subprocess.DEVNULL, env={**os.environ, **(command.env or {})}
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{' '.join(map(str, command.argv))} exited with {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def resident_mebibytes(process: int) -> float:
    """Of a process and all its descendants, counting shared pages once for each."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    return pages / 256 + sum(resident_mebibytes(int(child)) for child in children)


def watch(command: Command) -> Cost:
    """One run, whose memory is the peak of all its processes together. Any exit status will do."""
    peak, start = 0.0, time.perf_counter()
    with subprocess.Popen(
        command.argv, stdout=subprocess.DEVNULL, env={**os.environ, **(command.env or {})}
    ) as process:
        while process.poll() is None:
            peak = max(peak, resident_mebibytes(process.pid))
            time.sleep(0.01)
    return Cost(time.perf_counter() - start, peak)


def take_turns(commands: Mapping[str, Command], repeats: int) -> dict[str, list[Cost]]:
    """Every run's cost. The commands take turns, so that a change in the load falls on all alike."""
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            runs[name].append(run_once(command))
    return runs


def measure(commands: Mapping[str, Command], repeats: int = 5) -> dict[str, Cost]:
    """Median costs."""
    return {
        name: Cost(statistics.median(c.seconds for c in costs), statistics.median(c.mebibytes for c in costs))
        for name, costs in take_turns(commands, repeats).items()
    }


def report(name: str, value: float, baseline: float, target: float, unit: str = "s") -> bool:
    """Prints one row, and returns whether `value` is at most `target` times `baseline`."""
    met = value <= target * baseline
    verdict = "met" if met else "MISSED"
    figures = f"{value:9.3f} /{baseline:9.3f} {unit:<4}= {value / baseline:6.3f}x"
    print(f"{name:<44}{figures}   target {target}x, {verdict}")
    return met
