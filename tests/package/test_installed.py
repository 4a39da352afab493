"""An installed texprobe, used in each way that docs/install.md gives."""

import re
import shlex
import shutil

import pytest

NO_TOOLKIT = "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"
INSTRUCTION = "tex.a2d.v4.f32.f32"


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


def test_install_and_archive_hold_the_same_files(run, build, prefix, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path)
    assert files_under(tmp_path) == files_under(prefix)


def test_every_path_in_the_manuals_table_is_installed(root, prefix):
    section = (root / "docs/install.md").read_text().split("| under the prefix |")[1].split("\n\n")[0]
    paths = [path for row in section.splitlines()[2:] for path in re.findall("`(.+?)`", row.split("|")[1])]
    assert len(paths) > 10
    assert [path for path in paths if not any(prefix.glob(re.sub("^lib/", "lib*/", path).rstrip("/")))] == []


def test_nothing_leads_back_to_the_checkout(root, build, prefix):
    for name in files_under(prefix):
        path = prefix / name
        assert prefix in path.resolve().parents
        if path.suffix in (".cmake", ".pc", ".1", ".json"):
            assert str(root) not in path.read_text() and str(build) not in path.read_text(), name


def test_program_generates_outside_the_checkout(run, root, prefix, tmp_path):
    environment = {"XDG_CACHE_HOME": tmp_path / "cache"}
    run(prefix / "bin/texprobe", "generate", cwd=tmp_path, env=environment)
    assert files_under(tmp_path / "generated") >= {
        name for name in files_under(root / "generated") if "__pycache__" not in name.parts
    }
    run("diff", "-r", tmp_path / "generated/include", root / "generated/include")
    # The cache lists the files that were read.
    (entry,) = (tmp_path / "cache/texprobe").iterdir()
    assert bytes(prefix / "share/texprobe/probes") in entry.read_bytes()
    assert bytes(root / "probes") not in entry.read_bytes()


def test_find_package_gives_every_target(run, configure, consumers, prefix, tmp_path):
    configure(consumers / "find_package", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DWITH_KERNELS=ON")
    run("cmake", "--build", tmp_path)
    assert INSTRUCTION in next(tmp_path.rglob("kernel.ptx")).read_text()
    assert "width" in run(tmp_path / "check").stdout
    assert "width" in run(tmp_path / "check_static").stdout
    assert run(tmp_path / "old").stdout.startswith("unbind: cuda")


def test_a_project_with_findcuda_links_the_legacy_target(run, configure, consumers, prefix, tmp_path):
    configure(consumers / "find_cuda", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "old").stdout.startswith("unbind: cuda")


def test_the_launcher_finds_its_files_in_the_prefix(run, consumers, prefix, cuda_home, tmp_path):
    nvcc = [cuda_home / "bin/nvcc", "-arch=sm_20", consumers / "old.cu", "-o", tmp_path / "old"]
    run(prefix / "bin/texprobe-legacy", *nvcc)
    assert run(tmp_path / "old").stdout.startswith("unbind: cuda")


def test_runtime_needs_no_toolkit_and_no_llvm(run, configure, consumers, prefix, tmp_path):
    configure(consumers / "find_package", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", NO_TOOLKIT)
    run("cmake", "--build", tmp_path)
    assert "width" in run(tmp_path / "check").stdout
    assert not (tmp_path / "check_static").exists()
    libraries = re.findall(r"^\t(\S+) =>", run("ldd", tmp_path / "check").stdout, re.MULTILINE)
    assert "libtexprobe.so.0" in libraries
    assert not re.search("LLVM|clang|cuda", " ".join(libraries))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("find_package(texprobe REQUIRED COMPONENTS legacy)", "legacy needs the CUDA toolkit"),
        ("find_package(texprobe REQUIRED COMPONENTS runtim)", "runtim is not part of this installation"),
        ("find_package(texprobe 99 REQUIRED)", 'compatible with requested version "99"'),
        ("find_package(texprobe COMPONENTS device)\ntexprobe_generate(x)", "needs the texprobe program"),
        ("find_package(texprobe)\ntexprobe_generate(x PROBE a.cu)", 'cannot use "PROBE;a.cu"'),
        ("find_package(texprobe)\ntexprobe_generate(x ARCH)", 'cannot use "ARCH"'),
    ],
)
def test_wrong_use_is_explained(configure, prefix, tmp_path, lines, message):
    (tmp_path / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.24)\nproject(x C)\n{lines}\n")
    done = configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", NO_TOOLKIT, status=1)
    assert message in " ".join(done.stderr.split())


def test_manuals_pkg_config_lines(run, manual, consumers, prefix, cuda_home, tmp_path):
    # A shell splits $(pkg-config ...) at a space, whatever the package does.
    shutil.copytree(prefix, tmp_path / "prefix", symlinks=True)
    shutil.copytree(consumers, tmp_path, dirs_exist_ok=True)
    libraries = next(tmp_path.glob("prefix/lib*/pkgconfig")).parent
    environment = {"PKG_CONFIG_PATH": libraries / "pkgconfig", "LD_LIBRARY_PATH": libraries}
    (lines,) = [block for block in manual("sh") if "pkg-config" in block]
    script = f"PATH={shlex.quote(str(cuda_home))}/bin:$PATH\n{lines}"
    run("bash", "-ec", script, cwd=tmp_path, env=environment)
    assert INSTRUCTION in (tmp_path / "kernel.ptx").read_text()
    assert "width" in run(tmp_path / "check", env=environment).stdout
    assert run(tmp_path / "old").stdout.startswith("unbind: cuda")

    cudart = next(cuda_home.glob("lib*/libcudart_static.a")).parent
    query = ["--static", "--cflags", "--libs", f"--define-variable=cudalibdir={cudart}", "texprobe"]
    flags = shlex.split(run("pkg-config", *query, env=environment).stdout)
    run("gcc", "-static", "check.c", *flags, "-o", "check_static", cwd=tmp_path)
    assert "width" in run(tmp_path / "check_static").stdout


def test_manuals_cmake_lines_are_the_consumers(manual, consumers):
    projects = [
        {line.strip() for line in path.read_text().replace("../", "").splitlines()}
        for path in consumers.glob("*/CMakeLists.txt")
        if path.parent.name != "find_cuda"  # which docs/legacy.md shows
    ]
    assert len(manual("cmake")) == len(projects)
    for block in manual("cmake"):
        assert any(set(block.splitlines()) <= lines for lines in projects), block
