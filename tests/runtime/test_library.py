"""libtexprobe as a user's compiler and linker see it."""

import re
import struct

import pytest

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]


@pytest.fixture(scope="module")
def include(root):
    return root / "src/runtime/include"


@pytest.fixture(scope="module")
def exported(include):
    header = re.sub(
        r"/\*.*?\*/", "", "".join(path.read_text() for path in include.glob("texprobe/*.h")), flags=re.S
    )
    return set(re.findall(r"^TP_API [^(]*?(\w+)\(", header, re.M))


@pytest.fixture(scope="module")
def sanitizers(build):
    on = "TEXPROBE_SANITIZE:BOOL=ON" in (build / "CMakeCache.txt").read_text()
    return ["-fsanitize=address,undefined"] if on else []


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def test_the_shared_library_exports_the_header_and_nothing_else(run, build, exported):
    symbols = run("nm", "-D", "--defined-only", "-j", build / "libtexprobe.so").stdout.split()
    assert set(symbols) == exported | {"tp_cpu_execute"}  # which host.h calls
    assert all(name.startswith("tp_") for name in symbols)


def test_the_static_library_keeps_to_its_prefix(run, build):
    lines = run("nm", "-g", "--defined-only", build / "libtexprobe.a").stdout.splitlines()
    strong = [line.split()[2] for line in lines if re.match(r"\w+ [TDBR] ", line)]
    assert "tp_sample_sized" in strong
    # nvcc gives what is in an anonymous namespace a global name that no other file can have.
    assert [name for name in strong if not re.match(r"tp_|__odr_asan|.*_GLOBAL__N_", name)] == []


def test_the_shared_library_has_a_soname_and_needs_no_other_runtime(run, build):
    dynamic = run("readelf", "-d", build / "libtexprobe.so").stdout
    assert "[libtexprobe.so.0]" in dynamic
    assert not re.search(r"NEEDED.*(cuda|stdc\+\+)", dynamic)


def code_in(library):
    """The architectures of each fat binary in a library, as a pair of sets: machine code and PTX."""
    for start in re.finditer(rb"\x50\xed\x55\xba\x01\x00\x10\x00", library):
        at, found = start.end() + 8, {1: set(), 2: set()}
        end = at + struct.unpack_from("<Q", library, start.end())[0]
        while at < end:
            kind, header_bytes, code_bytes, architecture = struct.unpack_from("<H2xIQ12xI", library, at)
            found[kind].add(architecture)
            at += header_bytes + code_bytes
        yield found[2], found[1]


def test_every_kernel_has_machine_code_for_every_major_architecture_and_ptx(run, build, cuda_home):
    if "CMAKE_CUDA_ARCHITECTURES:" in (build / "CMakeCache.txt").read_text():
        pytest.skip("this build names its own architectures")
    known = re.findall(r"\d+", run(cuda_home / "bin/nvcc", "--list-gpu-code").stdout)
    binaries = list(code_in((build / "libtexprobe.a").read_bytes()))
    assert len(binaries) >= 3
    for machine_code, ptx in binaries:
        assert ptx
        for gpu in map(int, known):
            assert any(code // 10 == gpu // 10 and code <= gpu for code in machine_code), gpu


@pytest.mark.parametrize("static", [False, True])
def test_gcc_alone_builds_the_manuals_program(
    run, root, build, include, cuda_home, sanitizers, tmp_path, static
):
    source, program = tmp_path / "first.c", tmp_path / "first"
    source.write_text(blocks(root / "docs/runtime.md", "c")[0])
    libraries = [f"-L{build}", "-ltexprobe", f"-Wl,-rpath,{build}"]
    if static:
        cudart = next(cuda_home.glob("lib*/libcudart_static.a"))
        libraries = [build / "libtexprobe.a", cudart, "-ldl", "-lpthread", "-lrt"]
    run("gcc", "-std=c99", *STRICT, *sanitizers, f"-I{include}", source, "-o", program, *libraries)
    assert "tp_texture_create: no GPU can be used" in run(program, env=NO_GPU, status=1).stderr


def test_a_message_survives_a_second_copy_of_the_library(
    run, root, build, include, cuda_home, sanitizers, tmp_path
):
    """A shared library with texture references has its own tp_last_error, which the program may get."""
    source, program, other = tmp_path / "first.c", tmp_path / "first", tmp_path / "libother.so"
    source.write_text(blocks(root / "docs/runtime.md", "c")[0])
    cudart = next(cuda_home.glob("lib*/libcudart_static.a"))
    run("gcc", "-shared", "-Wl,-u,tp_set_last_error", build / "libtexprobe.a", cudart, "-o", other)
    libraries = [other, f"-L{build}", "-ltexprobe", f"-Wl,-rpath,{build}"]
    run("gcc", *sanitizers, f"-I{include}", source, "-o", program, *libraries)
    assert "tp_texture_create: no GPU can be used" in run(program, env=NO_GPU, status=1).stderr


@pytest.mark.parametrize("page", ["runtime.md", "textures.md"])
@pytest.mark.parametrize(("language", "compiler", "standard"), [("c", "gcc", "c99"), ("cpp", "g++", "c++11")])
def test_the_manuals_code_compiles(run, root, include, page, language, compiler, standard):
    header = "runtime.h" if language == "c" else "runtime.hpp"
    source = f"#include <texprobe/{header}>\n" + "\n".join(blocks(root / "docs" / page, language))
    flags = [f"-std={standard}", *STRICT, f"-I{include}", "-fsyntax-only"]
    run(compiler, *flags, "-x", language.replace("pp", "++"), "-", input=source)


def test_the_reference_names_every_function_field_and_status(root, include, exported):
    header = re.sub(r"/\*.*?\*/", "", (include / "texprobe/runtime.h").read_text(), flags=re.S)
    bodies = "".join(re.findall(r"typedef struct \w+ \{(.*?)\}", header, re.S))
    names = set(re.findall(r"(\w+)(?:\[\d\])*[,;]", bodies)) | set(
        re.findall(r"TP_(?:ERROR|SHAPE)_\w+", header)
    )
    names |= {name.removesuffix("_sized") for name in exported}
    manual = "".join((root / "docs" / page).read_text() for page in ("runtime.md", "sampling-c.md"))
    assert len(names) > 60
    assert names - set(re.findall(r"\w+", manual)) == set()
