"""`texprobe audit`, on the real headers and on faults that are planted in a copy; and `diff --all`."""

import json
import re

import pytest


def planted(name, signature, clang, nvcc):
    body = f"#ifdef __clang__\n{clang}\n#else\n{nvcc}\n#endif"
    return f"static inline __device__ {signature.format(name)} {{\n{body}\n}}\n"


def unary(opcode, constraint="f"):
    return f'auto r = x; asm("{opcode} %0, %1;" : "={constraint}"(r) : "{constraint}"(x)); return r;'


def load(qualifier, hint):
    return f'int r; asm {qualifier}("ld.global{hint}.s32 %0, [%1];" : "=r"(r) : "l"(p)); return r;'


FLOAT, BITS, POINTER = "float {}(float x)", "unsigned {}(unsigned x, unsigned y)", "int {}(int *p)"
VIDEO = 'unsigned r; asm("vadd4.u32.u32.u32.sat %0, %1, %2, %2;" : "=r"(r) : "r"(x), "r"(y)); return r;'
BYTEWISE = """unsigned r = 0;
for (int i = 0; i < 32; i += 8) r |= min((x >> i & 255) + (y >> i & 255), {}u) << i;
return r;"""
# The harm, and then what clang and nvcc each see.
FAULTS = {
    "swapped": ("values", BITS, "return x - y;", "return y - x;"),
    "one_edge": ("values", BITS, VIDEO, BYTEWISE.format(254)),
    "not_a_number": ("values", FLOAT, "return x < 0 ? 0 : x;", "return fmaxf(x, 0);"),
    "last_mode": ("values", "bool {}(Mode mode)", "return mode == THIRD;", "return false;"),
    "stale": ("effects", POINTER, load("", ".cv"), load("volatile", ".cv")),
    "narrow": ("effects", POINTER, "return atomicAdd_block(p, 1);", "return atomicAdd(p, 1);"),
    "unfenced": ("effects", POINTER, "return *p;", "__threadfence(); return *p;"),
    "other_lane": (
        "effects",
        BITS,
        "return __shfl_up_sync(~0u, x, y);",
        "return __shfl_down_sync(~0u, x, y);",
    ),
    "rough": ("precision", FLOAT, unary("rcp.approx.f32"), unary("rcp.rn.f32")),
    "rounded": ("precision", FLOAT, "return __fadd_rz(x, 0.1f);", "return __fadd_rn(x, 0.1f);"),
    "absent": ("missing", FLOAT, "__device__ float nowhere(float); return nowhere(x);", "return x;"),
    "uncached": ("speed", POINTER, "return *p;", load("", ".cs")),
    "respelled": (None, BITS, VIDEO, BYTEWISE.format(255)),
    "named_constant": (None, BITS, "return x + 32;", "return x + warpSize;"),
    "other_texel": ("effects", FLOAT, "return tex1D<float>(7, x);", "return tex1D<float>(7, x + 1);"),
    "rearranged": (
        None,
        BITS,
        "return (x | y) - (x & y);",
        'asm("xor.b32 %0, %0, %1;" : "+r"(x) : "r"(y)); return x;',
    ),
}


@pytest.fixture(scope="module")
def audit(texprobe):
    return lambda *argv, status=1: json.loads(texprobe("audit", "--json", *argv, status=status).stdout)


def harms(report):
    return {
        call.split("(")[0]: finding["harm"] for finding in report["findings"] for call in finding["calls"]
    }


