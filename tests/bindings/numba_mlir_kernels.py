"""Compiles the kernels of callers.py with numba-cuda-mlir."""

from unittest import mock

import callers
import filter_kernels
import numpy as np
import pytest
import texprobe.filter
import toolchains

pytest.importorskip("numba_cuda_mlir")
from numba_cuda_mlir import cuda, extending, tools, types
from numba_cuda_mlir._mlir import ir
from numba_cuda_mlir._mlir.dialects import llvm
from numba_cuda_mlir.numba_cuda.typing.typeof import typeof


def accessors(name):
    type = getattr(types, name)

    def pointer(builder, base, offset):
        start = llvm.inttoptr(ir.Type.parse("!llvm.ptr"), builder.load_var(base))
        dynamic = -(2**31)
        return llvm.getelementptr(
            start.type, start, [builder.load_var(offset)], [dynamic], ir.Type.parse("i8"), None
        )

    @extending.intrinsic
    def load(typing, base, offset):
        def emit(builder, target, values, keywords):
            stored = llvm.load(builder.get_storage_type(type), pointer(builder, *values))
            builder.store_var(target, builder.from_storage(type, stored))

        return type(types.int64, types.int64), emit

    @extending.intrinsic
    def store(typing, base, offset, value):
        def emit(builder, target, values, keywords):
            llvm.store(builder.as_storage(type, builder.load_var(values[2])), pointer(builder, *values[:2]))
            builder.store_var(target, None)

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
    """The kernel keeps its Python name. The compiler asks for the machine's GPU even when it is given one."""
    with mock.patch.object(
        tools,
        "get_gpu_compute_capability",
        lambda as_type=str: cc if as_type is tuple else "sm_{}{}".format(*cc),
    ):
        ptx, _ = cuda.compile_ptx(function, types.none(*parameters), cc=cc)
    return ptx.replace(ptx.split(".entry ")[1].split("(")[0], function.__name__)


def as_one_module(first, *others):
    return first + "".join(ptx[ptx.index(".visible .entry") :] for ptx in others)


def kernels_ptx(kernels, device):
    return as_one_module(*(to_ptx(function_of(kernel, device), types.int64) for kernel in kernels))


def filters_ptx(forms):
    scope, vector = {"cuda": cuda, "filters": texprobe.filter, "__name__": __name__}, types.float32[::1]
    exec("".join(filter_kernels.python_source(form, is_triton=False) for form in forms), scope)
    return as_one_module(*(to_ptx(scope[form.name], types.uint64, vector, vector) for form in forms))


def example_source():
    """The manual says that only the import differs."""
    source = (toolchains.EXAMPLES / "python_numba.py").read_text()
    return source.replace("from numba import cuda", "from numba_cuda_mlir import cuda")


def example_ptx():
    scope = {"__name__": __name__}
    exec(example_source(), scope)
    vector = types.float32[::1]
    return to_ptx(scope["sample"].py_func, typeof(np.uint64(1)), vector, vector, types.float32[:, ::1])
