"""texprobe_generate() runs when something that it reads has changed, and only then."""

import os
import shutil

import pytest

PROBE = """#include "parts/opcode.cuh"
__device__ int mine(cudaTextureObject_t texture) {
    int texels;
    asm(OPCODE " %0, [%1];" : "=r"(texels) : "l"(texture));
    return texels;
}
"""
KERNEL = """#include <texprobe/device/mine.h>
__global__ void kernel(tp_handle texture, int *texels) { *texels = tp_mine(texture); }
"""
STEP = "Generating the texture wrappers"


def test_regenerates_on_each_change_and_not_otherwise(
    run, configure, consumers, prefix, toolkit_copy, tmp_path
):
    source, build, link = tmp_path / "my project", tmp_path / "my build", tmp_path / "links/cuda"
    shutil.copytree(consumers / "generate", source)
    shutil.copytree(toolkit_copy.path, tmp_path / "older", symlinks=True)
    link.parent.mkdir()
    link.symlink_to(toolkit_copy.path)
    (source / "parts").mkdir()
    opcode, lists = source / "parts/opcode.cuh", source / "CMakeLists.txt"
    opcode.write_text('#define OPCODE "txq.width.b32"\n')
    (source / "mine.cu").write_text(PROBE)
    (source / "kernel.cu").write_text(KERNEL)

    def make(*options, status=0):
        done = run("ninja", "-C", build, *options, env={"XDG_CACHE_HOME": tmp_path / "cache"}, status=status)
        return done.stdout

    def ptx():
        return next(build.rglob("kernel.ptx")).read_text()

    configure(source, build, f"-DCMAKE_PREFIX_PATH={prefix}")
    lists.write_text(lists.read_text().replace("mine.cu)", f'mine.cu CUDA_PATH "{link}")'))
    assert STEP in make()
    assert "txq.width.b32" in ptx()
    assert "no work to do" in make()
    configure(source, build)
    (source / "unrelated.h").touch()
    assert "no work to do" in make()

    opcode.write_text('#define OPCODE "txq.height.b32"\n')
    assert STEP in make()
    assert "txq.height.b32" in ptx()
    assert "no work to do" in make()

    # As a package manager does it: the new header has an old date.
    toolkit_copy.edit("texture_indirect_functions.h", " tex1DLod(", " tex1DLevel(")
    os.utime(toolkit_copy.path / "include/texture_indirect_functions.h", (1e9, 1e9))
    assert STEP in make("wrappers_generate")
    assert "tp_tex1DLevel_float" in (build / "wrappers/catalog.json").read_text()
    assert "no work to do" in make("wrappers_generate")

    link.unlink()
    link.symlink_to(tmp_path / "older")
    make("build.ninja")
    assert STEP in make("-n", "wrappers_generate")

    (source / "mine.cu").write_text("not C++")
    assert "mine.cu:1:" in make(status=1)
    assert STEP in make("-n", "wrappers_generate")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_deleted_files(run, root, tmp_path, generator):
    """With a stand-in for the program, since only the build tool's choice matters."""
    if not shutil.which("make"):
        pytest.skip("no make")
    (tmp_path / "program").write_text(
        '#!/bin/sh\nmkdir -p "$3/include/texprobe/device"\ncd "$3"\n'
        "touch catalog.json include/texprobe/device.h include/texprobe/device/mine.h\n"
        'echo "texprobe: wrote 1 wrappers from CUDA 13.0 in /absent." >&2\n'
    )
    (tmp_path / "program").chmod(0o755)
    (tmp_path / "mine.cu").write_text('#include "old.cuh"\n')
    (tmp_path / "old.cuh").touch()
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.24)
        project(consumer NONE)
        include("{root}/cmake/TexprobeGenerate.cmake")
        set_property(GLOBAL PROPERTY TEXPROBE_PROBES_DIR "{root}/probes")
        add_executable(texprobe::texprobe IMPORTED)
        set_property(TARGET texprobe::texprobe PROPERTY IMPORTED_LOCATION "{tmp_path}/program")
        texprobe_generate(wrappers PROBES mine.cu)""")
    build = tmp_path / "build"
    run("cmake", "-G", generator, "-S", tmp_path, "-B", build)

    def runs_once():
        return [STEP in run("cmake", "--build", build).stdout for _ in range(2)] == [True, False]

    assert runs_once()
    (tmp_path / "mine.cu").write_text("")
    (tmp_path / "old.cuh").unlink()
    assert runs_once()
    (build / "wrappers/include/texprobe/device/mine.h").unlink()
    assert runs_once()
    shutil.rmtree(build / "wrappers")
    assert runs_once()
