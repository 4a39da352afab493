"""`inspect` on LLVM IR and bitcode, which need neither clang nor a toolkit."""

import json
import random

import pytest

FETCH = "llvm.nvvm.tex.unified.2d.v4f32.f32"
TEXEL = "{ float, float, float, float }"

# As older compilers write it: typed pointers, a kernel named in metadata, and each of Rust's manglings.
OLD = f"""; ModuleID = 'old'
target triple = "nvptx64-nvidia-cuda"

define void @_ZN4demo6kernel17h0123456789abcdefE(i64 %t, float* %out, void ()* %callback) {{
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %again = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %texel = call {TEXEL} @{FETCH}(i64 %t, float 0.0, float 1.0)
  %x = extractvalue {TEXEL} %texel, 0
  %root = call float @llvm.sqrt.f32(float %x)
  store float %root, float* %out
  call void %callback()
  call void @_RNvCs1234_4demo6helper(i64 %t)
  ret void
}}

define void @_RNvCs1234_4demo6helper(i64 %t) {{
  %unused = call i32 asm "suld.b.1d.b32.trap {{$0}}, [$1, {{$2}}];", "=r,l,r"(i64 %t, i32 0)
  %kept = call i16 asm sideeffect "suld.b.1d.b16.trap {{$0}}, [$1, {{$2}}];", "=h,l,r"(i64 %t, i32 0)
  %n = call i32 @vprintf(i8* null, i8* null)
  ret void
}}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare {TEXEL} @{FETCH}(i64, float, float)
declare float @llvm.sqrt.f32(float)
declare i32 @vprintf(i8*, i8*)

!nvvm.annotations = !{{!0}}
!0 = !{{void (i64, float*, void ()*)* @_ZN4demo6kernel17h0123456789abcdefE, !"kernel", i32 1}}
"""


@pytest.fixture(scope="module")
def bitcode(llvm, tmp_path_factory):
    path = tmp_path_factory.mktemp("bitcode") / "old.bc"
    llvm("llvm-as", "-o", path, input=OLD)
    return path.read_bytes()


def test_ir_from_an_older_compiler(inspect, uses, save):
    report = inspect(save(OLD), env={"PATH": "/nonexistent", "CUDA_HOME": "/nonexistent"})
    assert [(function["name"], function["kind"]) for function in report["functions"]] == [
        ("demo::kernel::h0123456789abcdef", "kernel"),
        ("demo::helper", "device"),
    ]
    assert [(use["kind"], use["name"], use["count"]) for use in report["functions"][0]["uses"]] == [
        ("intrinsic", "llvm.nvvm.read.ptx.sreg.tid.x", 2),
        ("intrinsic", FETCH, 1),
        ("indirect", "", 1),
        ("call", "demo::helper", 1),
    ]
    assert uses(report, "demo::helper")["vprintf"] == (1, [])
    (warning,) = report["warnings"]
    assert "suld.b.1d.b32.trap in demo::helper does not survive" in warning["message"]


def test_every_form_gives_the_same_answer(inspect, save, bitcode):
    expected = inspect(save(OLD))["functions"]
    assert inspect(save(bitcode, "module.bc"))["functions"] == expected
    assert inspect(save(bitcode, "no extension é"))["functions"] == expected
    assert inspect(save("\ufeff" + OLD.replace("\n", "\r\n"), "MODULE.LL"))["functions"] == expected
    assert inspect("-", input=OLD)["functions"] == expected


def test_a_warning_for_an_intrinsic_agrees_with_llc(inspect, llvm, save):
    unused = OLD.replace("store float %root, float* %out", "")
    for text in (OLD, unused):
        is_lost = "tex.2d.v4.f32.f32" not in llvm("llc", "-mcpu=sm_90", input=text)
        assert any(FETCH in warning["message"] for warning in inspect(save(text))["warnings"]) == is_lost
        assert is_lost == (text is unused)


