"""Fixtures for building with legacy.h by hand."""

import pytest


@pytest.fixture(scope="session")
def includes(root):
    folders = ["src/legacy/include", "src/runtime/include", "generated/include"]
    return [f"-I{root / folder}" for folder in folders]


@pytest.fixture(scope="session")
def strict(includes):
    """nvcc's flags for the header, with every warning an error."""
    warnings = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]
    return [*includes, "-include", "texprobe/legacy.h", "-arch=sm_75", *warnings]
