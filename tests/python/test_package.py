"""Installs the Python package as a user does. pip fetches the build tools and NumPy."""

import os
import shutil
import sys
import sysconfig
import zipfile

import pytest

IMPORTS = """
import pathlib, sys, texprobe, texprobe.device
assert texprobe.__file__.startswith(sys.prefix), texprobe.__file__
assert pathlib.Path(texprobe.get_include(), "texprobe/device.h").is_file()
print(*(name for name in dir(texprobe.device) if callable(getattr(texprobe.device, name))))
"""
# libtexprobe refuses this with or without a GPU.
TEXTURE = "import numpy, texprobe; texprobe.Texture(numpy.ones((4, 4), 'float32'), address='wrap')"
CLEAN = {"PYTHONPATH": "", "TEXPROBE_LIBRARY": "", "LD_LIBRARY_PATH": "", "PIP_DISABLE_PIP_VERSION_CHECK": 1}


@pytest.fixture(scope="module")
def repository(root, run, tmp_path_factory):
    """A git repository of the working tree, with whatever has not been committed yet."""
    copy = tmp_path_factory.mktemp("source") / "texprobe"
    skipped = shutil.ignore_patterns("build*", ".*", "__pycache__", "tests")
    shutil.copytree(root, copy, ignore=skipped)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        run("git", *command, cwd=copy)
    return copy


@pytest.fixture
def install(run, tmp_path):
    """Installs into a fresh environment, and returns a function that runs code there."""
    python = tmp_path / "fresh env/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", python.parent.parent)

    def into_environment(*what, **variables):
        run(
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "--no-compile",
            *what,
            env={**CLEAN, **variables},
        )
        return lambda code, status=0, **more: run(
            python, "-c", code, env={**CLEAN, **more}, cwd=tmp_path, status=status
        )

    return into_environment


def check_imports(python, catalog):
    assert set(python(IMPORTS).stdout.split()) == {wrapper["name"][3:] for wrapper in catalog["wrappers"]}


def test_a_wheel_has_everything(repository, install, run, catalog, tmp_path):
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "-w",
        tmp_path,
        repository,
        env={**CLEAN, "CUDAARCHS": "75-virtual"},
    )
    (wheel,) = tmp_path.glob("texprobe-*.whl")
    assert wheel.name.endswith(f"-cp39-abi3-{sysconfig.get_platform().replace('-', '_')}.whl")
    headers = [f"include/texprobe/{name}.h" for name in ("runtime", "legacy", "legacy_overloads")]
    assert {f"texprobe/{name}" for name in ("py.typed", *headers)} <= set(zipfile.ZipFile(wheel).namelist())
    python = install(wheel)
    check_imports(python, catalog)
    assert "ValueError: tp_texture_create: address[0]" in python(TEXTURE, status=1).stderr


def test_a_git_url_with_an_old_nvcc_and_then_a_users_probes(
    repository, install, texprobe, catalog, build, tmp_path
):
    nvcc = tmp_path / "old/bin/nvcc"
    nvcc.parent.mkdir(parents=True)
    nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.5, V11.5.119'\n")
    nvcc.chmod(0o755)
    python = install(
        f"git+file://{repository}", CUDA_HOME=tmp_path / "old", PATH=f"{nvcc.parent}:{os.environ['PATH']}"
    )
    check_imports(python, catalog)
    assert "Install texprobe again with nvcc on PATH" in python(TEXTURE, status=1).stderr
    assert (
        "ValueError: tp_texture_create"
        in python(TEXTURE, status=1, TEXPROBE_LIBRARY=build / "libtexprobe.so").stderr
    )

    texprobe(
        "generate", "--out", tmp_path / "mine", "--probe", repository / "docs/examples/my_instructions.cu"
    )
    python = install(tmp_path / "mine/bindings/python")
    assert "byte_permute" in python("from texprobe_device import byte_permute; print(byte_permute)").stdout


def test_the_device_functions_need_no_compiler(repository, install, catalog):
    python = install(repository, CC="false")
    check_imports(python, catalog)
    assert "Install a C compiler and Python's headers" in python(TEXTURE, status=1).stderr
