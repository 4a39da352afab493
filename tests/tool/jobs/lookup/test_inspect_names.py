"""`inspect` on calls, opcodes and intrinsics, and `list`."""

import json
import os
import pty
import re
import subprocess

import pytest

NO_TOOLS = {"PATH": "/nonexistent", "CUDA_HOME": "/nonexistent"}


def test_a_call_shows_all_that_a_binding_needs(texprobe):
    shown = texprobe("inspect", "tex2DLayered<float4>", env=NO_TOOLS).stdout
    for part in (
        "float4 tex2DLayered<float4>(cudaTextureObject_t texture, float x, float y, int layer)",
        "float4 tp_tex2DLayered_float4(tp_handle texture, float x, float y, int layer)",
        "tex.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];",
        "=f,=f,=f,=f,l,r,f,f",
        "declare { float, float, float, float } @llvm.nvvm.tex.unified.2d.array.v4f32.f32(i64, i32, float, ",
        "(i64 %texture, i32 %layer, float %x, float %y)",
    ):
        assert part in shown
    assert re.search(r"%5 +r +layer +layer.*before the coordinates", shown)
    assert re.search(r"%7 +f +y +y coordinate.*pad", shown)


@pytest.mark.parametrize(
    ("typed", "wrapper", "opcode"),
    [
        ("tex2D<unsigned char>", "tex2D_uchar", "tex.2d.v4.u32.f32"),
        ("tex2D<uchar>", "tex2D_uchar", "tex.2d.v4.u32.f32"),
        ("tp::tex2D<uint8_t>", "tex2D_uchar", "tex.2d.v4.u32.f32"),
        ("tp_tex2D_uchar", "tex2D_uchar", "tex.2d.v4.u32.f32"),
        ("tp_tex2D_sparse_int2", "tex2D_sparse_int2", "tex.2d.v4.s32.f32"),
        ("float v = tex2D<float>(t, x / 2, f(y, 1));", "tex2D_float", "tex.2d.v4.f32.f32"),
        ("tex2D<float>(t, x, y, &resident)", "tex2D_sparse_float", "tex.2d.v4.f32.f32"),
        ("tex2D<float>(t, x, y, resident)", "tex2D_sparse_float", "tex.2d.v4.f32.f32"),
        ("tex2D<float>(&result, t, x, y)", "tex2D_float", "tex.2d.v4.f32.f32"),
        ("tex2Dgather<int4>(t, x, y, 2)", "tex2Dgather_int4", "tld4.b.2d.v4.s32.f32"),
        ("tex2Dgather<int4>(t, x, y, which)", "tex2Dgather_int4", "tld4.r.2d.v4.s32.f32"),
        ("tex2Dgather<int4>(t, x, y, &ok)", "tex2Dgather_sparse_int4", "tld4.r.2d.v4.s32.f32"),
        ("tex2Dgather<int4>(t, x, y, &ok, 3)", "tex2Dgather_sparse_int4", "tld4.a.2d.v4.s32.f32"),
        ("surf2Dread<int2>(s, x, y)", "surf2Dread_int2", "suld.b.2d.v2.b32.trap"),
        ("surf2Dread<int2>(&v, s, x, y, cudaBoundaryModeZero)", "surf2Dread_int2", "suld.b.2d.v2.b32.zero"),
        ("tp_surf2Dread_int2(s, x, y, TP_BOUNDARY_CLAMP)", "surf2Dread_int2", "suld.b.2d.v2.b32.clamp"),
        ("surf1Dwrite(make_short2(1, 2), s, x)", "surf1Dwrite_short2", "sust.b.1d.v2.b16.trap"),
        ("tex2D<float>(t, x, /* row, from 0 */ y) // a, b", "tex2D_float", "tex.2d.v4.f32.f32"),
        ("tex2D<float> // one channel", "tex2D_float", "tex.2d.v4.f32.f32"),
        ("out[i] = tex.x * (float)tex2D<uchar>(t, u, v) + 1;", "tex2D_uchar", "tex.2d.v4.u32.f32"),
        ("if (tex2Dgather<int4>(t, x, y, 2).x >= 0) {", "tex2Dgather_int4", "tld4.b.2d.v4.s32.f32"),
        ("`tp_tex2D_uchar`", "tex2D_uchar", "tex.2d.v4.u32.f32"),
        ("texWidth", "texWidth", "txq.width.b32"),
    ],
)
def test_what_people_type(inspect, typed, wrapper, opcode):
    answer = inspect(typed)
    assert (answer["name"], answer["instructions"][0]["opcode"]) == ("tp_" + wrapper, opcode)


def test_a_call_in_pieces(inspect):
    assert inspect("tex2D<unsigned", "short>")["name"] == "tp_tex2D_ushort"


