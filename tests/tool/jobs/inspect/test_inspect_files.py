"""`inspect` on CUDA source."""

import collections
import re

import pytest

PROGRAM = r"""#include "sampling.cuh"

#include <cstdio>
#include <vector>

namespace demo {
__global__ void hello() {
    printf("%u\n", threadIdx.x); // hello
}
} // namespace demo

__device__ float elsewhere(float x);

__device__ __noinline__ float corner(cudaTextureObject_t texture) {
    return tex2Dgather<float4>(texture, 0.0f, 0.0f, 2).x; // corner
}

template <class T> __global__ void mixed(cudaTextureObject_t texture, cudaSurfaceObject_t surface, T *out) {
    T sum = tex2D<T>(texture, 0.5f, 0.5f); // first
    sum += tex2D<T>(texture, 1.5f, 0.5f);  // second
    sum += sample(texture, sum);           // helper
    sum += corner(texture);                // call
    sum += __sinf(elsewhere(sum));         // math
    asm volatile("membar.gl;");            // asm
    surf1Dwrite(sum, surface, 0, cudaBoundaryModeZero); // write
    *out = sum + surf1Dread<T>(surface, 4, cudaBoundaryModeClamp);
}

int main() {
    std::vector<float> results(1);
    demo::hello<<<1, 1>>>();
    mixed<<<1, 1>>>(0, 0, results.data());
    return static_cast<int>(cudaDeviceSynchronize());
}
"""

HEADER = """#pragma once

static __device__ __forceinline__ float sample(cudaTextureObject_t texture, float x) {
    return tex1DLod<float>(texture, x, 1.0f);
}
"""

FETCH = "tex.2d.v4.f32.f32"
KERNEL = "__global__ void k(cudaTextureObject_t t, float *out, int n) {{\n{}\n}}\n"


def line_of(comment):
    return 1 + next(i for i, line in enumerate(PROGRAM.splitlines()) if line.endswith("// " + comment))


def write_program(folder, change=lambda text: text):
    folder.mkdir(exist_ok=True)
    (folder / "sampling.cuh").write_bytes(change(HEADER).encode())
    (folder / "program.cu").write_bytes(change(PROGRAM).encode())
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_program(tmp_path_factory.mktemp("program"))


@pytest.fixture(scope="module")
def report(inspect, folder):
    return inspect("program.cu", cwd=folder)


@pytest.fixture
def source(save):
    return lambda contents, name="k.cu": save(contents, name)


def test_a_whole_program(report, uses):
    hello = (1, [line_of("hello")])
    assert uses(report, "demo::hello()") == {"llvm.nvvm.read.ptx.sreg.tid.x": hello, "vprintf": hello}
    assert uses(report, "void mixed<float>(") == {
        FETCH: (2, [line_of("first"), line_of("second")]),
        "tex.level.1d.v4.f32.f32": (1, [line_of("helper")]),
        "corner(unsigned long long)": (1, [line_of("call")]),
        "elsewhere(float)": (1, [line_of("math")]),
        "llvm.nvvm.sin.approx.f": (1, [line_of("math")]),
        "membar.gl": (1, [line_of("asm")]),
        "sust.b.1d.b32.zero": (1, [line_of("write")]),
        "suld.b.1d.b32.clamp": (1, [line_of("write") + 1]),
    }
    assert uses(report, "corner(") == {"tld4.b.2d.v4.f32.f32": (1, [line_of("corner")])}
    assert uses(report, "sample(") == {"tex.level.1d.v4.f32.f32": (1, [4])}
    assert {(f["name"].split("(")[0], f["kind"], f["file"], f["inlined"]) for f in report["functions"]} == {
        ("demo::hello", "kernel", "program.cu", False),
        ("void mixed<float>", "kernel", "program.cu", False),
        ("corner", "device", "program.cu", False),
        ("sample", "device", "./sampling.cuh", True),
    }
    assert report["warnings"] == []


def test_the_table(texprobe, folder):
    shown = texprobe("inspect", "program.cu", cwd=folder).stdout
    assert f"kernel demo::hello()  program.cu:{line_of('hello') - 1}\n" in shown
    assert re.search(rf"1 +{line_of('hello')} +external +vprintf\n", shown)
    assert re.search(rf"2 +{line_of('first')}, {line_of('second')} +asm +{FETCH} \{{%0", shown)


