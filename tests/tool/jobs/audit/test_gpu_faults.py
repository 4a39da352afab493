"""On a GPU: each reproducer of a harmful finding of `audit` leaves what docs/compiler-faults.md says.

A failure may mean that a compiler has been mended. As a program, this writes the PTX to a folder, for a
machine with a GPU and no clang. scripts/gpu_tests.py packs that folder, as TEXPROBE_KERNELS.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[4]
CLANG = shutil.which("clang++-22")
HAS_COMPILERS = CLANG and shutil.which("nvcc")
COMMANDS = {
    "nvcc": ["nvcc", "-arch=sm_90", "-ptx"],
    "clang": [
        *(CLANG, "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-O2", "-S", "-w"),
        f"-idirafter{ROOT}/probes/shims/missing",
    ],
}
# The type of `out`, what it holds at first, and what each compiler's code leaves there.
FAULTS = {
    "unsigned_atomic": ("uint32", [5], {"nvcc": [5], "clang": [0x80000000]}),
    "long_exponent": ("float64", [0], {"nvcc": [0], "clang": [float("-inf")]}),
    "merged_atomic": ("float32", [0, 0], {"nvcc": [2, 2], "clang": [0, 0]}),
    "merged_load": ("int32", [5, 0, 0], {"nvcc": [6, 5, 6], "clang": [6, 5, 5]}),
    "short_clock": ("int32", [7], {"nvcc": [1], "clang": [0]}),
}


def compile_to(folder, name, compiler):
    source = ROOT / f"docs/examples/faults/{name}.cu"
    subprocess.run([*COMMANDS[compiler], source, "-o", folder / f"{name}.{compiler}.ptx"], check=True)


@pytest.mark.parametrize("compiler", COMMANDS)
@pytest.mark.parametrize("name", FAULTS)
def test_what_the_gpu_leaves(name, compiler, tmp_path):
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available() or int(cupy.cuda.Device().compute_capability) < 90:
        pytest.skip("there is no GPU of sm_90 or later")
    folder = Path(os.environ.get("TEXPROBE_KERNELS", tmp_path))
    if not (folder / f"{name}.{compiler}.ptx").exists():
        if not HAS_COMPILERS:
            pytest.skip("there is no clang++-22 or no nvcc, and the PTX was not packed")
        compile_to(folder, name, compiler)
    dtype, start, left = FAULTS[name]
    out = cupy.array(start, dtype)
    cupy.RawModule(path=str(folder / f"{name}.{compiler}.ptx")).get_function("reproduce")((1,), (1,), (out,))
    assert out.tolist() == left[compiler]


if __name__ == "__main__":
    if not HAS_COMPILERS:
        print("left out audit's reproducers: there is no clang++-22 or no nvcc", file=sys.stderr)
        sys.exit()
    for fault in FAULTS:
        for command in COMMANDS:
            compile_to(Path(sys.argv[1]), fault, command)
