"""`inspect` through nvcc, and on PTX and binaries."""

import collections
import json
import os
import re
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
FETCH = "tex.3d.v4.f32.f32"
GUARDED = """__global__ void k(cudaTextureObject_t t, float *out) {
#ifdef VOLUME
    *out = tex3D<float>(t, 0, 0, SCALE);
#else
    *out = tex1Dfetch<float>(t, 0) / *out;
#endif
}
"""
NVCC_ONLY = """// nvcc compiles this and clang does not: min and max on the host, and a __shared__ barrier.
#include <cuda/barrier>

__global__ void sample(cudaTextureObject_t t, float *out) {
    __shared__ cuda::barrier<cuda::thread_scope_block> gate;
    if (threadIdx.x == 0) init(&gate, blockDim.x);
    __syncthreads();
    gate.arrive_and_wait();
    *out = tex2D<float>(t, 0, 0);
}
void launch(cudaTextureObject_t t, float *out, int n) { sample<<<max(n / 256, 1), min(n, 256)>>>(t, out); }
"""


def counts(report, kind="ptx"):
    found = collections.Counter()
    for function in report["functions"]:
        found.update({use["name"]: use["count"] for use in function["uses"] if use["kind"] == kind})
    return found


def names(report):
    return [function["name"].split("(")[0] for function in report["functions"]]


@pytest.fixture(scope="module")
def binary_tools(cuda_home):
    """A toolkit that has cuobjdump and nvdisasm, which come apart from nvcc."""
    for home in (cuda_home, Path(os.environ.get("TEXPROBE_CUDA12", cuda_home))):
        if all((home / "bin" / name).exists() for name in ("cuobjdump", "nvdisasm")):
            return home
    pytest.skip("no toolkit has cuobjdump and nvdisasm")


@pytest.fixture(scope="module")
def ptx(run, cuda_home, tmp_path_factory):
    path = tmp_path_factory.mktemp("ptx") / "counts.ptx"
    run(cuda_home / "bin/nvcc", "-arch=sm_90", "-ptx", CASES / "counts.cu", "-o", path)
    return path


@pytest.fixture(scope="module")
def built(run, binary_tools, tmp_path_factory):
    """One file in each form that nvcc leaves it in."""
    folder = tmp_path_factory.mktemp("built") / "with space"
    folder.mkdir()
    nvcc = [binary_tools / "bin/nvcc", "-allow-unsupported-compiler"]
    codes = ["-gencode", "arch=compute_80,code=sm_80", "-gencode", "arch=compute_90,code=[sm_90,compute_90]"]
    run(*nvcc, *codes, "-c", "-Xcompiler=-fPIC", "-keep", CASES / "counts.cu", "-o", "counts.o", cwd=folder)
    shutil.copy(next(folder.glob("*80*.cubin")), folder / "one.cubin")
    run("ar", "rc", "libcounts.a", "counts.o", cwd=folder)
    (folder / "bare.cu").write_text("__global__ void bare(int *out) { *out = 1; }")
    run(*nvcc, *codes[:2], "-c", "bare.cu", cwd=folder)
    run("ar", "rc", "libmixed.a", "counts.o", "bare.o", cwd=folder)
    run("cc", "-shared", "counts.o", "-o", "app", cwd=folder)
    return folder


def test_nvccs_opcodes_and_counts(inspect, uses, ptx):
    expected = collections.Counter(re.findall(r"^\t(?:@\S+ )?([a-z][\w.]*)[ ;]", ptx.read_text(), re.M))
    report = inspect(CASES / "counts.cu", "--compiler", "nvcc")
    assert counts(report) == counts(inspect(ptx)) == expected
    assert uses(report, "march(")[FETCH] == (5, [11])
    assert (report["compiler"], report["code"], report["warnings"]) == ("nvcc", "ptx", [])


def test_fetches_that_the_back_end_merges_count_once(inspect, uses):
    report = inspect(CASES / "counts.cu")
    assert uses(report, "repeated(") == {"tex.1d.v4.f32.f32": (1, [4])}
    assert ["7 of its 8 copies" in warning["message"] for warning in report["warnings"]] == [True]


def test_what_is_neither_an_nvvm_intrinsic_nor_asm_is_shown(texprobe):
    blocks = texprobe("inspect", CASES / "plain_llvm.cu").stdout.split("\n\n")
    wanted = [
        ("load invariant", "ld.global.nc"),
        ("atomicrmw fadd", "atom.add.f32"),
        ("llvm.fma.f32", "fma.rn.f32"),
    ]
    wanted += [("mul.f32", "ex2.approx"), ("libdevice  __nv_sinf",)]
    assert [
        [word for word in words if word not in block] for words, block in zip(wanted, blocks, strict=True)
    ] == [[]] * 5


