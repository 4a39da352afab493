"""Compiles the kernels of callers.py with numba-cuda, which needs no GPU for that."""

import callers
import pytest

pytest.importorskip("numba_cuda")
from llvmlite import ir
from numba import cuda
from numba.cuda import types
from numba.cuda.extending import intrinsic


def accessors(name):
    type = getattr(types, name)

    def pointer(context, builder, base, offset):
        start = builder.inttoptr(base, ir.IntType(8).as_pointer())
        return builder.bitcast(builder.gep(start, [offset]), context.get_data_type(type).as_pointer())

    @intrinsic
    def load(typing, base, offset):
        def emit(context, builder, signature, values):
            return context.unpack_value(builder, type, pointer(context, builder, *values))

        return type(types.int64, types.int64), emit

    @intrinsic
    def store(typing, base, offset, value):
        def emit(context, builder, signature, values):
            context.pack_value(builder, type, values[2], pointer(context, builder, *values[:2]))
            return context.get_dummy_value()

        # No conversion, so that a result of another type fails to compile.
        return (types.none(types.int64, types.int64, type), emit) if value == type else None

    return load, store


ACCESSORS = {}
for scalar in {callers.Type.parse(name).numpy for name in callers.SCALARS}:
    ACCESSORS[f"load_{scalar}"], ACCESSORS[f"store_{scalar}"] = accessors(scalar.replace("bool", "boolean"))


def function_of(kernel, device):
    scope = {"device": device, "__name__": __name__, **ACCESSORS}
    exec(callers.numba_source(kernel), scope)
    return scope[kernel.name]


def to_ptx(function, *parameters, cc=(7, 5)):
    """The kernel keeps its Python name."""
    ptx, _ = cuda.compile_ptx(function, parameters, cc=cc)
    return ptx.replace(ptx.split(".entry ")[1].split("(")[0], function.__name__)
