"""Projects that take in texprobe's sources instead of an installed copy."""

import shutil
from pathlib import Path

import pytest

INSTRUCTION = "tex.a2d.v4.f32.f32"


@pytest.fixture(scope="module")
def options(run, root, cached, tmp_path_factory):
    """Names a git repository of the sources as they are now, committed or not."""
    repository = tmp_path_factory.mktemp("repository")
    for folder in ("cmake", "generated/include", "generated/kernels", "src"):
        shutil.copytree(root / folder, repository / folder)
    shutil.copy(root / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=sources")
    clang = Path(run(cached("TEXPROBE_LLVM_CONFIG"), "--bindir").stdout.strip()) / "clang"
    return [f"-DTEXPROBE_URL={repository.as_uri()}", f"-DCLANG={clang}"]


def test_fetched_headers_need_no_nvcc(run, configure, consumers, options, tmp_path):
    no_toolkit = "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"
    done = configure(consumers / "fetch_content", tmp_path, *options, no_toolkit)
    assert "found no nvcc" in done.stdout
    run("cmake", "--build", tmp_path, "--target", "kernel")
    assert INSTRUCTION in (tmp_path / "kernel.ptx").read_text()
    assert "CMAKE_CUDA_COMPILER" not in (tmp_path / "CMakeCache.txt").read_text()


def test_fetched_runtime_needs_no_llvm(run, configure, consumers, options, tmp_path):
    configure(consumers / "fetch_content", tmp_path, *options)
    cache = (tmp_path / "CMakeCache.txt").read_text()
    assert not any(name in cache for name in ("TEXPROBE_LLVM", "JANSSON", "CHECK_FOUND", "Python3_"))
    assert "no work to do" in run("cmake", "--build", tmp_path).stdout
    run("cmake", "--build", tmp_path, "--target", "check", "check_static")
    assert "width" in run(tmp_path / "check").stdout
    assert "width" in run(tmp_path / "check_static").stdout
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_without_a_toolkit_cmake_names_the_ways_out(configure, root, tmp_path):
    options = ["-DTEXPROBE_TOOL=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"]
    said = " ".join(configure(root, tmp_path, *options, status=1).stderr.split())
    assert "`./run build` installs" in said and "-DTEXPROBE_RUNTIME=OFF" in said


def test_manuals_copied_headers(run, root, manual, consumers, tmp_path):
    (tmp_path / "texprobe").symlink_to(root)
    shutil.copy(consumers / "kernel.cu", tmp_path)
    (lines,) = [block for block in manual("sh") if block.startswith("cp ")]
    run("bash", "-ec", lines, cwd=tmp_path)
    assert INSTRUCTION in (tmp_path / "kernel.ptx").read_text()
