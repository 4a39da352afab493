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


@pytest.fixture(scope="session")
def launcher(build):
    if "TEXPROBE_SANITIZE:BOOL=ON" in (build / "CMakeCache.txt").read_text():
        pytest.skip("this library needs the sanitizers' own")
    return build / "texprobe-legacy"


@pytest.fixture(scope="session")
def automatic(root, includes):
    """The flags that bring the header along with CUDA's."""
    return ["-DTEXPROBE_LEGACY", f"-I{root}/src/legacy/include/texprobe/removed", *includes]
