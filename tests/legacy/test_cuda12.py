"""The library and the test programs, built with the toolkit that TEXPROBE_CUDA12 names."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TOOLKIT = os.environ.get("TEXPROBE_CUDA12")
pytestmark = pytest.mark.skipif(not TOOLKIT, reason="TEXPROBE_CUDA12 is not set")

PROGRAMS = {
    "idioms": ["harness.o", "declarations.o", "fetches.o", "binds.o"],
    "units": ["harness.o", "units.o", "other_unit.o"],
    "units_rdc": ["harness.o", "units.rdc.o", "other_unit.rdc.o"],
    "restored": ["harness.o", "restored.o", "restored_from_c.o"],
    "behaviour": ["behaviour.o"],
    "lookup": ["lookup.o"],
}


@pytest.fixture(scope="module")
def programs(run, root, includes, strict, automatic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cuda12")
    nvcc = Path(TOOLKIT) / "bin/nvcc"
    assert "release 12." in run(nvcc, "--version").stdout
    host = "-Xcompiler=-D_GNU_SOURCE,-fPIC,-fvisibility=hidden"
    sources = [*(root / "src/legacy").glob("*.c"), root / "src/runtime/last_error.c"]
    run(
        nvcc,
        "-lib",
        *includes,
        host,
        "-Xcompiler=-Wall,-Werror",
        *sources,
        "-o",
        folder / "libtexprobe_legacy.a",
    )

    def compile_object(name):
        (source,) = HERE.glob(f"{name.split('.')[0]}.c*")
        flags = ["-std=c++17", *strict, host] if source.suffix == ".cu" else []
        if name.startswith("restored"):
            flags += [*automatic, "-Wno-deprecated-declarations"]
        run(nvcc, "-dc" if ".rdc" in name else "-c", *flags, source, "-o", folder / name)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_object, {name for objects in PROGRAMS.values() for name in objects}))
    link = ["-arch=sm_75", "-L.", "-ltexprobe_legacy", f"-Xlinker=-rpath={folder}"]
    run(nvcc, "-shared", "other_unit.o", *link, "-o", "liblegacy_plugin.so", cwd=folder)
    for name, objects in PROGRAMS.items():
        assert run(nvcc, *objects, *link, "-o", name, cwd=folder).stderr == ""
    return folder


def test_programs_build_without_warnings_and_find_their_references(run, programs):
    run(programs / "lookup", env={"CUDA_VISIBLE_DEVICES": -1})


@pytest.mark.parametrize("name", ["idioms", "units", "units_rdc", "restored", "behaviour"])
def test_programs_pass_on_a_gpu(run, programs, name):
    done = run(programs / name, status=None)
    if done.returncode == 77:
        pytest.skip("no GPU")
    assert done.returncode == 0, done.stdout
    assert name != "behaviour" or done.stdout == (HERE / "cuda11.txt").read_text()
