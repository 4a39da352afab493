"""Fixtures for the tests of `inspect` and `list`."""

import json
import re
import shutil

import pytest


@pytest.fixture(scope="session")
def inspect(texprobe):
    """The answer of `texprobe inspect --json`."""
    return lambda *argv, **options: json.loads(texprobe("inspect", "--json", *argv, **options).stdout)


@pytest.fixture(scope="session")
def llvm(build, run):
    """Runs a program of the LLVM that texprobe was built with, and returns what it prints."""
    config = re.search(r"TEXPROBE_LLVM_CONFIG:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
    folder = run(config, "--bindir").stdout.strip()

    def call(name, *argv, **options):
        return run(shutil.which(name, path=folder), *argv, **options).stdout

    call.folder = folder
    return call


@pytest.fixture(scope="session")
def uses():
    """The count and the lines of each thing that a function uses, by the start of its name."""

    def find(report, start):
        (function,) = (entry for entry in report["functions"] if entry["name"].startswith(start))
        return {use["name"]: (use["count"], use["lines"]) for use in function["uses"]}

    return find


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def write(contents, name="module.ll"):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return tmp_path / name

    return write


@pytest.fixture
def float_toolkit(toolkit_copy):
    """A toolkit whose texture and surface calls take only float, so that a survey of them is short."""
    for header in ("texture_indirect_functions.h", "surface_indirect_functions.h"):
        text = (toolkit_copy.path / "include" / header).read_text()
        toolkit_copy.edit(header, text, re.sub(r"template<> struct \w+_trait<(?!float>).*", "", text))
    return toolkit_copy


@pytest.fixture
def small_toolkit(toolkit_copy):
    """A toolkit in which discovery finds only the functions that `declare(text)` adds, so that a run over
    all of them is short. Discovery alone reads the headers for an architecture above 9000."""
    for header in toolkit_copy.path.glob("include/*"):
        if re.fullmatch(r"cuda_(fp\d+|bf16|\w+_primitives)\.h|mma\.h|cuComplex\.h", header.name):
            header.unlink()
    original = (toolkit_copy.path / "include/cuda_runtime.h").read_text()

    def declare(text):
        (toolkit_copy.path / "include/cuda_runtime.h").unlink()
        (toolkit_copy.path / "include/cuda_runtime.h").write_text(
            "#define __NV_DISABLE_DEVICE_FP128_FUNCTIONS__\n"
            f"#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 9000\n{original}\n#endif\n"
            f"#ifndef ADDED\n#define ADDED\n{text}\n#endif\n"
        )
        return toolkit_copy.path

    return declare
