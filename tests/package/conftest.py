import re
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def consumers():
    return Path(__file__).parent / "consumers"


@pytest.fixture(scope="session")
def manual(root):
    """The code blocks of the page, by language."""
    text = (root / "docs/install.md").read_text()
    return lambda language: re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="session")
def configure(run, cuda_home):
    def call(source, build, *options, **keywords):
        environment = {
            "CUDACXX": cuda_home / "bin/nvcc",
            "CUDAToolkit_ROOT": cuda_home,
            "CUDAARCHS": "75-virtual",
        }
        return run("cmake", "-G", "Ninja", "-S", source, "-B", build, *options, env=environment, **keywords)

    return call


@pytest.fixture(scope="session")
def cached(build):
    """A variable of the build's CMake cache."""
    text = (build / "CMakeCache.txt").read_text()
    return lambda name: re.search(rf"^{name}:\w+=(.*)", text, re.MULTILINE)[1]


@pytest.fixture(scope="session")
def prefix(run, build, tmp_path_factory):
    """The CPack archive, unpacked where it was not made and with a space in the path."""
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder / "made")
    (archive,) = (folder / "made").glob("texprobe-*-linux-*.tar.gz")
    (folder / "un packed").mkdir()
    run("tar", "-xf", archive, "-C", folder / "un packed")
    run("rm", "-r", folder / "made")
    (top,) = (folder / "un packed").iterdir()
    return top
