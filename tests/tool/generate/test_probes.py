"""generate --probe: a user's functions become wrappers, or are refused at their line."""

import json
import re
from pathlib import Path

import pytest

SHAPES = Path(__file__).with_name("shapes.cu")
CALLS = {
    "declared_first": ("unsigned *out, unsigned x", "*out = F(x)"),
    "conversions": ("double *out, signed char a, unsigned short b, float c", "*out = F(a, b, c)"),
    "constants": ("float *out, float x", "*out = F(x)"),
    "pointers": ("const float *from, float2 *to", "F(from, to)"),
    "padded": ("float *out, float x", "float4 v = F(x, 1); *out = v.x + v.y * v.z + v.w"),
    "selected": ("int3 *out, float x", "*out = make_int3(F(x, 5), F(x, -1), F(x, 9))"),
    "rounded": ("int2 *out, float x", "*out = make_int2(F(x, Round(0)), F(x, Round(1)))"),
    "scaled": ("float2 *out, float x", "*out = make_float2(F(x, Scale(0)), F(x, Scale(1)))"),
    "shuffled": ("int *out, int a, int b", "*out = F(a, b)"),
    "composed": ("float *out, cudaTextureObject_t image, float2 at", "*out = F(image, at)"),
    "quoted::text": ("unsigned *out", "*out = F()"),
    "byte_permute": ("unsigned *out, unsigned a, unsigned b, unsigned c", "*out = F(a, b, c)"),
    "thread_x": ("unsigned *out", "*out = F()"),
    "fast_tanh": ("float *out, float x", "*out = F(x)"),
}


@pytest.fixture(scope="module")
def wrapped(texprobe, root, tmp_path_factory):
    """The output for the shapes, saved as on Windows, and for the manual's example."""
    folder = tmp_path_factory.mktemp("probes")
    shapes = folder / 'a "dir" é' / "my shapes.cu"
    shapes.parent.mkdir()
    shapes.with_name("beside.cuh").write_text("")
    source = '#include "beside.cuh"\n' + SHAPES.read_text()
    shapes.write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    example = root / "docs/examples/my_instructions.cu"
    texprobe("generate", "--out", "wrappers", "--probe", shapes, "--probe", example, cwd=folder)
    return folder / "wrappers"


def test_the_catalog_describes_them(wrapped):
    catalog = json.loads((wrapped / "catalog.json").read_text())
    ours = {w["name"]: w for w in catalog["wrappers"] if w["origin"] == "user"}
    instructions = {i["id"]: i for i in catalog["instructions"]}
    assert ours.keys() == {"tp_" + name.replace("::", "_") for name in CALLS}
    assert {w["family"] for w in ours.values()} == {"my_shapes", "my_instructions"}
    assert (ours["tp_fast_tanh"]["min_arch"], ours["tp_thread_x"]["min_arch"]) == (75, 0)
    assert ours["tp_selected"]["selector"] == {"parameter": "mode", "cases": [-1, 5, 0]}
    assert instructions["tp_thread_x"]["intrinsic"] == "llvm.nvvm.read.ptx.sreg.tid.x"
    assert instructions["tp_shuffled"]["volatile"] and instructions["tp_pointers"]["clobbers_memory"]
    assert "volatile" not in instructions["tp_thread_x"]


def test_each_gives_the_machine_code_of_the_function_itself(wrapped, run, root, tmp_path, machine_code):
    def compile_calls(name, prelude, spell):
        kernels = [
            f'extern "C" __global__ void k{i}({parameters}) {{ {call.replace("F", spell(function))}; }}'
            for i, (function, (parameters, call)) in enumerate(CALLS.items())
        ]
        source = tmp_path / f"{name}.cu"
        source.write_text("\n".join([*prelude, *kernels]))
        flags = ["-arch=sm_90", "-Werror=all-warnings", "-cubin", "-I", wrapped / "include"]
        run("nvcc", *flags, source, "-o", source.with_suffix(".cubin"))
        return machine_code(source.with_suffix(".cubin"))

    originals = [f'#include "{path}"' for path in (SHAPES, root / "docs/examples/my_instructions.cu")]
    theirs = compile_calls("theirs", originals, str)
    prelude = ["#include <texprobe/device.hpp>", "typedef int Round, Scale;"]
    ours = compile_calls("ours", prelude, lambda f: "tp::" + f.replace("::", "_"))
    assert len(ours) == len(CALLS)
    assert [name for i, name in enumerate(CALLS) if ours[f"k{i}"] != theirs[f"k{i}"]] == []


MOVE = 'asm("mov.b32 %0, %0;" : "+r"(x));'
CASES = f"switch (m) {{ case 0: {MOVE} break; case 1: {MOVE} break;"


