"""What Texture does before it needs a GPU."""

import ctypes
import re
import sys

import numpy as np
import pytest
import texprobe
from texprobe import _library, device
from texprobe._formats import formats
from texprobe._layout import layout_of

STRUCTS = {
    "tp_texture_desc": _library.TextureDesc,
    "tp_format_info": _library.FormatInfo,
    "tp_limits": _library.Limits,
}


def test_the_structs_and_enums_are_those_of_the_header(root, run):
    facts = []
    for name, struct in STRUCTS.items():
        facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, type in struct._fields_:
            facts.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            facts.append(f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(type)}")
    enums = {
        "KIND": _library.KINDS,
        "SHAPE": _library.SHAPES,
        "FILTER": _library.FILTERS,
        "ADDRESS": _library.ADDRESSES,
    }
    for prefix, names in enums.items():
        facts += [f"TP_{prefix}_{name.upper()} == {value}" for value, name in enumerate(names)]
    facts += [f"TP_FORMAT_{name.upper()} == {format.value}" for name, format in formats().items()]
    source = "#include <texprobe/runtime.h>\n" + "".join(
        f'_Static_assert({fact}, "{fact}");\n' for fact in facts
    )
    run(
        "cc",
        "-fsyntax-only",
        f"-I{root}/src/runtime/include",
        "-xc",
        "-",
        input=source,
    )


@pytest.mark.parametrize(
    ("kind", "shape", "sizes"),
    [
        ("1d", (5, 4), (5, 0, 0, 0)),
        ("2d", (5, 4), (4, 5, 0, 0)),
        ("3d", (7, 5, 3, 2), (3, 5, 7, 0)),
        ("1d_layered", (5, 3), (3, 0, 0, 5)),
        ("2d_layered", (7, 5, 3), (3, 5, 0, 7)),
        ("cubemap", (6, 5, 5, 4), (5, 5, 0, 0)),
        ("cubemap_layered", (3, 6, 5, 5), (5, 5, 0, 3)),
    ],
)
def test_the_last_axis_before_the_channels_is_x(kind, shape, sizes):
    desc = layout_of(kind, shape, "float32", "", None, None).desc()
    assert (desc.width, desc.height, desc.depth, desc.layers) == sizes


@pytest.mark.parametrize(
    ("shape", "dtype", "options", "message"),
    [
        ((4, 4, 3), "uint8", {}, "Pad three channels to four"),
        ((4,), "float32", {}, "a '2d' texture needs (height, width)"),
        ((5, 4, 4), "float32", {"kind": "cubemap"}, "needs (6, height, width)"),
        ((4, 4), "float64", {}, "the dtype of data is 'float64'. Use one of 'float32'"),
        ((4, 4), "float32", {"kind": "2D"}, "kind is '2D'. Use one of '2d'"),
        ((4, 4), "float32", {"filter": "cubic"}, "filter is 'cubic'. Use one of 'point', 'linear'"),
        ((4, 4), "float32", {"address": ["clamp"] * 4}, "address has at most 3 modes"),
        ((4, 4), "uint8", {"border_color": 256}, "border_color[0] is 256"),
        ((4, 4, 2), "uint8", {"border_color": [0, -1]}, "border_color[1] is -1"),
        ((4, 4), "float32", {"levels": -1}, "levels is -1"),
        ((4,), "float32", {"kind": "buffer"}, "Pass a device array"),
        ((4, 4), "float32", {"device": "gpu"}, "device is 'gpu'. Use 'cpu', or a GPU's number"),
        ((4, 4), "float32", {"device": -1}, "device is -1"),
        ((4, 4), "uint8", {"format": "BC1"}, "format is 'BC1'. Use one of 'f32'"),
        ((4, 4), "float32", {"format": "unorm8"}, "the format 'unorm8' is held in uint8"),
        ((4, 4, 2), "uint8", {"format": "unorm8x4"}, "a last axis of 4 channels in the format 'unorm8x4'"),
        ((4, 4, 8), "uint8", {"format": "bc7"}, "a last axis of 16 bytes for each block"),
        ((4, 4, 4), "uint32", {"format": "unorm10x3_2"}, "no more axes"),
        ((4, 4, 8), "uint8", {"format": "bc1", "size": (12, 16)}, "ends inside its last blocks"),
        ((4, 4, 8), "uint8", {"format": "bc1", "size": (16,)}, "Pass the (height, width) in texels"),
        ((0, 4), "float32", {}, "height is 0"),
        ((4, 4), "uint8", {"filter": "linear"}, "Set normalized_values"),
        ((4, 4), "float32", {"address": ("clamp", "mirror")}, "address[1] is TP_ADDRESS_MIRROR"),
    ],
)
def test_a_mistake_is_named(shape, dtype, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        texprobe.Texture(np.ones(shape, dtype), **options)


def test_without_a_gpu_the_error_says_so(run):
    code = "import numpy, texprobe; texprobe.Texture(numpy.ones((4, 4), 'float32'))"
    done = run(sys.executable, "-c", code, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "NoDeviceError: tp_texture_create" in done.stderr and 'pass device="cpu"' in done.stderr


def test_a_device_function_is_not_for_the_host():
    with pytest.raises(TypeError, match="tex2D_float runs on the GPU"):
        device.tex2D_float(1, 0.5, 0.5)


def test_a_size_that_is_a_float_is_named():
    with pytest.raises(TypeError, match=re.escape("shape has 2.0, which is no whole number")):
        texprobe.Texture(np.ones((4, 4), "float32"), device="cpu").resample(shape=(2.0, 2.0))