def test_a_function_copied_out_of_a_host_module(inspect, uses, save):
    report = inspect(
        save("""define swiftcc void @julia_f_1(i64 %"t::U") #0 {
          fence syncscope("singlethread") seq_cst
          %v = call i32 asm "suld.b.1d.b32.trap {$0}, [$1, {$2}];", "=r,l,r"(i64 %"t::U", i32 0), !tbaa !7
          call void @j_println_2(ptr @"jl_global#3.jit")
          ret void
        }""")
    )
    assert uses(report, "julia_f_1") == {"suld.b.1d.b32.trap": (1, []), "j_println_2": (1, [])}
    assert [warning["kind"] for warning in report["warnings"]] == ["lost_fetch"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"=h,l,r"', '"=Q,l,r"', "constraint 'Q'"),
        ("call void %callback()", "call void @llvm.x86.sse2.pause()", "Cannot select"),
        ("float @llvm.sqrt.f32(float %x)", "float @llvm.sqrt.f32(float %root)", "verifier"),
    ],
)
def test_the_report_outlasts_the_back_end(inspect, uses, save, old, new, cause):
    report = inspect(save(OLD.replace(old, new)))
    assert uses(report, "demo::kernel")[FETCH] == (1, [])
    (warning,) = report["warnings"]
    assert warning["kind"] == "unchecked"
    assert cause in warning["message"]


def test_names_stay_text(texprobe, save):
    name = r"a\1B[31m\0Ab\22\C2\9B"
    path = save(
        f"""define void @"{name}"(i64 %t) {{
          call void @"caf\\E9\\9B"()
          %v = call i32 asm "suld.b.1d.b32.trap {{$0}}, [$1, {{0}}]; // \\1B]0;title\\07", "=r,l"(i64 %t)
          ret void
        }}""",
        "e\033[2J.ll",
    )
    for flags in ([], ["--json"]):
        done = texprobe("inspect", path, *flags)
        assert all(character == "\n" or " " <= character <= "~" for character in done.stdout + done.stderr)
        assert done.stderr.count("\n") == 1
    (function,) = json.loads(done.stdout)["functions"]
    assert function["name"] == 'a\033[31m\nb"\x9b'
    assert function["uses"][0]["name"] == r"caf\xe9\x9b"


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("empty.ll", b"", "is empty"),
        ("empty.bc", b"", "is empty"),
        ("binary.ll", bytes(range(256)), "is a binary file"),
        ("binary.bc", bytes(range(256)), "is a binary file, and not bitcode"),
        ("magic.bc", b"BC\xc0\xde", "cannot read"),
        ("colour.ll", OLD.replace("define", "\033[95mdefine\033[39m"), "colour codes"),
        ("prose.ll", b"Dear reader,\n", "prose.ll:1:1: error"),
        ("head.ll", OLD[: OLD.index("define")], "ends before its first function"),
        ("middle.ll", OLD[: OLD.index("store")], "middle.ll:10:"),
        ("tail.ll", OLD[: OLD.index("declare")], "truncated"),
    ],
)
def test_bad_ir(texprobe, save, name, contents, cause):
    done = texprobe("inspect", save(contents, name), status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_limit_and_flags(texprobe, save):
    assert "read as it is" in texprobe("inspect", save(OLD), "-O3", status=2).stderr
    path = save(b"")
    with path.open("wb") as file:
        file.truncate(513 << 20)
    assert "larger than 512 MiB" in texprobe("inspect", path, status=2).stderr


def test_truncated_bitcode(texprobe, save, bitcode):
    for size in range(5, len(bitcode) - 16, len(bitcode) // 12):
        assert "truncated" in texprobe("inspect", save(bitcode[:size], "cut.bc"), status=2).stderr


def test_damaged_bitcode_never_crashes(texprobe, save, bitcode):
    chance = random.Random(1)
    for _ in range(60):
        damaged = bytearray(bitcode)
        for _ in range(2):
            damaged[chance.randrange(4, len(damaged))] = chance.randrange(256)
        done = texprobe(
            "inspect", save(bytes(damaged), "damaged.bc"), status=None, env={"TEXPROBE_TIMEOUT": 5}
        )
        assert done.returncode == 0 or (done.returncode == 2 and "cannot read" in done.stderr)


def test_a_name_with_a_concept_is_demangled(inspect, save):
    (function,) = inspect(save("define void @_Z1kITkSt14floating_pointfEvPT_(ptr %p) { ret void }"))[
        "functions"
    ]
    assert function["name"] == "void k<float>(float*)"
