"""old_project, built by each of its build systems under texprobe-legacy, with each toolkit."""

import os
import shutil
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CMAKE = [["cmake", "-B", "."], ["cmake", "--build", "."]]
# autoconf writes the script that a release would come with.
COMMANDS = {
    "make": [["make"]],
    "autotools": [["autoconf"], ["./configure"], ["make"]],
    "find_cuda": CMAKE,
    "cuda_language": CMAKE,
    "setuptools": [[sys.executable, "setup.py", "build_ext", "--inplace"]],
}
CALL_MAIN = "import ctypes, glob, sys; sys.exit(ctypes.CDLL(glob.glob('./old.*.so')[0]).main())"


@pytest.fixture(scope="module", params=["this toolkit", "CUDA 12"])
def environment(request, cuda_home):
    home = cuda_home if request.param == "this toolkit" else os.environ.get("TEXPROBE_CUDA12")
    if not home:
        pytest.skip("no second toolkit: TEXPROBE_CUDA12 names one")
    target = next(Path(home).glob("targets/*/include/cuda.h"), Path(home) / "include/cuda.h").parent.parent
    return {
        "PATH": f"{home}/bin:{os.environ['PATH']}",
        "CUDA_HOME": home,
        "CUDA_PATH": home,
        "CUDA_INC_PATH": target,
        "CUDA_LIB_PATH": target,
        "CUDACXX": f"{home}/bin/nvcc",
        "CUDA_NVCC_EXECUTABLE": f"{home}/bin/nvcc",
        "CUDA_TARGET": target,
        "CUDA_LIBRARIES": next(target.glob("lib*/libcudart_static.a")).parent,
        "CCACHE_DISABLE": 1,
    }


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(HERE / "old_project", tmp_path / "old_project"))


@pytest.mark.parametrize("system", COMMANDS)
def test_it_builds_with_no_edit_and_runs(run, launcher, environment, project, system):
    if system == "autotools" and not shutil.which("autoconf"):
        pytest.skip("no autoconf")
    if system == "setuptools":
        pytest.importorskip("setuptools")
    before = {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    options = {"cwd": project / system, "env": environment}
    said = [run(launcher, *command, **options) for command in COMMANDS[system]][-1]

    assert all(f"texprobe-legacy: {change}" in said.stderr for change in ("raised", "gave", "added lib"))
    assert ("since Volta" in said.stdout + said.stderr) == ("to sm_75" in said.stderr)
    assert before == {path: path.read_bytes() for path in before}
    done = run(
        *([sys.executable, "-c", CALL_MAIN] if system == "setuptools" else ["./old"]), status=None, **options
    )
    assert (done.returncode, done.stdout) in [(0, "0.25 0.5 1\n"), (77, "")], done.stderr


def test_it_does_not_build_without_the_launcher(run, environment, project):
    run("make", cwd=project / "make", env=environment, status=2)