def test_the_counts_are_those_of_clangs_own_optimiser(inspect, llvm, cuda_home, source, root):
    path = source(
        KERNEL.format("""for (int i = 0; i < 6; i++) out[i] = sqrtf(tex2D<float>(t, i, threadIdx.y));
                         for (int i = 0; i < n; i++) out[i] += powf(tex1Dfetch<float>(t, i), blockDim.x);""")
    )
    flags = ["--cuda-device-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={cuda_home}", "-w", "-O2"]
    ir = llvm("clang++", *flags, "-idirafter", root / "probes/shims/missing", "-S", "-emit-llvm", "-o-", path)
    expected = collections.Counter(re.findall(r'call .*?(?:@(?=llvm\.nvvm)|asm[ a-z]*")([\w.]+)', ir))
    (kernel,) = inspect(path)["functions"]
    assert {use["name"]: use["count"] for use in kernel["uses"]} == expected
    assert expected[FETCH] == 6


def test_levels_and_flags(inspect, uses, source, tmp_path):
    (tmp_path / "headers").mkdir()
    source("#define TIMES (FACTOR * 2)\n", "headers/times.h")
    path = source(
        "#include <times.h>\n"
        + KERNEL.format("for (int i = 0; i < TIMES; i++) out[i] = tex2D<float>(t, i, 0);")
    )
    flags = ["--", "-I", tmp_path / "headers", "-DFACTOR=2"]
    assert uses(inspect(path, "--no-cache", *flags), "k(") == {FETCH: (4, [3])}
    report = inspect(path, "--no-cache", "-O0", "--arch", "sm_80", *flags)
    assert (uses(report, "k("), report["arch"], report["level"]) == ({FETCH: (1, [3])}, "sm_80", "-O0")


def test_texprobes_own_headers_need_no_flag_and_count_as_the_callers(inspect, uses, source):
    report = inspect(
        source("#include <texprobe/device.h>\n" + KERNEL.format("*out = tp_tex2D_float(t, 1, 2);"))
    )
    assert len(report["functions"]) == 1
    assert uses(report, "k(") == {FETCH: (1, [3])}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("bom", lambda text: "\ufeff" + text),
        ("crlf", lambda text: text.replace("\n", "\r\n")),
        ("sp ace é 漢 $#", str),
    ],
)
def test_files_as_people_save_them(inspect, report, tmp_path, name, change):
    folder = write_program(tmp_path / name, change)
    other = inspect(folder / "program.cu")
    assert other["functions"][0]["file"] == str(folder / "program.cu")
    assert [(f["name"], f["line"], f["uses"]) for f in other["functions"]] == [
        (f["name"], f["line"], f["uses"]) for f in report["functions"]
    ]


def test_source_on_stdin(inspect, uses):
    assert uses(inspect("-", input=KERNEL.format("*out = tex2D<float>(t, 1, 2);")), "k(") == {FETCH: (1, [2])}


def test_a_sum_that_is_never_stored(texprobe, source):
    path = source(
        KERNEL.format("float sum = 0;\nfor (int i = 0; i < 1000; i++) sum += tex2D<float>(t, i, 0);")
    )
    said = texprobe("inspect", path).stderr
    assert said.count("warning") == 1
    assert f"{path}:3: warning: the fetch {FETCH} in k(" in said
    assert "does not survive into the PTX, so timing it measures nothing" in said


LOST = """__device__ float one(cudaTextureObject_t t, float x) { return tex2D<float>(t, x, 0); }
__global__ void kept(cudaTextureObject_t t, float *out) { *out = tex2D<float>(t, 0, 0) + one(t, 1); }
__global__ void through_math(cudaTextureObject_t t) { float v = sqrtf(tex2D<float>(t, 0, 0)); }
__global__ void through_helper(cudaTextureObject_t t) { one(t, 2); }
__global__ void unreached(cudaTextureObject_t t, float *o) { int n = 0; if (n) *o = tex2D<float>(t, 0, 0); }
__global__ void last_only(cudaTextureObject_t t, float *o) { for (int i = 0; i < 4; i++) *o = one(t, i); }
__global__ void in_branches(cudaTextureObject_t t, float *out, int n) {
    if (n) out[0] = tex2D<float>(t, 0, 0);
    else out[1] = 2 * tex2D<float>(t, 0, 0);
}
__global__ void surface_read(cudaSurfaceObject_t s, int *out, int mode) { *out = surf1Dread<int>(s, 0); }
"""