def test_a_bare_name_gives_a_compact_table(texprobe, inspect, catalog):
    expected = [entry["name"] for entry in catalog["wrappers"] if entry["function"] == "tex3D"]
    assert [entry["name"] for entry in inspect("tex3D")["wrappers"]] == expected
    shown = texprobe("inspect", "tex3D").stdout
    assert "T tex3D<T>(cudaTextureObject_t texture, float x, float y, float z)" in shown
    assert re.search(r"tex\.3d\.v4\.f32\.f32 +llvm\.nvvm\.tex\.unified\.3d\.v4f32\.f32 +float float1", shown)
    assert shown.count("\n") < 20


def test_conversions_and_units_are_explained(inspect):
    assert inspect("tex1D<short2>")["results"][1] == {
        "target": "result.y",
        "value": "trunc.i16($1)",
        "conversion": "cut to its low 16 bits",
    }
    operands = inspect("surf2DLayeredwrite<char>")["instructions"][0]["operands"]
    assert [(operand["value"], operand["role"]) for operand in operands] == [
        ("surface", "handle"),
        ("layer", "layer"),
        ("x", "coordinate"),
        ("y", "coordinate"),
        ("zext.i16(val)", "value"),
    ]
    assert "in bytes" in operands[2]["meaning"]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("tp_tex2D_sparse_float4", "residency predicate"),
        ("tex2DOffset<float4>", "takes an offset"),
        ("tex2DLayeredGather<float4>", "no intrinsic to tld4.r.a2d.v4.f32.f32"),
    ],
)
def test_without_an_intrinsic_it_says_why_and_offers_the_asm(texprobe, typed, why):
    shown = texprobe("inspect", typed).stdout
    assert why in shown
    assert re.search(r"%result = call \{.*\} asm sideeffect \"", shown)
    assert "declare" not in shown


def test_a_pasted_declaration_or_asm(inspect):
    assert inspect(
        "template <class T> T tex3D(cudaTextureObject_t t, float x, float y, float z);"
    ) == inspect("tex3D")
    assert inspect('asm("txq.width.b32 %0, [%1];" : "=r"(w) : "l"(t));') == inspect("txq.width.b32")


def test_a_table_of_opcodes_tells_their_forms_apart(texprobe):
    rows = re.findall(r"^tex\.2d\.v4\.f32\.f32( \(.*\))? +(\S+)", texprobe("inspect", "tex.2d").stdout, re.M)
    assert sorted(rows) == [
        ("", "llvm.nvvm.tex.unified.2d.v4f32.f32"),
        (" (offset)", "none"),
        (" (sparse)", "none"),
    ]


@pytest.mark.parametrize("typed", ["settings.x", "my_own_function(x)"])
def test_other_cuda_is_inspected_in_a_file(texprobe, typed):
    message = texprobe("inspect", typed, status=2).stderr
    assert typed.split("(")[0] in message and "inspect a .cu file" in message


def test_flags_as_nvcc_takes_them(texprobe, inspect, save):
    assert inspect("-arch=sm_80", save("define void @f() { ret void }"))["arch"] == "sm_80"
    assert 'go after "--"' in texprobe("inspect", "a.cu", "-Iinclude", status=2).stderr


def test_a_catalog_by_its_directory(texprobe, root):
    assert "tp_tex3D_float4" in texprobe("list", "tex3D", "--catalog", root / "generated").stdout


def test_in_reverse(inspect):
    (plain,) = inspect("llvm.nvvm.tex.unified.2d.array.v4f32.f32")["instructions"]
    assert plain["opcode"] == "tex.a2d.v4.f32.f32"
    assert "tp_tex2DLayered_float4" in plain["wrappers"]
    assert inspect("tex.a2d.v4.f32.f32")["instructions"][0] == plain
    (sparse,) = inspect("tex.a2d.v4.f32.f32 {%f1, %f2, %f3, %f4}|%p1, [%rd1, {%r1, %f5, %f6, %f6}];")[
        "instructions"
    ]
    assert "tp_tex2DLayered_sparse_float4" in sparse["wrappers"]


def test_the_start_of_an_opcode_lists_them_all(inspect, texprobe, catalog):
    expected = [entry["asm"] for entry in catalog["instructions"] if entry["opcode"].startswith("tld4.")]
    assert [entry["asm"] for entry in inspect("tld4")["instructions"]] == expected
    assert texprobe("inspect", "tld4").stdout.count("\n") == len(expected) + 1


