"""scripts/matrix, with stand-ins for micromamba, nvcc and texprobe that record how they are called."""

import os
import shutil

import pytest

NVCC = "printf '%s\\n' sm_75 sm_90 sm_121 sm_103"
PIP = """[ "$3" = install ] || exit 0
echo "$*" >>installs; mkdir -p "$9/nvidia/cu13/bin" "$9/nvidia/cu13/lib"; cp nvcc "$9/nvidia/cu13/bin"
touch "$9/nvidia/cu13/lib/libcudart.so.13\""""


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def tree(root, tmp_path):
    tree = tmp_path / "a checkout"
    shutil.copytree(root / "scripts", tree / "scripts")
    program(tree / "bin/python3", PIP)
    program(tree / "build/texprobe", 'echo "$*" >>calls; case "$*" in $DIFFERS) exit 1 ;; esac')
    program(tree / "nvcc", NVCC)
    program(
        tree / "bin/micromamba",
        'echo "$*" >>installs; mkdir -p "$5/bin"; cp nvcc "$5/bin"; exit ${INSTALL_STATUS:-0}',
    )
    return tree


@pytest.fixture
def matrix(run, tree):
    def call(*argv, status=0, **env):
        env = {"PATH": f"{tree}/bin:{os.environ['PATH']}", "TEXPROBE_BUILD": "build", **env}
        return run(tree / "scripts/matrix", *argv, status=status, env=env)

    return call


def rows(done):
    return [line.split() for line in done.stdout.split("verify\n")[-1].splitlines()]


def test_the_default_is_both_ends_of_each_toolkit(matrix, tree):
    program(tree / ".deps/cuda-13.0/bin/nvcc", NVCC)
    versions = ["12.0", "12.4", "12.9", "13.0", "13.2", "newest"]
    assert rows(matrix()) == [[v, arch, "passed", "passed"] for v in versions for arch in ("sm_75", "sm_121")]
    installed = [word for word in (tree / "installs").read_text().split() if word.startswith("cuda-version")]
    assert installed == [f"cuda-version={version}" for version in ("12.0", "12.4", "12.9", "13.2")]
    assert (tree / "installs").read_text().endswith("nvrtc]\n")


def test_one_toolkit_and_one_architecture(matrix, tree):
    matrix("--arch", "oldest", "12.9")
    options = "--cuda-path .deps/cuda-12.9 --arch sm_75 --out generated --quiet"
    assert (tree / "calls").read_text() == f"generate --check {options}\nverify {options}\n"


def test_a_difference_is_kept_and_the_rest_still_run(matrix):
    done = matrix("--arch=sm_90", "12.4", "12.9", status=1, DIFFERS="verify*12.4*")
    assert rows(done) == [["12.4", "sm_90", "passed", "DIFFERS"], ["12.9", "sm_90", "passed", "passed"]]


def test_a_broken_install_is_trouble_and_is_done_again(matrix, tree):
    assert "no toolkit" in matrix("12.9", status=2, INSTALL_STATUS=1).stdout
    matrix("12.9")
    matrix("12.9")
    assert len((tree / "installs").read_text().splitlines()) == 2


@pytest.mark.parametrize("argv", [["../12"], ["--arch"], ["--arch", "90"], ["--fast"]])
def test_bad_arguments(matrix, argv):
    assert argv[-1] in matrix(*argv, status=2).stderr