# Each function, the text that the caret must point at, and the reason. NAME becomes a name of its own.
REFUSALS = [
    (
        f"int NAME(int x) {{ {MOVE} return x + 1; }}",
        "+ 1",
        "`add` is more than an instruction or a conversion",
    ),
    (f"int NAME(int *p, int x) {{ {MOVE} return p[x]; }}", "p[x]", "computes an address"),
    (f"int NAME(int x) {{ {MOVE} return (int)sinf((float)x); }}", "sinf", "neither inline asm nor"),
    (f"int NAME(int x) {{ {MOVE} if (x) return 1; return x; }}", "x) return", "known only at run time"),
    (f"int NAME(int x) {{ for (;;) {MOVE} }}", None, "loops or recurses"),
    ("int NAME(int x) { return x; }", None, "no inline asm and no nvvm intrinsic"),
    (f"int NAME(int x, int m) {{ if (m) {MOVE} {MOVE} return x; }}", "m) asm", "cases differ"),
    (f"int NAME(int x, int m) {{ {CASES} default: return -x; }} return x; }}", "-x", "`sub` is more"),
    (f"int NAME(int x, int m) {{ {CASES} }} return x; }}", "switch", "cases differ"),
    (f"int NAME(int x, int m) {{ if (m < 2) {MOVE} return x; }}", "< 2", "Write a `switch`"),
    (f"int NAME(int x, int m) {{ if ((char)m == 2) {MOVE} return x; }}", "== 2", "after a conversion"),
    (
        f"int NAME(int x, int m, int k) {{ if (m) {MOVE} if (k) {MOVE} return x; }}",
        "k) asm",
        "on one argument",
    ),
    (
        'void NAME(int x) { asm volatile("bar.sync %0;" :: "n"(x)); }',
        "asm",
        'constraint "n" needs a constant',
    ),
    ('int NAME(int x) { asm("add.s32 %0, %0, %n1;" : "+r"(x) : "n"(2)); return x; }', "asm", "a modifier"),
    (
        'int NAME(int x) { asm("mov.b32 %0, %1;" : "=r"(x) : "c"((char)x)); return x; }',
        "asm",
        "the constraint",
    ),
    ('int NAME(int x) { asm("no.such %0;" : "+r"(x)); return x; }', None, "ptxas says: "),
    ('int NAME(int x) { asm("mov.b32 %0 %0;" : "+r"(x)); return x; }', None, "ptxas says: Parsing error"),
    (f"int handle(int x) {{ {MOVE} return x; }}", "handle", "tp_handle is the name of a type"),
    ("int NAME(int x);", None, "declared, but not defined"),
    ("int NAME(int x) { __device__ int g(int); return g(x); }", "g(x)", "calls g(int),"),
    (
        "enum A { fast_path }; enum B { FastPath = 1 }; int NAME(A a, B b);",
        None,
        "share the name of fast_path",
    ),
    ("enum E { a }; namespace n { enum E { b }; } int NAME(E x, n::E y);", None, "another enum is named E"),
    ("int NAME(int *&x) { return 0; }", None, "the type int *&"),
    ("int tex2D_float(int x) { return x; }", "tex2D_", "a wrapper named tp_tex2D_float already"),
    ("int größe(int x) { return x; }", "größe", "Use ASCII"),
]


def test_one_run_names_every_refusal_at_its_line(texprobe, tmp_path):
    lines = [
        re.sub(r"\w+ [^ (]+\(", r"__device__ \g<0>", line.replace("NAME", f"f{number}"), count=1)
        for number, (line, _, _) in enumerate(REFUSALS)
    ]
    (tmp_path / "bad.cu").write_text(
        "\n".join([*lines, f"__device__ int good(int x) {{ {MOVE} return x; }}"])
    )
    stderr = texprobe("generate", "--probe", "bad.cu", cwd=tmp_path, status=2).stderr
    refusals = re.findall(r"bad\.cu:(\d+):(\d+): (.*)\n(.*)\n *\^", stderr)
    assert [int(number) for number, *_ in refusals] == list(range(1, len(lines) + 1))
    for (_, column, message, shown), line, (_, caret, reason) in zip(refusals, lines, REFUSALS):
        assert reason in message and shown == line
        assert caret is None or int(column) == line.index(caret) + 1, line
    assert f"{len(lines)} of {len(lines) + 1} functions cannot be wrapped" in stderr
    assert not (tmp_path / "generated").exists()


@pytest.mark.parametrize(
    "line, reason",
    [
        ("__device__ int f(int x) { return y; }", "bad.cu:2:34: error: use of undeclared identifier 'y'"),
        ("__device__ nothing f(int x);", "bad.cu:2:12: error: unknown type name"),
    ],
)
def test_a_file_that_does_not_compile(texprobe, tmp_path, line, reason):
    (tmp_path / "bad.cu").write_text(f"// a comment\n{line}\n")
    message = texprobe("generate", "--probe", "bad.cu", cwd=tmp_path, status=2).stderr
    assert reason in message and line in message