def test_an_intrinsic_outside_the_catalog_is_lowered_on_the_spot(inspect):
    (entry,) = inspect("llvm.nvvm.read.ptx.sreg.tid.x", env=NO_TOOLS)["instructions"]
    assert (entry["asm"], entry["wrappers"]) == ("mov.u32 %0, %%tid.x;", [])


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("tex3DLod<float3>", ["no overload tex3DLod<float3>", "Use tex3DLod<float4>"]),
        ("tex2D<half2>", ["no overload tex2D<half2>", "Use tex2D<float2>", "tex2DHalf"]),
        ("tex2D<double>", ["no overload tex2D<double>", "Use tex2D<int2>", "__hiloint2double"]),
        ("tex2dlayered<float4>", ["Did you mean tex2DLayered<float4>?"]),
        ("surf2Dread<__half>", ["Use surf2Dread<ushort>"]),
        ("tex1Dfetch<unsigned long long>", ["Use tex1Dfetch<uint2>"]),
        ("tp_tex2D_uchar3", ["Use tex2D<uchar4>"]),
        ("tp_tex2d_float4", ["Did you mean tp_tex2D_float4?"]),
        ("tex2D<flaot>", ["The nearest is tex2D<float>", "uchar4"]),
        ("texWidth<int>", ["takes no type"]),
        ("tp_tex1D_sparse_float", ["no overload with a residency flag"]),
        ("tex2D<float>(t, x)", ["does not take 2 arguments", "float x, float y)"]),
        ("texture<float, 2>", ["Removed in CUDA 12", "texprobe/legacy.h"]),
        ("tex.a2d.v4.f32.f31", ["The nearest is tex.a2d.v4.f32.f32"]),
        ("llvm.nvvm.tex.unified.2d.arrey.v4f32.f32", ["LLVM has no", "2d.array.v4f32.f32"]),
        ("llvm.nvvm.tcgen05.wait.ld", ["--arch"]),
        ("frobnicate", ["texprobe list"]),
        ("tex2D<float", ["no closing"]),
    ],
)
def test_what_does_not_exist(texprobe, typed, parts):
    done = texprobe("inspect", typed, status=2)
    assert done.stdout == ""
    for part in parts:
        assert part in done.stderr


@pytest.mark.parametrize("typed", ["tex2D", "tp_surf3DAdd_int", "tex.2d.v4.f32.f32", "llvm.nvvm.suq.width"])
def test_the_excerpt_answers_as_the_whole_catalog_does(inspect, root, typed):
    assert inspect(typed) == inspect(typed, "--catalog", root / "generated/catalog.json")


def test_answers_come_from_the_catalog(inspect, texprobe, root, tmp_path):
    other = tmp_path / "catalog.json"
    other.write_text((root / "generated/catalog.json").read_text().replace("tex3DLod", "volumeLod"))
    assert inspect("volumeLod<float>", "--catalog", other)["name"] == "tp_volumeLod_float"
    assert "tp_volumeLod_int4" in texprobe("list", "volume", "--catalog", other).stdout


def test_a_toolkit_that_is_named_is_asked(inspect, float_toolkit):
    float_toolkit.edit("texture_indirect_functions.h", " tex3DLod(", " tex3DLevel(")
    answer = inspect("tex3DLevel<float>", "--cuda-path", float_toolkit.path)
    assert answer["instructions"][0]["opcode"] == "tex.level.3d.v4.f32.f32"


def test_list_is_the_catalog_in_aligned_columns(texprobe, catalog):
    heading, *rows = texprobe("list", env=NO_TOOLS).stdout.splitlines()
    assert [row.split()[0] for row in rows] == [entry["name"] for entry in catalog["wrappers"]]
    for title in ("CALL", "PTX", "INTRINSIC"):
        column = heading.index(title)
        assert all(row[column - 1] == " " != row[column] for row in rows)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("TEX3DLOD<UCHAR4>", ["tex3DLod_uchar4", "tex3DLod_sparse_uchar4"]),
        ("tex1D<unsigned char>", ["tex1D_uchar"]),
        ("tp_surf?Dread_int4", ["surf1Dread_int4", "surf2Dread_int4", "surf3Dread_int4"]),
        ("suld.b.3d.v2.b64.zero", ["surf3Dread_longlong2", "surf3Dread_ulonglong2"]),
        ("llvm.nvvm.txq.depth", ["texDepth"]),
        ("nothing like it", []),
    ],
)
def test_list_by_pattern(texprobe, pattern, names):
    done = texprobe("list", pattern, "--json")
    assert [entry["name"] for entry in json.loads(done.stdout)["wrappers"]] == [
        "tp_" + name for name in names
    ]
    assert ("no wrapper matches" in done.stderr) == (not names)


@pytest.mark.parametrize(
    ("env", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_only_on_a_willing_terminal(texprobe, build, env, is_coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    subprocess.run([build / "texprobe", "inspect", "texWidth"], stdout=theirs, env=environment, check=True)
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert (b"\033[" in shown) == is_coloured
    piped = texprobe("inspect", "texWidth", env=environment).stdout
    assert re.sub(r"\033\[\d+m|\r|\0", "", shown.decode()) == piped