@pytest.mark.parametrize(
    ("text", "opcode", "reason"),
    [
        (NVCC_ONLY, "tex.2d.v4.f32.f32", "clang cannot compile it"),
        ((CASES / "version_guard.cu").read_text(), FETCH, "__CUDACC_VER_MAJOR__"),
    ],
    ids=["refused", "guarded"],
)
def test_nvcc_answers_where_clang_would_not_do(inspect, save, text, opcode, reason):
    report = inspect(save(text, "k.cu"), "--textures")
    assert counts(report) == {opcode: 1}
    (warning,) = report["warnings"]
    assert (report["compiler"], warning["kind"]) == ("nvcc", "used_nvcc")
    assert reason in warning["message"]


def test_clang_answers_if_it_is_asked_to_and_warns(inspect):
    report = inspect(CASES / "version_guard.cu", "--compiler", "clang")
    assert counts(report, "asm") == {"tex.1d.v4.f32.s32": 1}
    assert [(warning["kind"], warning["line"]) for warning in report["warnings"]] == [("other_code", 3)]


def test_a_macro_counts_only_where_it_changes_the_code(inspect, save):
    save("#ifdef __NVCC__\n#define VOLUME\n#define SCALE 1\n#endif\n", "which.h")
    assert counts(inspect(save('#include "which.h"\n' + GUARDED, "k.cu"), "--textures")) == {FETCH: 1}
    for_host = """// __NVCC__
#if __GNUC__ > 4 && !defined(__clang__)
[[gnu::cold]]
#endif
int blocks(unsigned n) { return max(n / 256, 1); }
bool is_usable(float x) { return isfinite(x) && !signbit(x); }
void stamp(FILE *log) { assert(log), fprintf(log, "%ld", time(0)); }
"""
    report = inspect(save(for_host + GUARDED, "k.cu"))
    assert (report["compiler"], report["warnings"]) == ("clang", [])


def test_a_flag_that_only_nvcc_has(inspect, save):
    report = inspect(save(GUARDED, "k.cu"), "--", "--use_fast_math", "-gencode=arch=compute_80,code=sm_80")
    assert "div.approx.ftz.f32" in counts(report)
    assert (report["arch"], report["warnings"][0]["kind"]) == ("sm_80", "used_nvcc")


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_compile_commands_as_cmake_writes_them(inspect, save, tmp_path, compiler):
    (tmp_path / "build/my headers").mkdir(parents=True)
    save("#define SCALE 2\n", "build/my headers/scale.h")
    save('-I"my headers"\r\n', "build/includes.rsp")
    path = save("#include <scale.h>\n" + GUARDED, "k.cu")
    command = (
        'ccache /opt/cuda/bin/nvcc -forward-unknown-to-host-compiler -DVOLUME -DNAME=\\"k\\" '
        '--options-file includes.rsp -O3 "--generate-code=arch=compute_86,code=[compute_86,sm_86]" '
        "-std=c++17 -rdc=true -lineinfo -Xcompiler=-fPIC -MD -MT k.o -MF k.d -x cu -c ../k.cu -o k.o"
    )
    entries = [{"directory": str(tmp_path / "build"), "file": "../k.cu", "command": command}]
    save("\ufeff" + json.dumps(entries), "build/compile_commands.json")
    report = inspect(path, "-p", tmp_path / "build", "--compiler", compiler, "--textures")
    assert ([use["name"] for use in report["functions"][0]["uses"]], report["arch"]) == ([FETCH], "sm_86")
    assert sorted(os.listdir(tmp_path / "build")) == ["compile_commands.json", "includes.rsp", "my headers"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "CMAKE_EXPORT_COMPILE_COMMANDS"),
        ("[]", "has no command for"),
        ('[{"file"', "not a JSON list"),
        ("[{}]", "entry 1"),
    ],
)
def test_bad_compile_commands(texprobe, save, tmp_path, contents, cause):
    if contents:
        save(contents, "compile_commands.json")
    assert cause in texprobe("inspect", save(GUARDED, "k.cu"), "-p", tmp_path, status=2).stderr


def test_files_of_flags_that_name_each_other(texprobe, save, tmp_path):
    save("-optf b.rsp", "a.rsp")
    save("-optf a.rsp", "b.rsp")
    done = texprobe("inspect", save(GUARDED, "k.cu"), "--", "-optf", "a.rsp", cwd=tmp_path, status=2)
    assert "lead back to that file" in done.stderr