@pytest.mark.parametrize(
    "contents, reason",
    [
        (None, "cannot read"),
        (b"", "defines no function to wrap"),
        (b"__global__ void kernel() {}", "defines no function to wrap"),
        ("__device__ int f();".encode("utf-16"), "save it as UTF-8"),
        (65 << 20, "larger than 64 MiB"),
    ],
)
def test_a_file_that_is_no_probe(texprobe, tmp_path, contents, reason):
    if contents is not None:
        with (tmp_path / "bad.cu").open("wb") as file:
            file.truncate(contents) if isinstance(contents, int) else file.write(contents)
    assert reason in texprobe("generate", "--probe", "bad.cu", cwd=tmp_path, status=2).stderr


def test_too_many_wrappers_are_refused_before_any_is_compiled(texprobe, catalog, tmp_path):
    count = 20001 - len(catalog["wrappers"])
    (tmp_path / "many.cu").write_text("".join(f"__device__ void f{i}();\n" for i in range(count)))
    message = texprobe("generate", "--probe", "many.cu", cwd=tmp_path, status=2).stderr
    assert "20001 wrappers, and the limit is 20000" in message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "enum E { Inline }; __device__ int f(int x, E)",
            "a TP_INLINE of its own. Rename the value Inline of E",
        ),
        ("__device__ int char_of_int4(int x)", "a tp_char_of_int4 of its own. Rename that function"),
    ],
)
def test_a_name_that_the_header_uses_is_refused(unchecked, tmp_path, source, message):
    assert message in unchecked(tmp_path, f"{source} {{ {MOVE} return x; }}", status=2).stderr
    assert not (tmp_path / "generated").exists()


def wrapped_asm(folder):
    return (folder / "generated/include/texprobe/device/wrappers/mine.h").read_text()


@pytest.fixture(scope="module")
def unchecked(texprobe, cuda_home, tmp_path_factory):
    """Runs `generate` on a source, with a toolkit that has ptxas but no nvcc, which is also quicker."""
    toolkit = tmp_path_factory.mktemp("toolkit")
    include = next(cuda_home.glob("targets/*/include/cuda.h"), cuda_home / "include/cuda.h").parent
    (toolkit / "bin").mkdir()
    for name, target in {
        "include": include,
        "nvvm": cuda_home / "nvvm",
        "bin/ptxas": cuda_home / "bin/ptxas",
    }.items():
        (toolkit / name).symlink_to(target)

    def generate(folder, source, **options):
        (folder / "mine.cu").write_text(source)
        argv = ["--only", "c", "--probe", "mine.cu", "--cuda-path", toolkit]
        return texprobe("generate", *argv, cwd=folder, **options)

    return generate


def test_without_nvcc_it_says_so_and_no_value_replaces_the_runtimes(unchecked, run, root, tmp_path):
    source = f"enum class Filter {{ linear }}; __device__ int f(int x, Filter) {{ {MOVE} return x; }}"
    assert "the wrappers of your probes are unchecked" in unchecked(tmp_path, source).stderr
    assert "mov.b32" in wrapped_asm(tmp_path)
    gcc = ["gcc", "-fsyntax-only", "-xc", "-Igenerated/include", f"-I{root}/src/runtime/include", "-"]
    base = "#include <texprobe/device/base.h>\n"
    run(*gcc, input=base + '_Static_assert(TP_FILTER_LINEAR == 0, "");', cwd=tmp_path)
    clash = run(*gcc, input="#include <texprobe/runtime.h>\n" + base, cwd=tmp_path, status=1)
    assert re.search("redeclaration of .*TP_FILTER_LINEAR", clash.stderr)


def test_overloads_have_names_of_their_own_and_a_reference_is_a_value_where_it_can_be(unchecked, tmp_path):
    source = f"""enum Way {{ up }};
        __device__ int f(int x, const int &y) {{ {MOVE} return y; }}
        __device__ int f(const int (&v)[2]) {{ int x = v[1]; {MOVE} return x; }}
        __device__ int f(float x) {{ asm("abs.f32 %0, %0;" : "+f"(x)); return x; }}
        __device__ int late(const Way &way, const int2 &v) {{ int x = v.x; __syncthreads(); return way; }}"""
    unchecked(tmp_path, source)
    assert re.findall(r"^TP_INLINE int (.*) {", wrapped_asm(tmp_path), re.M) == [
        "tp_f_float(float x)",
        "tp_f_int_int(int x, int y)",
        "tp_f_int_ptr(const int *v)",
        "tp_late(const int *way, int2 v)",
    ]


