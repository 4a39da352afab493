"""Set TEXPROBE_EXHAUSTIVE=1 to compile every device function, and not one element type of each call."""

import pickle
import re
import runpy

import covering
import dataflow
import pytest
import toolchains
from numba_kernels import cuda, function_of, to_ptx, types
from texprobe import device

VECTOR = types.float32[::1]


def test_functions_are_the_catalogs_instructions_on_the_catalogs_operands(catalog):
    for kernel in covering.every_function(catalog, stride=7):
        dataflow.check_kernel(to_ptx(function_of(kernel, device), types.int64), kernel, catalog)


def test_the_examples_fetch_is_inlined():
    example = runpy.run_path(toolchains.EXAMPLES / "python_numba.py")
    ptx = to_ptx(example["sample"].py_func, types.uint64, VECTOR, VECTOR, types.float32[:, ::1])
    assert re.findall(r"\btex\.\S+|\bcall\b", ptx) == ["tex.a2d.v4.f32.f32"]


def test_keywords_vectors_and_other_numbers_are_accepted():
    def kernel(handle, mode, out):
        value = device.tex2DGrad_float(
            handle, 1, out[0] * 0.5, dPdy=(1, 0.5), dPdx=cuda.float64x2(out[1], 0.0)
        )
        device.surf1Dwrite_float(value, handle, 4, mode=device.BOUNDARY_CLAMP)
        out[0] = device.surf1Dread_uchar(handle, 0, mode)

    ptx = to_ptx(kernel, types.int64, types.int64, VECTOR)
    assert sorted(re.findall(r"\b(?:tex|suld|sust)\.\S+", ptx)) == [
        *(f"suld.b.1d.b8.{mode}" for mode in ("clamp", "trap", "zero")),
        "sust.b.1d.b32.clamp",
        "tex.grad.2d.v4.f32.f32",
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("tex2DLayered_float(1, 0, 0, 0.5)", "layer is float64. Pass a whole number"),
        ("tex2DGrad_float(1, 0, 0, (1, 2, 3), (1, 2))", "dPdx is .* Pass a tuple of 2 numbers"),
        ("tex2D_float(1, 0)", r"tex2D_float\(texture, x, y\): missing a required argument: 'y'"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(Exception, match=message):
        to_ptx(eval(f"lambda: device.{call}"))


def test_a_function_pickles_by_name():
    assert pickle.loads(pickle.dumps(device.tex2D_float)) is device.tex2D_float