def test_warnings_agree_with_clangs_ptx(inspect, llvm, cuda_home, source, root):
    path = source(LOST)
    warnings = inspect(path)["warnings"]
    assert {(w["kind"], w["function"].split("(")[0], w["line"]) for w in warnings} == {
        ("lost_fetch", "through_math", 3),
        ("lost_fetch", "through_helper", 4),
        ("lost_fetch", "unreached", 5),
        ("lost_fetch", "last_only", 6),
    }
    assert "in 3 of its 4 copies" in next(w["message"] for w in warnings if w["line"] == 6)
    flags = ["--cuda-device-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={cuda_home}", "-w", "-O2"]
    ptx = llvm("clang++", *flags, "-idirafter", root / "probes/shims/missing", "-S", "-o-", path)
    counts = {
        re.match(r"\D+?(?=y(P|\())", body)[0]: body.count(FETCH)
        for body in re.split(r"\.entry _Z\d+", ptx)[1:]
    }
    assert counts["kept"] == 2
    assert (counts["through_math"], counts["through_helper"], counts["unreached"], counts["last_only"]) == (
        0,
        0,
        0,
        1,
    )


def test_a_texture_reference(texprobe, inspect, uses, source):
    text = "texture<float, 2> image;\n" + KERNEL.format("*out = tex2D(image, 1, 2);")
    said = texprobe("inspect", source(text), status=2).stderr
    assert "k.cu:1:1: error" in said
    assert "CUDA 12 removed" in said
    assert "#include <texprobe/legacy.h>" in said
    assert uses(inspect(source("#include <texprobe/legacy.h>\n" + text)), "k(")[FETCH] == (1, [4])


def test_another_removed_name_gets_its_own_advice(texprobe, source):
    path = source(KERNEL.format("*out = float2int(*out);"))
    said = texprobe("inspect", path, "--compiler", "clang", status=2).stderr
    assert "New code calls the intrinsic" in said
    assert "put texprobe-legacy before this command" in said


def test_a_compile_error_points_at_the_users_line(texprobe, source):
    path = source(KERNEL.format("*out = missing + 1;"))
    done = texprobe("inspect", path, status=2)
    assert f"{path}:2:8: error: use of undeclared identifier 'missing'" in done.stderr
    assert "^" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (b"\x7fELF\2\1\1\0\0\0", "is a binary file"),
        (KERNEL.encode("utf-16"), "UTF-16"),
        (KERNEL.format("*out = 1;").encode()[:-8], "expected"),
        (b'#include "absent.h"\n', "-I include"),
    ],
)
def test_bad_source(texprobe, source, contents, cause):
    assert cause in texprobe("inspect", source(contents), status=2).stderr


def test_what_is_no_source_file(texprobe, source, tmp_path):
    assert "No such file" in texprobe("inspect", tmp_path / "absent.cu", status=2).stderr
    assert "is a directory" in texprobe("inspect", tmp_path, status=2).stderr
    assert "no .target" in texprobe("inspect", source(".version 8.0\n", "k.ptx"), status=2).stderr
    assert 'after "--"' in texprobe("inspect", source("int x;"), "other.cu", status=2).stderr
    with source(b"").open("wb") as file:
        file.truncate(65 << 20)
    assert "larger than 64 MiB" in texprobe("inspect", tmp_path / "k.cu", status=2).stderr


def test_host_code_alone(texprobe, source):
    assert "no kernel or device function" in texprobe("inspect", source("int main() {}\n")).stdout


def test_a_type_without_an_overload_gets_advice_in_a_file_too(texprobe, save):
    path = save("__global__ void k(double *out) { *out = tex2D<double>(1, 0, 0); }", "double.cu")
    assert "no overload tex2D<double>. Use tex2D<int2>" in texprobe("inspect", path, status=2).stderr