def test_planted_faults_are_found_and_ranked(audit, small_toolkit, root):
    header = "".join(planted(name, *fault[1:]) for name, fault in FAULTS.items())
    # clang reads cuda_runtime.h before its own functions are declared, so these get a header of their own.
    toolkit = small_toolkit("template <class T> __device__ T generic(T x);")
    (toolkit / "include/cuda_planted_primitives.h").write_text(
        "enum Mode { FIRST, SECOND, THIRD };\n" + header
    )
    report = audit("--cuda-path", toolkit)
    assert harms(report) == {name: fault[0] for name, fault in FAULTS.items() if fault[0]}
    order = [finding["harm"] for finding in report["findings"]]
    assert order == sorted(order, key=["values", "effects", "precision", "missing", "speed"].index)
    assert (report["declared"], report["answered"], report["agreeing"]) == (len(FAULTS) + 1, len(FAULTS), 3)
    assert [entry["reason"] for entry in report["left_out"]] == ["it is a template"]

    x, y, clang, nvcc = (int(word, 0) for word in re.findall(r"\b\d\w*", report["findings"][0]["example"]))
    assert (clang, nvcc) == ((x - y) % 2**32, (y - x) % 2**32)
    page = (root / "docs/audit.md").read_text()
    assert [
        key for key in [*report, *report["findings"][0], *report["left_out"][0]] if f"`{key}`" not in page
    ] == []


def test_clangs_unsigned_atomics_are_one_family_with_a_reproducer(texprobe, audit, llvm, cuda_home, root):
    (finding,) = audit("atomicM??_*")["findings"]
    assert finding["harm"] == "values"
    assert len(finding["calls"]) == 8
    assert all("(unsigned" in call for call in finding["calls"])
    flags = [
        "-x",
        "cuda",
        "--cuda-device-only",
        "--cuda-gpu-arch=sm_90",
        f"--cuda-path={cuda_home}",
        "-w",
        "-O2",
    ]
    ptx = llvm(
        "clang++",
        *flags,
        "-idirafter",
        root / "probes/shims/missing",
        "-S",
        "-o-",
        "-",
        input=finding["reproducer"],
    )
    assert re.search(r"atom\.\w+\.min\.s32", ptx)
    assert finding["example"] in texprobe("audit", "atomicM??_*", status=1).stdout


def test_loads_that_cross_a_store_are_found_and_those_that_cannot_are_not(audit):
    (finding,) = (entry for entry in audit("__ldc[gv]")["findings"] if entry["harm"] == "effects")
    assert "__ldcg(const int *)" in finding["calls"]
    assert "__ldcv(const int *)" not in finding["calls"]


def test_video_instructions_agree_with_nvccs_other_spelling(audit):
    """clang has one instruction for each and nvcc a dozen others, which holds the emulator to both."""
    report = audit("__v[acmns]*[24]", status=0)
    assert report["agreeing"] == report["answered"] > 70


def test_a_pattern_that_matches_nothing(texprobe):
    assert "Did you mean atomicAdd?" in texprobe("audit", "atomcAdd", status=2).stderr


@pytest.mark.usefixtures("float_toolkit")
def test_diff_all(texprobe, small_toolkit, run, tmp_path, root):
    same = "static inline __device__ int same(int x) { return x + x; }\n"
    new = small_toolkit(
        same + "__device__ int gone(int);\ninline __device__ int edit(int x) { return x + 1; }"
    )
    old = tmp_path / "old"
    run("cp", "-a", new, old)
    small_toolkit(
        same.replace("x + x", "2 * x")
        + "__device__ int came(float);\ninline __device__ int edit(int x) { return x + 2; }"
    )
    (old / "include/old_texture_calls.h").touch()
    (new / "include/brand_new.h").touch()
    assert texprobe("diff", old, new, status=1).stdout == "removed  headers old_texture_calls.h\n"
    lines = texprobe("diff", old, new, "--all", status=1).stdout.splitlines()
    assert lines[:-1] == [
        "removed  headers old_texture_calls.h",
        "added    headers brand_new.h",
        "changed  headers cuda_runtime.h",
        "removed  gone(int)",
        "added    came(float)",
    ]
    x, after, before = map(
        int,
        re.fullmatch(
            r"changed  edit\(int\): values: edit\((\S+)\) returns (\S+) with the new and (\S+) with the old",
            lines[-1],
        ).groups(),
    )
    assert (before, after) == (x + 1, x + 2)
    assert "two toolkits" in texprobe("diff", root / "generated", new, "--all", status=2).stderr
