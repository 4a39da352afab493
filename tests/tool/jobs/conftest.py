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
