"""Wraps random probes, and runs each wrapper beside its source on a GPU, in C, LLVM and PTX.

    python tests/bindings/random_kernels.py write FOLDER --count 5000     # needs texprobe and LLVM
    python tests/bindings/random_kernels.py run FOLDER                    # needs nvcc, CuPy and a GPU

The first is a check too: `generate` holds every wrapper against its source. The second owes nothing to that.
"""

import argparse
import collections
import json
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import callers
import numpy as np
import random_probes
import toolchains
from toolchains import BUILD, run_program

FILE_SIZE = 500
ROUNDS_OF_ARGUMENTS = 8


def generate(folder, functions):
    """Wraps what can be wrapped, in folder/out. Returns the reason for each of the other functions."""
    (folder / "random.cu").write_text(random_probes.probe_file(functions))
    argv = ["generate", "--keep-going", "--out", "out", "--only", "c,llvm,ptx", "--probe", "random.cu"]
    done = run_program(
        BUILD / "texprobe", *argv, cwd=folder, env={"XDG_CACHE_HOME": toolchains.KEPT / "cache"}
    )
    refused = dict(re.findall(r"warning: no wrapper for (\w+): (.*)", done.stderr))
    assert done.stderr.count("warning") == len(refused), done.stderr[-3000:]
    return refused


def kernels_of(wrappers):
    return [
        callers.looping_kernel(wrapper, shares_pointers=number % 2) for number, wrapper in enumerate(wrappers)
    ]


def write_kernels(folder, archs):
    """Leaves in the folder only what `compare` needs."""
    out = folder / "out"
    catalog = json.loads((out / "catalog.json").read_text())
    wrappers = [wrapper for wrapper in catalog["wrappers"] if wrapper["origin"] == "user"]
    (folder / "wrappers.json").write_text(json.dumps({"archs": archs, "wrappers": wrappers}))
    kernels = kernels_of(wrappers)
    linked = toolchains.link("".join(map(callers.llvm_source, kernels)), out / "bindings/llvm/random.ll")
    for arch in archs:
        optimised = run_program(
            toolchains.llvm_tool("opt"),
            "-S",
            "-O2",
            "-mtriple=nvptx64-nvidia-cuda",
            f"-mcpu={arch}",
            input=linked,
        ).stdout
        (folder / f"llvm.{arch}.ptx").write_text(toolchains.llc(optimised, arch))
        newer = out / "bindings/ptx/random.sm_80.ptx"
        module = newer if arch != "sm_75" and newer.exists() else out / "bindings/ptx/random.ptx"
        (folder / f"ptx.{arch}.ptx").write_text(
            module.read_text() + "".join(map(callers.ptx_source, kernels))
        )
    headers = out / "include/texprobe/device"
    shutil.copy(headers / "base.h", folder)
    (folder / "wrappers.h").write_text('#include "base.h"\n' + (headers / "wrappers/random.h").read_text())
    shutil.rmtree(out)


def write(folder, seed, count, risky, has_guards):
    folder.mkdir(parents=True, exist_ok=True)
    refused = generate(folder, random_probes.probes(seed, count, risky, has_guards))
    write_kernels(folder, ["sm_75", "sm_90"] if has_guards else ["sm_75"])
    (folder / "refused.json").write_text(json.dumps(refused))
    return refused


def modules_of(folder, kernels, arch, scratch):
    """The path of each side's PTX, the source's first."""
    paths = {}
    for side, included in {"source": "random.cu", "c": "wrappers.h"}.items():
        text = "".join(callers.cuda_kernel(kernel, side == "c") for kernel in kernels)
        source, paths[side] = Path(scratch, f"{side}.cu"), Path(scratch, f"{side}.ptx")
        source.write_text(callers.cuda_prelude(folder.resolve() / included) + text)
        flags = ["-w", "-ptx", f"-arch={arch}", "-Xptxas=--version"]
        run_program(toolchains.cuda_tool("nvcc"), *flags, source, "-o", paths[side])
    return paths | {side: folder / f"{side}.{arch}.ptx" for side in ("llvm", "ptx")}


