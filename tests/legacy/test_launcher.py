"""What texprobe-legacy does to a command, and to each compiler's arguments."""

import os
import re
import shutil
import signal
import subprocess

import pytest

CMAKE_MINIMUM = "CMAKE_POLICY_VERSION_MINIMUM"


@pytest.fixture(scope="module")
def nvcc(cuda_home):
    return cuda_home / "bin/nvcc"


@pytest.fixture(scope="module")
def oldest(run, nvcc):
    return min(int(number) for number in re.findall(r"\d+", run(nvcc, "--list-gpu-arch").stdout))


def test_arguments_streams_and_status_pass_through(run, launcher):
    script = 'cat; printf "[%s]" "$@"; exit 7'
    done = run(launcher, "-q", "sh", "-c", script, "sh", "--help", "a b", "", "$HOME", input="in", status=7)
    assert (done.stdout, done.stderr) == ("in[--help][a b][][$HOME]", "")


def test_a_signal_reaches_the_command_and_ends_both_alike(launcher):
    argv = [launcher, "sh", "-c", "echo $$; exec sleep 60"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        command = int(process.stdout.readline())
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert not os.path.exists(f"/proc/{command}")


@pytest.mark.parametrize(
    ("argv", "status", "message"),
    [
        ([], 125, "as in `texprobe-legacy make`"),
        (["--arch", "90", "make"], 125, "as in --arch sm_90"),
        (["--arc-h", "make"], 125, "--help"),
        (["no-such-program"], 127, "cannot run no-such-program"),
        (["/dev/null"], 126, "Permission denied"),
        (["env", "-i", "/usr/bin/env", "true"], 0, '"texprobe-legacy nvcc"'),
        (["cc", "absent.c"], 1, "texprobe doctor DIR"),
    ],
)
def test_trouble_is_explained(run, launcher, argv, status, message):
    assert message in run(launcher, *argv, status=status).stderr


@pytest.mark.parametrize(
    ("wish", "flags", "images"),
    [
        ([], ["-arch=sm_20"], "elf OLDEST, ptx OLDEST"),
        ([], ["-arch", "compute_13"], "ptx OLDEST"),
        ([], ["-gencode", "arch=compute_30,code=sm_30", "-gencode=arch=compute_35,code=[sm_35,sm_37]"],
         "elf OLDEST, ptx OLDEST"),
        ([], ["--generate-code=arch=compute_20,code=sm_20", "-gencode=arch=compute_86,code=sm_86"],
         "elf OLDEST, elf 86, ptx OLDEST"),
        ([], ["-gencode=arch=compute_86,code=sm_86", "-DNAME=sm_20"], "elf 86"),
        ([], ["--options-file", "flags.rsp"], "elf OLDEST, ptx OLDEST"),
        (["--arch", "sm_90"], ["-arch=sm_20"], "elf 90, ptx 90"),
        (["--arch=sm_90"], ["-arch=compute_20", "-code=sm_80"], "elf 80, ptx OLDEST"),
    ],
)  # fmt: skip
def test_dead_architectures_are_raised(run, launcher, nvcc, oldest, tmp_path, wish, flags, images):
    (tmp_path / "flags.rsp").write_text('-DA="b c"\r\n"-arch=sm_35"\r\n')
    steps = run(launcher, *wish, nvcc, "-dryrun", "-c", *flags, "a.cu", cwd=tmp_path).stderr
    found = {f"{kind} {number}" for kind, number in re.findall(r"kind=(\w+),sm=(\d+)", steps)}
    assert found == set(images.replace("OLDEST", str(oldest)).split(", "))
    assert ("raised" in steps) == ("-DNAME=sm_20" not in flags)


@pytest.mark.parametrize(
    "flags",
    [["-Xptxas", "-abi=no -v"], ["--ptxas-options=-v,-abi=no", "-Xptxas=-abi=no"], ["-optf", "flags.rsp"]],
)
def test_the_abi_flag_reaches_neither_ptxas_nor_the_driver(run, launcher, nvcc, tmp_path, flags):
    (tmp_path / "flags.rsp").write_text("-Xptxas -v,-abi=no")
    steps = run(launcher, "-q", nvcc, "-dryrun", "-c", *flags, "a.cu", cwd=tmp_path).stderr
    assert "-abi" not in steps and re.search(r"ptxas .* -v ", steps)


def test_the_risk_to_warps_is_told_to_a_build_that_names_no_architecture(run, launcher, nvcc, oldest):
    assert ("__syncwarp" in run(launcher, nvcc, "-dryrun", "-c", "a.cu").stderr) == (oldest >= 70)
    assert "__syncwarp" not in run(launcher, nvcc, "-dryrun", "-c", "-arch=sm_80", "a.cu").stderr


def test_a_single_output_stays_single(run, launcher, nvcc, tmp_path):
    run(launcher, nvcc, "-dryrun", "-cubin", "-gencode=arch=compute_20,code=sm_20", "a.cu", cwd=tmp_path)


def test_a_file_without_cuda_is_compiled_and_linked_as_it_was(run, launcher, cuda_home, tmp_path):
    (tmp_path / "plain.c").write_text("typedef int float3;\nfloat3 texture, reserved;\nint main(void) {}\n")
    flags = ["plain.c", "-I", cuda_home / "include", "-Wall", "-Werror"]
    run("cc", *flags, "-o", "alone", cwd=tmp_path)
    assert "added" not in run(launcher, "cc", *flags, "-o", "launched", cwd=tmp_path).stderr
    assert (tmp_path / "alone").read_bytes() == (tmp_path / "launched").read_bytes()


def test_a_shared_library_that_leaves_out_the_runtime_still_gets_ours(run, launcher, cuda_home, tmp_path):
    source = "#include <cuda_runtime_api.h>\nint f(void) { return cudaUnbindTexture(0); }\n"
    (tmp_path / "a b.c").write_text(source)
    (tmp_path / "compile.rsp").write_text(f'-c "a b.c" -fPIC -I"{cuda_home}/include"')
    (tmp_path / "link.rsp").write_text("-shared a\\ b.o -o a.so")
    run(launcher, "cc", "@compile.rsp", "-Werror", cwd=tmp_path)
    run(launcher, "cc", "@link.rsp", cwd=tmp_path)
    assert re.search(r" [Tt] tp_legacy_unbind", run("nm", tmp_path / "a.so").stdout)


def test_the_lost_fields_come_once_by_any_way_to_the_struct(run, launcher, nvcc, cuda_home, tmp_path):
    use = "int rate(cudaDeviceProp *device) { return device->clockRate; }\n"
    (tmp_path / "a.cu").write_text(use)
    (tmp_path / "b.cpp").write_text(f"#include <builtin_types.h>\n#include <cuda_runtime.h>\n{use}")
    run(launcher, nvcc, "-cuda", "a.cu", "-o", "a.cpp", cwd=tmp_path)
    for source in ("a.cpp", "b.cpp"):
        run(launcher, "c++", "-fsyntax-only", f"-I{cuda_home}/include", source, cwd=tmp_path)


def test_a_precompiled_header_is_still_used(run, launcher, cuda_home, tmp_path):
    (tmp_path / "all.h").write_text("#include <cuda_runtime_api.h>\n")
    (tmp_path / "a.c").write_text("int rate(struct cudaDeviceProp *device) { return device->clockRate; }\n")
    run(launcher, "gcc", f"-I{cuda_home}/include", "all.h", cwd=tmp_path)
    (tmp_path / "all.h").write_text("#error\n")
    run(launcher, "gcc", f"-I{cuda_home}/include", "-include", "all.h", "-c", "a.c", cwd=tmp_path)


def test_a_link_by_gfortran_gets_the_library(run, launcher):
    if not shutil.which("gfortran"):
        pytest.skip("no gfortran")
    assert "libtexprobe_legacy.a" in run(launcher, "-q", "gfortran", "-###", "/dev/null", "-lcudart").stderr


@pytest.mark.parametrize(
    ("installed", "header"), [("cufft.h", "cufft.h"), ("nvtx3/nvToolsExt.h", "nvToolsExt.h")]
)
def test_a_librarys_header_is_found_only_if_the_toolkit_has_the_library(
    run, launcher, tmp_path, installed, header
):
    (tmp_path / "cuda_runtime_api.h").touch()
    source = f"#if __has_include(<{header}>)\nis_found\n#endif\n"
    argv = [launcher, "cc", "-E", "-P", "-nostdinc", f"-I{tmp_path}", "-xc", "-"]
    assert "is_found" not in run(*argv, input=source).stdout
    (tmp_path / installed).parent.mkdir(exist_ok=True)
    (tmp_path / installed).touch()
    assert "is_found" in run(*argv, input=source).stdout


def test_nvtx_needs_no_library(run, launcher, cuda_home, tmp_path):
    if not (cuda_home / "include/nvtx3").exists():
        pytest.skip("this toolkit has no NVTX")
    (tmp_path / "a.c").write_text('#include <nvToolsExt.h>\nint main(void) { nvtxMarkA("a"); }\n')
    libraries = next(cuda_home.glob("lib*/libcudart_static.a")).parent
    flags = [f"-I{cuda_home}/include", f"-L{libraries}", "-lnvToolsExt", "-lcudart"]
    run(launcher, "cc", "a.c", *flags, cwd=tmp_path)


@pytest.mark.parametrize(
    ("version", "given", "seen"),
    [("4.1", {}, "3.5\n"), ("4.1", {CMAKE_MINIMUM: "3.9"}, "3.9\n"), ("3.25", {}, "")],
)
def test_cmake_4_is_told_to_take_old_projects(run, launcher, tmp_path, version, given, seen):
    (tmp_path / f"share/cmake-{version}").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    cmake = shutil.copy(shutil.which("printenv"), tmp_path / "bin/cmake")
    done = run(launcher, cmake, CMAKE_MINIMUM, env=given, status=None)
    assert (done.stdout, "before 3.5" in done.stderr) == (seen, seen == "3.5\n")


def test_it_works_from_a_folder_with_a_space_and_inside_itself(run, launcher, build, nvcc, tmp_path):
    folder = tmp_path / "with: space"
    shutil.copytree(build / "legacy", folder / "legacy")
    shutil.copy(build / "libtexprobe_legacy.a", folder)
    moved = shutil.copy(launcher, folder)
    said = run(moved, "env", moved, nvcc, "-dryrun", "-arch=sm_20", "a.cu", cwd=tmp_path).stderr
    assert said.count("texprobe-legacy: raised sm_20") == 1

    (folder / "libtexprobe_legacy.a").unlink()
    assert "libtexprobe_legacy.a is missing" in run(moved, "true", status=125).stderr


def test_it_needs_only_the_c_library(run, launcher, build):
    for file in (launcher, build / "legacy/legacy_preload.so"):
        assert re.findall(r"NEEDED +(\S+)", run("objdump", "-p", file).stdout) == ["libc.so.6"]
