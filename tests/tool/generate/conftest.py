import shutil
import struct

import pytest


@pytest.fixture(scope="session")
def texprobe(run, build):
    """With the cache that other tests of `generate` use too, so that only the first waits for clang."""

    def call(*argv, env=None, **options):
        cache = {"XDG_CACHE_HOME": build / "bindings/.kept/cache"}
        return run(build / "texprobe", *argv, env=cache | (env or {}), **options)

    return call


@pytest.fixture(scope="session")
def snapshot():
    """Every file under a folder, with its bytes."""
    return lambda folder: {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture
def out(root, tmp_path):
    """A copy of the checked-in output, in a folder with an awkward name."""
    return shutil.copytree(
        root / "generated", tmp_path / "my wrappers [é]", ignore=shutil.ignore_patterns("__pycache__")
    )


@pytest.fixture
def script(tmp_path):
    def write(name, body):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return write


@pytest.fixture(scope="session")
def machine_code():
    """The code of each kernel in a cubin, which is an ELF file with a section .text.NAME for each."""

    def read(path):
        data = path.read_bytes()
        (table,) = struct.unpack_from("<Q", data, 0x28)
        count, names = struct.unpack_from("<HH", data, 0x3C)
        sections = [struct.unpack_from("<I20xQQ", data, table + 64 * i) for i in range(count)]
        named = {
            data[sections[names][1] + name :].split(b"\0", 1)[0].decode(): rest for name, *rest in sections
        }
        return {
            name.removeprefix(".text."): data[start : start + size]
            for name, (start, size) in named.items()
            if name.startswith(".text.")
        }

    return read
