"""Fixtures that the command-line tests share."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TEXPROBE_BUILD", ROOT / "build"))


def run_program(*argv, status=0, env=None, **options):
    """Runs a program and checks its exit status, unless `status` is None. `env` adds to the environment."""
    done = subprocess.run(
        [str(word) for word in argv],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        **options,
    )
    if Path(argv[0]).name in ("ptxas", "nvcc") and re.search(r"current version is '8\.[0-3]'", done.stderr):
        pytest.skip("this PTX is newer than the toolkit, which is older than CUDA 12.4")
    assert status is None or done.returncode == status, f"{argv}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done


def pytest_sessionfinish(session, exitstatus):
    """A file whose tests were all skipped is skipped to ctest too, and not passed."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    all_is_well = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if all_is_well and outcomes.get("skipped") and not outcomes.get("passed"):
        session.exitstatus = 77


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def run():
    return run_program


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def texprobe(tmp_path_factory):
    """Runs the built program, with a cache of its own."""
    cache = tmp_path_factory.mktemp("cache")

    def call(*argv, env=None, **options):
        return run_program(BUILD / "texprobe", *argv, env={"XDG_CACHE_HOME": cache, **(env or {})}, **options)

    return call


@pytest.fixture(scope="session")
def catalog():
    return json.loads((ROOT / "generated/catalog.json").read_text())


@pytest.fixture(scope="session")
def cuda_home(tmp_path_factory):
    """The toolkit that CUDA_HOME names, or else the one whose nvcc is on PATH. One from conda is linked into
    NVIDIA's layout, which the tests give to gcc and clang."""
    home = Path(os.environ.get("CUDA_HOME") or Path(shutil.which("nvcc")).resolve().parent.parent)
    if (home / "include/cuda.h").exists():
        return home
    target = next(home.glob("targets/*/include/cuda.h"), home / "include/cuda.h").parents[1]
    links = tmp_path_factory.mktemp("toolkit")
    for name, owner in {"bin": home, "nvvm": home, "include": target, "lib": target}.items():
        (links / name).symlink_to(owner / name)
    return links


@pytest.fixture(scope="session")
def too_new(catalog, cuda_home):
    """The ids of the instructions that the toolkit's ptxas lacks."""
    ptx = run_program(cuda_home / "bin/nvcc", "-ptx", "-x", "cu", os.devnull, "-o", "-").stdout
    version = float(re.search(r"^\.version (\S+)", ptx, re.M)[1])
    return {each["id"] for each in catalog["instructions"] if float(each["ptx_version"]) > version}


@pytest.fixture(scope="session")
def early_clobbers(cuda_home):
    """Skips a test whose wrappers need them, if nvcc has none, as that of CUDA 12.0."""
    source = '__global__ void k(int *x) { asm("mov.b32 %0, 1;" : "=&r"(*x)); }'
    argv = [cuda_home / "bin/nvcc", "-ptx", "-x", "cu", "-", "-o", "-"]
    if "only one constraint letter" in run_program(*argv, input=source, status=None).stderr:
        pytest.skip("this nvcc takes no early clobber")


@pytest.fixture
def toolkit_copy(cuda_home, tmp_path):
    """Links to the real toolkit. `edit(header, old, new)` changes a header in the copy alone."""

    class Copy:
        path = tmp_path / "toolkit"

        def edit(self, header, old, new):
            file = self.path / "include" / header
            text = file.read_text()
            assert old in text
            file.unlink()
            file.write_text(text.replace(old, new))

    (Copy.path / "include").mkdir(parents=True)
    for entry in (cuda_home / "include").iterdir():
        (Copy.path / "include" / entry.name).symlink_to(entry)
    for name in ("bin", "nvvm", "lib", "lib64"):
        if (cuda_home / name).exists():
            (Copy.path / name).symlink_to(cuda_home / name)
    return Copy()
