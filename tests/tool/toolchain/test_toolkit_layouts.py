"""clang reads the real headers when they are laid out as other installers do it."""

import os
import re
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def lay_out(toolkit_copy, tmp_path):
    """Puts the headers, without cuRAND's, libdevice and an empty bin folder where it is told to."""

    def call(runtime, compiler):
        for folder in (f"{runtime}/include", f"{compiler}/include", f"{compiler}/bin"):
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (toolkit_copy.path / "nvvm").rename(tmp_path / compiler / "nvvm")
        for header in (toolkit_copy.path / "include").iterdir():
            if not header.name.startswith("curand"):
                header.rename(
                    tmp_path / (compiler if header.name == "crt" else runtime) / "include" / header.name
                )

    return call


@pytest.mark.parametrize(
    ("runtime", "compiler", "root"),
    [
        ("env/targets/x86_64-linux", "env/targets/x86_64-linux", "env"),
        ("env/nvidia/cuda_runtime", "env/nvidia/cuda_nvcc", "env/nvidia"),
    ],
)
def test_probe_compiles(texprobe, lay_out, tmp_path, runtime, compiler, root):
    lay_out(runtime, compiler)
    report = " ".join(texprobe("doctor", "--cuda-path", tmp_path / "env", status=None).stdout.split())
    assert f" in {tmp_path / root} (--cuda-path)" in report
    assert "probe ok clang finds" in report


def test_with_several_it_says_which(texprobe, cuda_home, toolkit_copy, tmp_path):
    toolkit_copy.edit("cuda_runtime_api.h", "define CUDART_VERSION", "define CUDART_VERSION 77010 //")
    environment = {
        "CUDA_HOME": "",
        "CUDA_PATH": "",
        "CONDA_PREFIX": toolkit_copy.path,
        "PATH": f"{cuda_home}/bin:{os.environ['PATH']}",
    }
    # The choice comes before the search for clang, which ends the run.
    argv = ["generate", "--clang", tmp_path / "absent"]
    note = f" in {(cuda_home / 'bin').resolve().parent} (nvcc on PATH), the first of "
    assert note in texprobe(*argv, env=environment, status=2).stderr
    assert note not in texprobe(*argv, "--quiet", env=environment, status=2).stderr
    report = texprobe("doctor", *argv[1:], "--arch", "sm_999", env=environment, status=2).stdout
    assert f"not used: CUDA 77.1 in {toolkit_copy.path} (CONDA_PREFIX)" in report


def test_generate_on_a_machine_without_a_toolkit(run, texprobe, build, tmp_path):
    """In a mount namespace of its own, each toolkit's main header is covered with /dev/null."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or run(*unshare, "true", status=None).returncode:
        pytest.skip("no mount namespaces")
    environment = {"CUDA_HOME": "", "CUDA_PATH": ""}
    report = texprobe("doctor", "--cuda-path", tmp_path, env=environment, status=2).stdout
    roots = [Path(root) for root in re.findall(r"not used: CUDA \S+ in (.*) \(", report)]
    places = ("include", "targets/*/include", "cuda_runtime/include")
    headers = [
        path for root in roots for place in places for path in root.glob(f"{place}/cuda_runtime_api.h")
    ]
    script = 'until [ "$1" = -- ]; do mount --bind /dev/null "$1" || exit; shift; done; shift; exec "$@"'
    (tmp_path / "catalog.json").write_text("earlier")
    command = [build / "texprobe", "generate", "--out", tmp_path]
    done = run(*unshare, "sh", "-c", script, "sh", *headers, "--", *command, env=environment, status=2)
    assert done.stdout == ""
    assert done.stderr.endswith("texprobe: found no CUDA toolkit. Install one, or pass --cuda-path.\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.fixture
def scattered(cuda_home, toolkit_copy, tmp_path):
    """A prefix whose nvcc works, with the headers in include/cuda and libdevice in share/cuda."""
    prefix = tmp_path / "prefix"
    for folder in ("bin", "include", "share"):
        (prefix / folder).mkdir(parents=True)
    toolkit_copy.edit("cuda_runtime_api.h", "#endif", "#endif ")  # a file of its own makes it another toolkit
    (toolkit_copy.path / "include").rename(prefix / "include/cuda")
    (prefix / "share/cuda").symlink_to(cuda_home / "nvvm/libdevice")
    for program in [*(cuda_home / "bin").iterdir(), cuda_home / "nvvm/bin/cicc"]:
        if not program.name.startswith("nvcc") and not (prefix / "bin" / program.name).exists():
            (prefix / "bin" / program.name).symlink_to(program)
    shutil.copy(cuda_home / "bin/nvcc", prefix / "bin")
    (prefix / "bin/nvcc.profile").write_text(
        "CICC_PATH = $(_HERE_)\nNVVMIR_LIBRARY_DIR = $(_HERE_)/../share/cuda\nPATH += $(_HERE_):\n"
        'INCLUDES += "-I$(_HERE_)/../include/cuda"\n'
    )
    return prefix


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return {"CUDA_HOME": "", "CUDA_PATH": "", "PATH": f"{path.parent}:{os.environ['PATH']}"}


def test_any_toolkit_whose_nvcc_works(texprobe, scattered):
    report = " ".join(texprobe("doctor", "--cuda-path", scattered, status=None).stdout.split())
    assert f" in {scattered} (--cuda-path)" in report
    assert "probe ok clang finds" in report and "nvcc ok" in report


@pytest.mark.parametrize("through_a_script", [False, True])
def test_the_first_nvcc_on_path_is_asked(texprobe, scattered, tmp_path, through_a_script):
    environment = script(tmp_path / "scripts/nvcc", f'exec "{scattered}/bin/nvcc" "$@"')
    if not through_a_script:
        environment["PATH"] = f"{scattered}/bin:{os.environ['PATH']}"
    said = texprobe("generate", "--clang", tmp_path / "absent", env=environment, status=2).stderr
    assert f" in {scattered} (nvcc on PATH), the first of " in said


def test_an_nvcc_that_does_not_work_is_passed_over_aloud(texprobe, tmp_path):
    environment = script(tmp_path / "bin/nvcc", "echo no licence server >&2; exit 1")
    reason = f"{tmp_path}/bin/nvcc does not work: no licence server"
    assert reason in texprobe("generate", "--clang", tmp_path / "absent", env=environment, status=2).stderr
    assert reason in texprobe("generate", "--cuda-path", tmp_path, status=2).stderr
