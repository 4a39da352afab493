"""The precompiled header is used, and is never stale."""

import os
import time

import pytest

KERNEL = "__global__ void k(cudaTextureObject_t t, float *out) {{ *out = {}; }}\n"


@pytest.fixture
def work(inspect, llvm, tmp_path):
    """A folder, a cache of its own, and a clang that notes each header that it precompiles."""

    class Work:
        path, cache, clang, log = (
            tmp_path,
            tmp_path / "cache",
            tmp_path / "tools/clang",
            tmp_path / "tools/log",
        )

        def set_clang(self, flags=""):
            self.clang.write_text(
                f'#!/bin/sh\necho "$@" >> "{self.log}"\nexec "{llvm.folder}/clang" {flags} "$@"\n'
            )
            self.clang.chmod(0o755)

        def inspect(self, expression, *flags):
            """The opcodes of a kernel that stores the expression, and whether a header had to be made."""
            (tmp_path / "k.cu").write_text(KERNEL.format(expression))
            self.log.write_text("")
            time.sleep(
                0.02
            )  # a file that changed in the same tick as the run began keeps it from being cached
            env = {"XDG_CACHE_HOME": self.cache}
            report = inspect("k.cu", "--clang", self.clang, *flags, env=env, cwd=tmp_path)
            self.commands = self.log.read_text()
            return [use["name"] for use in report["functions"][0]["uses"]], "-emit-pch" in self.commands

    Work.clang.parent.mkdir()
    Work().set_clang()
    return Work()


def test_an_edit_reuses_the_header_and_damage_does_not(work):
    assert work.inspect("tex1D<float>(t, 0)") == (["tex.1d.v4.f32.f32"], True)
    assert work.inspect("tex1D<int>(t, 0)") == (["tex.1d.v4.s32.f32"], False)
    assert work.commands.count("\n") == 1
    assert "-include-pch" in work.commands
    (header,) = work.cache.glob("texprobe/*.file")
    os.truncate(header, 1000)
    assert work.inspect("tex1D<int>(t, 0)") == (["tex.1d.v4.s32.f32"], True)


def test_a_change_of_toolkit_or_clang(work, toolkit_copy):
    flags = ["--cuda-path", toolkit_copy.path]
    toolkit_copy.edit(
        "vector_types.h", "#define __VECTOR_TYPES_H__", "#define __VECTOR_TYPES_H__\n#define TEXEL float"
    )
    assert work.inspect("tex1D<TEXEL>(t, 0)", *flags) == (["tex.1d.v4.f32.f32"], True)
    header = toolkit_copy.path / "include/vector_types.h"
    before = header.stat()
    header.write_text(header.read_text().replace("#define TEXEL float", "#define TEXEL short"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert work.inspect("tex1D<TEXEL>(t, 0)", *flags) == (["tex.1d.v4.s32.f32"], True)
    work.set_clang("-DOTHER=uint")
    assert work.inspect("tex1D<OTHER>(t, 0)", *flags) == (["tex.1d.v4.u32.f32"], True)


def test_a_change_of_flags_or_of_a_header(work):
    (work.path / "early").mkdir()
    (work.path / "late").mkdir()
    (work.path / "late/element.h").write_text("typedef FIRST T;\n")
    flags = ["--", "-I.", "-Iearly", "-Ilate", "-include", "element.h"]
    assert work.inspect("tex1D<T>(t, 0)", *flags, "-DFIRST=int") == (["tex.1d.v4.s32.f32"], True)
    flags.append("-DFIRST=float")
    assert work.inspect("tex1D<T>(t, 0)", *flags) == (["tex.1d.v4.f32.f32"], True)
    (work.path / "unrelated.h").write_text("")
    assert work.inspect("tex1D<T>(t, 1)", *flags) == (["tex.1d.v4.f32.f32"], False)
    (work.path / "early/element.h").write_text("typedef unsigned T;\n")
    assert work.inspect("tex1D<T>(t, 0)", *flags) == (["tex.1d.v4.u32.f32"], True)


def test_a_header_that_the_file_includes_is_read_each_time(inspect, uses, tmp_path):
    (tmp_path / "k.cu").write_text('#include "element.h"\n' + KERNEL.format("tex1D<T>(t, 0)"))
    for element, opcode in (("float", "tex.1d.v4.f32.f32"), ("short", "tex.1d.v4.s32.f32")):
        (tmp_path / "element.h").write_text(f"typedef {element} T;\n")
        assert list(uses(inspect(tmp_path / "k.cu"), "k(")) == [opcode]


def test_without_a_cache(work):
    assert work.inspect("tex1D<float>(t, 0)", "--no-cache") == (["tex.1d.v4.f32.f32"], False)
    assert not work.cache.exists()
    work.cache.write_text("a file, where the cache's folder should be")
    assert work.inspect("tex1D<float>(t, 0)")[0] == ["tex.1d.v4.f32.f32"]
