"""docs/catalog.md: its roles and units, its sample, and its generator of Zig."""

import json
import os
import re
import shutil
import sys

import pytest
import toolchains
from toolchains import ROOT

PAGE = (ROOT / "docs/catalog.md").read_text()
ZIG_TYPES = {"h": "u16", "r": "u32", "l": "u64", "f": "f32"}


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]


def test_the_sample_is_the_catalogs(catalog):
    sample = json.loads(block("json"))
    assert sample["wrappers"][0] in catalog["wrappers"]
    assert sample["instructions"][0] in catalog["instructions"]


def test_every_operand_and_parameter_has_a_role_that_the_page_explains(catalog):
    parameters = [parameter for wrapper in catalog["wrappers"] for parameter in wrapper["parameters"]]
    operands = [operand for instruction in catalog["instructions"] for operand in instruction["operands"]]
    words = {each["role"] for each in parameters + operands} | {
        each.get("unit", "role") for each in parameters + operands
    }
    assert words <= set(
        re.findall(r"`(\w+)`", PAGE[PAGE.index("## Roles and units") : PAGE.index("## A sample")])
    )
    for instruction in catalog["instructions"]:
        assert len(instruction["operands"]) == len(instruction["outputs"] + instruction["inputs"])


def test_roles_agree_with_the_names_that_nvidia_and_the_probes_chose(catalog):
    """The roles come from the asm, and owe nothing to those names."""
    by_name = {
        "handle": "texture surface",
        "coordinate": "x y z",
        "layer": "layer face layerface",
        "level": "level",
        "gradient_x": "dPdx",
        "gradient_y": "dPdy",
        "offset": "offsetX offsetY offsetZ",
        "value": "val",
        "resident": "isResident",
        "boundary_mode": "mode boundaryMode",
        "channel": "comp",
    }
    for wrapper in catalog["wrappers"]:
        function = wrapper["function"]
        for parameter in wrapper["parameters"]:
            name = parameter["name"]
            assert name in by_name[parameter["role"]].split(), (wrapper["name"], name)
            if name in "xyz":
                unit = "direction" if function.startswith("texCubemap") else "position"
                unit = "texels" if parameter["type"] == "int" else unit
                is_bytes = name == "x" and function.startswith("surf") and "Formatted" not in function
                assert parameter["unit"] == ("bytes" if is_bytes else unit), (wrapper["name"], name)


@pytest.mark.parametrize(
    ("path", "definition"),
    [
        ("include/texprobe/device/wrappers/surface.h", r"\*/\nTP_INLINE void tp_surf2Dwrite_short2\("),
        ("include/texprobe/host/surface.h", r"\*/\nTP_INLINE void tp_surf2Dwrite_short2\("),
        ("include/texprobe/device.hpp", r"\ntemplate <class T> TP_INLINE void surf2Dwrite\("),
        ("bindings/llvm/surface.ll", r"\ndefine void @texprobe_sust_b_2d_b32_trap\("),
        ("bindings/ptx/surface.ptx", r"\n\.weak \.func texprobe_sust_b_2d_b32_trap\("),
        ("bindings/julia/src/families/surface.jl", r'"""\nfunction surf2Dwrite end'),
        ("bindings/rust/src/families/surface.rs", r"\npub unsafe fn surf2Dwrite<"),
    ],
)
def test_a_comment_says_that_x_counts_bytes(path, definition):
    text = (ROOT / "generated" / path).read_text()
    before = text[: re.search(definition, text).start()]
    comment = before[before.rindex("surface object") :]
    assert comment.count("\n") < 10
    assert re.search(r"x`?: in bytes.*\n.*y`?: in texels", comment)


def test_so_does_a_python_docstring():
    from texprobe import device

    assert "x: in bytes" in device.surf2Dwrite_short2.__doc__
    assert "x, y: in texels" in device.surf2DwriteFormatted_float.__doc__
    assert (
        "Returns the texel's x, y; then whether the texels are in memory" in device.tex2D_sparse_int2.__doc__
    )


def zig_kernel(number, instructions):
    lines = [f"export fn kernel{number}(slots: [*]volatile u64) callconv(.kernel) void {{"]
    for instruction in instructions:
        inputs = [
            f"load({ZIG_TYPES[letter]}, slots + {at})" for at, letter in enumerate(instruction["inputs"])
        ]
        call = f"tp.{instruction['id'].replace('.', '_')}({', '.join(inputs)})"
        lines.append(f"store(slots, {call}[0]);" if instruction["outputs"] else f"{call};")
    return "\n".join([*lines, "}\n"])


def test_the_generator_writes_zig_that_comes_to_every_instruction(catalog, run, tmp_path):
    zig = os.environ.get("ZIG") or shutil.which("zig") or pytest.skip("Zig is not installed")
    (tmp_path / "texprobe.zig").write_text(
        run(sys.executable, "-c", block("python"), ROOT / "generated/catalog.json").stdout
    )
    instructions = catalog["instructions"]
    (tmp_path / "kernels.zig").write_text(
        'const tp = @import("texprobe.zig");\n'
        "inline fn load(T: type, at: [*]volatile u64) T { return @as(*volatile T, @ptrCast(at)).*; }\n"
        "inline fn store(at: [*]volatile u64, x: anytype) void {\n"
        "    @as(*volatile @TypeOf(x), @ptrCast(at)).* = x; }\n"
        + "".join(zig_kernel(at, instructions[at : at + 20]) for at in range(0, len(instructions), 20))
    )
    command = re.search(r"`zig (build-obj.*?)`", PAGE)[1].split()
    flags = [
        "-OReleaseFast",
        "-fstrip",
        "-fno-emit-bin",
        "-femit-asm=kernels.ptx",
        "--global-cache-dir",
        tmp_path,
    ]
    run(zig, *command, *flags, "kernels.zig", cwd=tmp_path)
    ptx = (tmp_path / "kernels.ptx").read_text()
    assert re.findall(r"\b(?:tex|tld4|txq|su\w+)\.\S+", ptx) == [
        instruction["opcode"] for instruction in instructions
    ]
    toolchains.assemble(ptx, tmp_path, "-O0")
