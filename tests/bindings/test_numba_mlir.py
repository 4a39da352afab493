"""test_numba.py's checks, under numba-cuda-mlir. TEXPROBE_EXHAUSTIVE=1 compiles every device function."""

import re
import sys

import covering
import dataflow
import pytest
import texprobe.filter
import toolchains
from numba_mlir_kernels import cuda, example_ptx, function_of, to_ptx, types
from texprobe import device

VECTOR = types.float32[::1]


def instructions(ptx):
    return sorted(re.findall(r"\b(?:tex|tld4|suld|sust)\.\S+|\bcall\b", ptx))


def test_functions_are_the_catalogs_instructions_on_the_catalogs_operands(catalog):
    for kernel in covering.every_function(catalog, stride=11):
        dataflow.check_kernel(to_ptx(function_of(kernel, device), types.int64), kernel, catalog)


def test_the_examples_fetch_is_inlined():
    assert instructions(example_ptx()) == ["tex.a2d.v4.f32.f32"]


def test_keywords_vectors_and_other_numbers_are_accepted():
    def kernel(handle, mode, out):
        value = device.tex2DGrad_float(
            handle, 1, out[0] * 0.5, dPdy=(1, 0.5), dPdx=cuda.float64x2(out[1], 0.0)
        )
        device.surf1Dwrite_float(value, handle, 4, mode=device.BOUNDARY_CLAMP)
        out[0] = device.surf1Dread_uchar(handle, 0, mode)

    assert instructions(to_ptx(kernel, types.int64, types.int64, VECTOR)) == [
        *(f"suld.b.1d.b8.{mode}" for mode in ("clamp", "trap", "zero")),
        "sust.b.1d.b32.clamp",
        "tex.grad.2d.v4.f32.f32",
    ]


def test_integers_keep_their_signs():
    def kernel(handle, unsigned, signed, out):
        out[0] = device.tex2DLayered_float(handle, unsigned, signed, 0)
        out[1] = device.tex1D_uchar2(handle, 0.5)[1]
        out[2] = device.tex1D_short(handle, 0.5)

    ptx = to_ptx(kernel, types.uint64, types.uint32, types.int32, VECTOR)
    assert re.findall(r"cvt\.rn\.f32\.(\w)", ptx) == list("usus")


def test_a_filter_is_its_gathers(tmp_path):
    def kernel(handle, out):
        out[0], out[1], out[2] = texprobe.filter.cubic2DDeriv_float(
            handle, out[0], out[1], texprobe.filter.CUBIC_BSPLINE
        )

    ptx = to_ptx(kernel, types.uint64, VECTOR)
    assert instructions(ptx) == ["tld4.r.2d.v4.f32.f32"] * 4
    toolchains.assemble(ptx, tmp_path)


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


def test_it_needs_nothing_of_numba_cuda_and_works_beside_it(run):
    pytest.importorskip("numba_cuda")
    script = """if True:
    import sys
    from texprobe.device import surf1Dwrite_int
    import numba_mlir_kernels as new
    def kernel(surface): surf1Dwrite_int(1, surface, 0)
    assert "sust" in new.to_ptx(kernel, new.types.uint64) and "llvmlite" not in sys.modules
    import numba_kernels as old
    assert "sust" in old.to_ptx(kernel, old.types.uint64) and "sust" in new.to_ptx(kernel, new.types.int64)
    """
    run(sys.executable, "-c", script, cwd=toolchains.HERE)
