"""Compiles kernels with Triton, ahead of time, which needs no GPU."""

import importlib.util
import keyword
import os
import re
import types

import callers
import pytest

pytest.importorskip("triton")
import triton
import triton.language as tl
from texprobe import triton as device
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend

__all__ = ["device", "tl", "triton"]
os.environ["TRITON_DISABLE_LINE_INFO"] = "1"  # dataflow.py reads instructions alone

# The functions of class.cu that the manual's rules refuse, and why.
REFUSED = {
    "tp_swap_halves": "reads and writes through one pointer",
    "tp_quoted": "works on threads",
    "tp_nothing": "no element",
}
CONSTRAINTS = {8: "h", 16: "h", 32: "r", 64: "l"}


# A slot is reached by an asm of the form that dataflow.py reads. tl.load would hide its offset in a register.
@tl.core.builtin
def load(name, base, offset, _semantic=None):
    dtype = getattr(tl, name.value.replace("bool", "uint8"))
    bits = dtype.primitive_bitwidth
    text, constraints = f"ld.b{bits} $0, [$1+{offset.value}];", f"={CONSTRAINTS[bits]},l"
    register = tl.uint16 if bits == 8 else dtype
    value = tl.inline_asm_elementwise(text, constraints, [base], register, False, 1, _semantic=_semantic)
    return _semantic.cast(value, dtype)


@tl.core.builtin
def store(name, base, offset, value, _semantic=None):
    assert value.dtype == getattr(tl, name.value.replace("bool", "int1"))
    bits = max(value.dtype.primitive_bitwidth, 8)
    value = _semantic.cast(value, tl.uint16) if bits == 8 else value
    text, constraints = f"st.b{bits} [$1+{offset.value}], $2;", f"=r,l,{CONSTRAINTS[bits]}"
    tl.inline_asm_elementwise(text, constraints, [base, value], tl.int32, False, 1, _semantic=_semantic)


def triton_source(kernel):
    lines = ["@triton.jit", f"def {kernel.name}(base):"]
    for number, call in enumerate(kernel.calls):
        arguments, results = callers.high_level_call(
            call, lambda t, at: f"load('{t.numpy}', base, {at})", "({},)"
        )
        name = call.wrapper["name"].removeprefix("tp_")
        lines.append(f"    r{number} = device.{name}{'_' * keyword.iskeyword(name)}({', '.join(arguments)})")
        fields = callers.result_fields(results, 0)
        lines += [f"    store('{t.numpy}', base, {at}, r{number}{path})" for t, at, path in fields]
    if kernel.has_rounds:
        lines[2:] = ["    for _ in range(load('int32', base, 0)):", *(f"    {line}" for line in lines[2:])]
    return "\n".join([*lines, ""])


def load_module(path, source=None, **scope):
    """Triton reads a kernel's source from its file."""
    if source:
        path.write_text(source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    vars(module).update(triton=triton, tl=tl, load=load, store=store, **scope)
    spec.loader.exec_module(module)
    return module


def probe_kernel(kernel, package, folder):
    """Of a kernel that calls a user's probes."""
    functions = {name: device.for_blocks(value) for name, value in vars(package).items() if callable(value)}
    module = types.ModuleType("probes")
    vars(module).update(functions)
    return getattr(
        load_module(folder / f"{kernel.name}.py", triton_source(kernel), device=module), kernel.name
    )


def to_ptx(kernel, *parameters, arch=75, **options):
    """Triton's stages, without its ptxas. A parameter is the name of a type, or a constant."""
    given = dict(zip(kernel.arg_names, parameters, strict=True))
    constants = {name: value for name, value in given.items() if not isinstance(value, str)}
    source = ASTSource(kernel, given | dict.fromkeys(constants, "constexpr"), constants)
    target = GPUTarget("cuda", arch, 32)
    backend, context, stages, metadata = make_backend(target), ir.context(), {}, {}
    options = backend.parse_options({"ptx_version": 84, "enable_fp_fusion": True, **options})
    backend.add_stages(stages, options, source.language)
    ir.load_dialects(context)
    backend.load_dialects(context)
    code = source.make_ir(
        target, options, backend.get_codegen_implementation(options), backend.get_module_map(), context
    )
    for name in ("ttir", "ttgir", "llir", "ptx"):
        code = stages[name](code, metadata)
    return code


def without_claims(ptx):
    """The PTX of a thread that wins every claim, and so runs straight through."""
    return re.sub(
        r"\{ \.reg \.b32 tp_won;.*|tp_done:|\{ \.shared.*|st\.shared.*|bar\.sync.*|\.reqntid.*\n", "", ptx
    )