def assembled(paths, gpu, *flags):
    """ptxas compiles for the GPU at hand, and a module for sm_75 keeps the bodies for sm_75."""
    cubins = {side: paths["source"].with_name(f"{side}{len(flags)}.cubin") for side in paths}
    for side, path in paths.items():
        run_program(toolchains.cuda_tool("ptxas"), f"-arch=sm_{gpu}", *flags, path, "-o", cubins[side])
    return cubins


def disagreements(cupy, paths, kernels):
    """The name of each kernel and the side on which it leaves other bytes than the source."""
    slots = [
        callers.random_slots(kernel, np.random.default_rng([turn, *kernel.name.encode()]))
        for kernel in kernels
        for turn in range(ROUNDS_OF_ARGUMENTS)
    ]
    ends = np.cumsum([kernel.size * ROUNDS_OF_ARGUMENTS for kernel in kernels])
    before, after = np.concatenate(slots), {}
    for side, path in paths.items():
        module, memory = cupy.RawModule(path=str(path)), cupy.array(before)
        for kernel, end in zip(kernels, ends):
            function = module.get_function(kernel.name)
            for i in range(ROUNDS_OF_ARGUMENTS):
                function((1,), (1,), (np.int64(memory.data.ptr + end - (i + 1) * kernel.size),))
        after[side] = np.split(memory.get(), ends[:-1])
    assert (np.concatenate(after["source"]) != before).any()
    return {
        (kernel.name, side)
        for side, results in after.items()
        for kernel, wanted, got in zip(kernels, after["source"], results)
        if (wanted != got).any()
    }


def compare(folder, arch):
    """Returns how many wrappers ran, those that disagree with their source, and those that do so only when
    ptxas optimises."""
    import cupy

    gpu = cupy.cuda.Device().compute_capability
    kernels = kernels_of(json.loads((folder / "wrappers.json").read_text())["wrappers"])
    with tempfile.TemporaryDirectory() as scratch:
        paths = modules_of(folder, kernels, arch, scratch)
        found = disagreements(cupy, assembled(paths, gpu), kernels)
        suspects = [kernel for kernel in kernels if any(name == kernel.name for name, _ in found)]
        entries = "--entry=" + ",".join(kernel.name for kernel in suspects)
        wrong = found and disagreements(cupy, assembled(paths, gpu, "-O0", entries), suspects)
    return len(kernels), sorted(wrong), sorted(found - wrong)


def write_all(folder, seed, count):
    """Of ten files, one has probes that may do what a wrapper cannot, and one has guards."""
    reasons = collections.Counter()
    for number, first in enumerate(range(0, count, FILE_SIZE)):
        size = min(FILE_SIZE, count - first)
        refused = write(folder / str(number), seed + first, size, number % 10 == 1, number % 10 == 2)
        reasons.update(reason[:60] for reason in refused.values())
        print(f"{first + size} probes, {reasons.total()} refused", flush=True)
    for reason, times in reasons.most_common():
        print(f"{times:5} {reason}")


def run_all(folder):
    files = sorted(folder.glob("*/wrappers.json"))
    tasks = [(file.parent, arch) for file in files for arch in json.loads(file.read_text())["archs"]]
    # Threads, because the compilers are most of the work and many processes on one GPU crawl.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = {pool.submit(compare, *task): task for task in tasks}
        for result in as_completed(results):
            (file, arch), (count, wrong, folded) = results[result], result.result()
            print(
                f"{file}, {arch}: of {count}, wrong: {wrong}; only if ptxas optimises: {folded}", flush=True
            )
    return any(result.result()[1] for result in results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["write", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=5000)
    given = parser.parse_args()
    sys.exit(
        run_all(given.folder) if given.action == "run" else write_all(given.folder, given.seed, given.count)
    )