def test_a_header_that_appears_is_noticed(texprobe, tmp_path):
    (tmp_path / "mine.cu").write_text("""#if __has_include("settings.h")
        #include "settings.h"
        #else
        #define OPCODE "not.b32"
        #endif
        __device__ int f(int x) { asm(OPCODE " %0, %0;" : "+r"(x)); return x; }""")
    argv = ["generate", "--only", "c", "--probe", "mine.cu"]
    texprobe(*argv, cwd=tmp_path)
    (tmp_path / "settings.h").write_text('#define OPCODE "brev.b32"')
    assert "wrappers/mine.h" in texprobe(*argv, "--check", cwd=tmp_path, status=1).stdout


def test_a_wrapper_that_nvcc_contradicts_is_not_written(texprobe, tmp_path):
    """The last two lines are plain to clang, and would leave the file unchecked if nvcc got no help."""
    (tmp_path / "mine.cu").write_text("""#ifdef __clang__
        #define STEP "1"
        #else
        #define STEP "2"
        #endif
        __device__ int f(int x) { asm("add.s32 %0, %0, " STEP ";" : "+r"(x)); return x; }
        constexpr uint32_t twice(uint32_t x) { return 2 * x; }
        __global__ void kernel(uint32_t *x) { *x = twice(*x); }""")
    message = texprobe("generate", "--probe", "mine.cu", cwd=tmp_path, status=2).stderr
    found = re.search(
        r"mine.cu:6:.*x = (\w+), result is (\w+) in the source and (\w+) in the C wrapper", message
    )
    x, source, wrapper = (int(number, 16) for number in found.groups())
    assert (source, wrapper) == (x + 2, x + 1) and not (tmp_path / "generated").exists()


def test_keep_going_writes_the_rest_and_nvcc_supplies_what_clang_lacks(texprobe, run, cuda_home, tmp_path):
    if "sm_110" not in run(cuda_home / "bin/nvcc", "--list-gpu-code").stdout:
        pytest.skip("nvcc is older than 13.0")
    (tmp_path / "mine.cu").write_text(f"""#if __CUDA_ARCH__ >= 1100
        __device__ float2 both(float2 a, float2 b) {{ return __fadd2_rn(a, b); }}
        __device__ int plain(int x) {{ {MOVE} return x; }}
        __device__ int next(int x) {{ return x + 1; }}
        #endif""")
    said = texprobe("generate", "--keep-going", "--only", "c", "--probe", "mine.cu", cwd=tmp_path).stderr
    assert re.findall(r"warning: no wrapper for (\w+): its `add`.*\(line (\d+)\)", said) == [("next", "4")]
    assert "add.rn.f32x2" in wrapped_asm(tmp_path) and 'TP_ASM("mov.b32 %0, %0;"' in wrapped_asm(tmp_path)
    catalog = json.loads((tmp_path / "generated/catalog.json").read_text())
    assert [w["min_arch"] for w in catalog["wrappers"] if w["origin"] == "user"] == [110, 110]


def test_a_reference_is_read_again_in_what_nvcc_lowers(texprobe, early_clobbers, tmp_path):
    """`d` may be `a`. clang sends these calls to libdevice, so nvcc supplies the asm."""
    (tmp_path / "mine.cu").write_text("""
        __device__ void twice(float &d, float &e, const float &a) { d = fmaf(a, a, a); e = fmaf(a, a, a); }
        __device__ void cross(float2 &d, const float2 &a) { d.x = rintf(a.y); d.y = rintf(a.x); }
        __device__ float late(const float &a) { float b = rintf(a); __syncthreads(); return fmaf(a, b, b); }
        __device__ float pure(const float &a) { return fmaf(a, a, a); }""")
    texprobe("generate", "--only", "c", "--probe", "mine.cu", cwd=tmp_path)
    assert re.findall(r"^TP_INLINE \w+ (.*) {", wrapped_asm(tmp_path), re.M) == [
        "tp_cross(float2 *d, const float2 *a)",
        "tp_late(const float *a)",
        "tp_pure(float a)",
        "tp_twice(float *d, float *e, const float *a)",
    ]


def test_a_reference_that_only_nvcc_reads_again_is_found_out(texprobe, tmp_path):
    (tmp_path / "mine.cu").write_text("""
        __device__ void f(int &d, int &e, const int &a) {
            int x = a, y;
            asm("not.b32 %0, %1;" : "=r"(y) : "r"(x));
            d = y;
        #ifndef __clang__
            x = a;
        #endif
            e = x;
        }""")
    said = texprobe("generate", "--only", "c", "--probe", "mine.cu", cwd=tmp_path, status=2).stderr
    assert "with arguments that lie where its pointers point" in said