def test_a_stdio_h_above_the_users_headers_does_not_hide_them(inspect, save, tmp_path):
    (tmp_path / "src").mkdir()
    save("", "stdio.h")
    save("__device__ __noinline__ int mine() { return 1; }\n", "src/mine.h")
    assert names(
        inspect(save('#include "mine.h"\n__global__ void k(int *o) { *o = mine(); }\n', "src/k.cu"))
    ) == ["mine", "k"]


def test_a_wrong_declaration_gets_the_right_one(texprobe, inspect):
    (instruction,) = inspect("llvm.nvvm.tex.unified.2d.v4f32.s32")["instructions"][:1]
    assert instruction["declaration"] in texprobe("inspect", CASES / "wrong_declaration.ll", status=2).stderr


def test_several_files_and_a_pattern(texprobe, inspect, ptx, tmp_path):
    assert [names(report) for report in inspect(ptx, ptx, "--kernel", "ma*")["files"]] == [["march"]] * 2
    assert "march(" in texprobe("inspect", ptx, "--kernel", "april", status=2).stderr
    done = texprobe("inspect", tmp_path / "absent.cu", ptx, status=2)
    assert "No such file" in done.stderr
    assert "kernel march(" in done.stdout


def test_ptx_as_people_save_it(texprobe, inspect, save, ptx):
    text = ptx.read_text()
    for changed in ("\ufeff" + text.replace("\n", "\r\n"), text + "\0"):
        assert counts(inspect(save(changed, "k.ptx"))) == counts(inspect(ptx))
    for cut in (
        text[: text.index(FETCH)],
        text[: text.index("}", text.index(FETCH)) + 1],
        text[: text.index(".target")],
    ):
        assert "truncated" in texprobe("inspect", save(cut, "k.ptx"), status=2).stderr


@pytest.mark.parametrize("name", ["counts.o", "libcounts.a", "app", "counts.fatbin"])
def test_binaries(inspect, built, binary_tools, name):
    report = inspect(name, "--cuda-path", binary_tools, cwd=built)
    assert (names(report), counts(report)[FETCH], report["arch"]) == (["repeated", "march"], 5, "sm_90")


def test_kernels_without_ptx_are_named_and_can_be_asked_for(texprobe, inspect, built, binary_tools):
    operands = [built / "libmixed.a", "--cuda-path", binary_tools]
    (warning,) = inspect(*operands)["warnings"]
    assert "only machine code for bare(int*)" in warning["message"]
    report = inspect(*operands, "--kernel", "bare")
    assert (names(report), report["code"], counts(report, "sass")["STG.E"]) == (["bare"], "sass", 1)
    assert "bare(int*)" in texprobe("inspect", *operands, "--sass", "--kernel", "april", status=2).stderr


def test_machine_code(texprobe, inspect, run, built, binary_tools):
    listing = run(binary_tools / "bin/nvdisasm", built / "one.cubin").stdout
    expected = collections.Counter(re.findall(r"/\*\w{4}\*/ +(?:@\S+ +)?([A-Z][\w.]*)", listing))
    toolkit = ["--cuda-path", binary_tools]
    for operands in (
        ["one.cubin", "--arch", "sm_80"],
        ["app", "--arch", "sm_80"],
        [CASES / "counts.cu", "--sass", "--arch", "sm_80"],
    ):
        report = inspect(*operands, *toolkit, cwd=built)
        assert counts(report, "sass") == expected
        assert {function["kind"] for function in report["functions"]} == {"kernel"}
    report = inspect("app", "--sass", "--textures", *toolkit, cwd=built)
    assert report["arch"] == "sm_80, sm_90"
    assert {name[:3] for name in counts(report, "sass")} == {"TEX"}
    assert (
        "sm_80 (machine code)"
        in texprobe("inspect", built / "app", "--arch", "sm_75", *toolkit, status=2).stderr
    )


@pytest.mark.parametrize("name", ["app", "one.cubin", "counts.fatbin", "libcounts.a"])
def test_a_truncated_binary(texprobe, save, built, binary_tools, name):
    whole = (built / name).read_bytes()
    assert (
        "truncated"
        in texprobe(
            "inspect", save(whole[: len(whole) // 2], "cut"), "--cuda-path", binary_tools, status=2
        ).stderr
    )


def test_a_binary_without_device_code(texprobe):
    assert "has no device code" in texprobe("inspect", shutil.which("true"), status=2).stderr


def test_how_to_get_cuobjdump(texprobe, built, toolkit_copy):
    (toolkit_copy.path / "bin").unlink()
    (toolkit_copy.path / "bin").mkdir()
    said = texprobe(
        "inspect", built / "app", "--cuda-path", toolkit_copy.path, env={"PATH": ""}, status=2
    ).stderr
    assert "pip install nvidia-cuda-cuobjdump" in said
