#!/usr/bin/env python3
"""Runs every test that needs a GPU, side by side, from binaries that were built beforehand.

The machine with the GPU often cannot build the project, and its time is dear. So the tests are first packed:
the sources, the stripped products of a build, and CTest's lists, in which every path leads into the pack.
With them goes the PTX of the kernels that need texprobe, LLVM, Julia, Rust or numba-cuda-mlir to compile.
That can be moved anywhere. Its `run` needs CTest and a driver, and takes CTest's options.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Test = dict[str, Any]

RUN = """#!/bin/sh
# Runs the packed tests. Takes CTest's options. PYTHON names the interpreter, and JOBS how many run at once.
TEXPROBE_PACK=$(cd "$(dirname "$0")" && pwd)
PYTHON=$(command -v "${PYTHON:-python3}")
LD_LIBRARY_PATH=$TEXPROBE_PACK/build${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
JOBS=${JOBS:-$(OMP_NUM_THREADS= nproc)} # nproc obeys that variable
export TEXPROBE_PACK PYTHON LD_LIBRARY_PATH
# Each library would otherwise take the whole GPU, or start a worker on every core, in every test.
export XLA_PYTHON_CLIENT_PREALLOCATE=false TORCHINDUCTOR_COMPILE_THREADS=1 OMP_NUM_THREADS=1
export XLA_FLAGS="--xla_gpu_autotune_level=0 ${XLA_FLAGS:-}" PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
if [ -d "$TEXPROBE_PACK/kernels" ]; then export TEXPROBE_KERNELS="$TEXPROBE_PACK/kernels"; fi
exec ctest --test-dir "$TEXPROBE_PACK/build" -L '^gpu$' --parallel "$JOBS" \\
    --output-on-failure --no-tests=error "$@"
"""

KERNEL_WRITERS = ("bindings/toolchains.py", "bindings/cases.py", "tool/jobs/audit/test_gpu_faults.py")
NOT_PRODUCTS = re.compile(r"CMakeFiles|Testing|__pycache__|compile_commands\.json|\..*|.*\.(ninja|o|a)")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Build:
    """A configured build folder, and the tests in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        if not (self.folder / "CMakeCache.txt").exists():
            sys.exit(f"gpu_tests: {folder} is not a build folder. Run `./run build`, or pass --build.")
        self.cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (self.folder / "CMakeCache.txt").read_text(), re.M))
        self.source = Path(self.cache["CMAKE_HOME_DIRECTORY"])
        self.python = self.cache.get("Python3_EXECUTABLE") or self.cache.get("_Python3_EXECUTABLE")
        self.tests = self.list_tests("-L", "^gpu$")
        if missing := [test["name"] for test in self.tests if "command" not in test]:
            sys.exit(f"gpu_tests: {', '.join(missing)} must be built first. Run `./run build`.")

    def list_tests(self, *selection: str) -> list[Test]:
        listing = output_of("ctest", "--test-dir", self.folder, "--show-only=json-v1", *selection)
        return list(json.loads(listing)["tests"])

    def sources(self) -> Iterator[Path]:
        if not (self.source / ".git").exists():
            return files_under(self.source)
        names = output_of(
            "git", "-C", self.source, "ls-files", "-z", "--cached", "--others", "--exclude-standard"
        )
        paths = (self.source / name for name in names.split("\0"))
        return (path for path in paths if path.is_file() and not path.is_relative_to(self.folder))

    def products(self) -> Iterator[Path]:
        """A test may run more than its command names, so only what is known to be useless stays behind."""
        others = {test["command"][0] for test in self.list_tests("-LE", "^gpu$") if "command" in test}
        others -= {word for test in self.tests for word in test["command"]}
        return (path for path in files_under(self.folder) if str(path) not in others)

    def place_of(self, path: Path) -> Path | None:
        """Where a path of this machine lies in the pack."""
        for root, name in ((self.folder, "build"), (self.source, "source")):
            if path.is_relative_to(root):
                return name / path.relative_to(root)
        return None


def files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if NOT_PRODUCTS.fullmatch(path.name):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif not (path / "CMakeCache.txt").exists():
            yield from files_under(path)


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def relocated(build: Build, test_list: str) -> str:
    """A CTestTestfile.cmake for the machine that runs the pack, with its interpreter and its CMake.

    The lock on the GPU is dropped. A test that must have the GPU to itself says RUN_SERIAL.
    """
    places = {
        build.python: "$ENV{PYTHON}",
        build.cache["CMAKE_COMMAND"]: "cmake",
        str(build.folder): "$ENV{TEXPROBE_PACK}/build",
        str(build.source): "$ENV{TEXPROBE_PACK}/source",
        'RESOURCE_LOCK "gpu"': "",
        "PYTHONDONTWRITEBYTECODE=1": "PYTHONDONTWRITEBYTECODE=",  # or each test may compile torch anew
    }
    longest_first = sorted(filter(None, places), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: places[found[0]], test_list)


def copy_into(pack: Path, build: Build, path: Path) -> None:
    copy = pack / str(build.place_of(path))
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink():
        if target := build.place_of(Path(os.path.normpath(path.parent / path.readlink()))):
            copy.symlink_to(os.path.relpath(pack / target, copy.parent))
    elif path.name == "CTestTestfile.cmake":
        copy.write_text(relocated(build, path.read_text()))
    elif not is_elf(path):
        shutil.copy(path, copy)
    elif not re.search(r"NEEDED.*lib(LLVM|clang)", output_of("readelf", "--dynamic", path)):
        output_of("strip", "--strip-unneeded", "-o", copy, path)


def write_kernels(build: Build, folder: Path) -> None:
    """Each of these programs names the kernels that it has no compiler for. Their tests will be skipped."""
    if not build.python or not (build.folder / "texprobe").exists():
        return
    paths = {"TEXPROBE_BUILD": str(build.folder), "PYTHONPATH": str(build.folder / "bindings/python")}
    for program in KERNEL_WRITERS:
        command = [build.python, "-B", build.source / "tests" / program, folder]
        subprocess.run(command, check=True, env=os.environ | paths)


def write_pack(build: Build, pack: Path) -> None:
    for path in (*build.sources(), *build.products()):
        copy_into(pack, build, path)
    (pack / "run").write_text(RUN)
    (pack / "run").chmod(0o755)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--pack", type=Path, help="only write the pack, as this new folder or NAME.tar.xz")
    parser.add_argument("--quick", action="store_true", help="compile no kernels, and so skip their tests")
    parser.add_argument("options", nargs="*", help="CTest's, after --")
    arguments = parser.parse_args()
    if arguments.pack and arguments.pack.is_dir():
        parser.error(f"{arguments.pack} exists already. Remove it, or choose another name.")
    build = Build(arguments.build)
    with tempfile.TemporaryDirectory() as scratch:
        pack = Path(scratch) / "texprobe-gpu-tests"
        write_pack(build, pack)
        if not arguments.quick:
            write_kernels(build, pack / "kernels")
        if not arguments.pack:
            return subprocess.run([pack / "run", *arguments.options], check=False).returncode
        if arguments.pack.name.endswith(".tar.xz"):
            output_of("tar", "-C", scratch, "-cJf", arguments.pack.resolve(), pack.name)
        else:
            shutil.move(pack, arguments.pack)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"gpu_tests: {error}")
