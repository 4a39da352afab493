"""Writes a device function's inline asm into the caller's LLVM IR, for numba-cuda."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any, Callable

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core.errors import TypingError
from numba.cuda.extending import lower_builtin
from numba.cuda.typing import templates
from numba.cuda.vector_types import VectorType

from ._body import Body, kind_of, output_machines, result_kinds
from ._lowering import Asm, Kind, Lowering
from ._numba_typing import TypeSystem

MACHINES = {f"i{bits}": ir.IntType(bits) for bits in (1, 8, 16, 32, 64)}
MACHINES.update(f32=ir.FloatType(), f64=ir.DoubleType())


def vector_fields(given: Any) -> list[Any] | None:
    return [given.base_type] * given.num_elements if isinstance(given, VectorType) else None


TYPING = TypeSystem(types, templates, TypingError, vector_fields)


class LlvmBody(Body):
    def __init__(self, context: Any, builder: Any) -> None:
        super().__init__()
        self.context = context
        self.builder = builder

    def add_argument(self, name: str, kind: Kind, given: Any, value: Any) -> None:
        builder = self.builder
        if isinstance(given, types.Array):
            value = self.context.make_array(given)(self.context, builder, value).data
        if isinstance(given, (types.Array, types.CPointer)):
            value = builder.ptrtoint(value, MACHINES["i64"])
        if not kind.lanes:
            self.sources[name] = builder.zext(value, MACHINES["i8"]) if kind.scalar == "boolean" else value
        for letter, field in zip(
            "xyzw", cgutils.unpack_tuple(builder, value, kind.lanes) if kind.lanes else ()
        ):
            if isinstance(given, VectorType):
                field = self.context.cast(builder, field, given.base_type, getattr(types, kind.scalar))
            self.sources[f"{name}.{letter}"] = field

    def integer(self, machine: str, bits: int) -> Any:
        return MACHINES[machine](bits)

    def convert(self, conversion: str, value: Any, machine: str) -> Any:
        if conversion == "nonzero":
            return self.builder.icmp_unsigned("!=", value, value.type(0))
        return getattr(self.builder, conversion)(value, MACHINES[machine])

    def call(self, asm: Asm, inputs: Sequence[Any]) -> list[Any]:
        outputs = [MACHINES[machine] for machine in output_machines(asm)]
        result = ir.LiteralStructType(outputs) if len(outputs) > 1 else (*outputs, ir.VoidType())[0]
        # llvmlite copies the text into the IR as it is.
        text = re.sub(r'[^ -~]|["\\]', lambda found: f"\\{ord(found[0]):02X}", asm.text)
        callee = ir.InlineAsm(
            ir.FunctionType(result, [i.type for i in inputs]), text, asm.constraints, asm.volatile
        )
        attributes = ["nounwind"] + ["readnone"] * asm.pure + ["convergent"] * asm.convergent
        returned = self.builder.call(callee, inputs, attrs=attributes)
        if len(outputs) > 1:
            return list(cgutils.unpack_tuple(self.builder, returned, len(outputs)))
        return [returned] * len(outputs)

    def either(
        self, condition: Any, first: Callable[[], list[Any]], second: Callable[[], list[Any]]
    ) -> list[Any]:
        """The values that `first` writes if the condition holds, or else those of `second`."""
        builder, ends = self.builder, []
        with builder.if_else(condition) as branches:
            for branch, write in zip(branches, (first, second)):
                with branch:
                    ends.append((write(), builder.block))
        merged = [builder.phi(output.type) for output in ends[0][0]]
        for outputs, block in ends:
            for phi, output in zip(merged, outputs):
                phi.add_incoming(output, block)
        return merged

    def choose(self, asms: Sequence[Asm], selector: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        if len(asms) == 1:
            return self.call(asms[0], inputs)
        name, case, *others = selector
        return self.either(
            self.builder.icmp_unsigned("==", self.sources[name], self.sources[name].type(case)),
            lambda: self.call(asms[0], inputs),
            lambda: self.choose(asms[1:], (name, *others), inputs),
        )

    def arch(self) -> Any:
        """What `__CUDA_ARCH__` would be. NVVM makes the call a constant."""
        builder, signature = self.builder, ir.FunctionType(MACHINES["i32"], [MACHINES["i8"].as_pointer()])
        reflect = cgutils.get_or_insert_function(builder.module, signature, "__nvvm_reflect")
        return builder.call(reflect, [self.context.insert_string_const_addrspace(builder, "__CUDA_ARCH")])

    def run(self, lowering: Lowering) -> list[Any]:
        if lowering.older:
            below, older = lowering.older
            return self.either(
                self.builder.icmp_unsigned("<", self.arch(), MACHINES["i32"](below * 10)),
                lambda: self.run(older),
                lambda: self.run(lowering._replace(older=None)),
            )
        return super().run(lowering)

    def store(self, address: Any, fields: Sequence[Any]) -> None:
        for index, field in enumerate(fields):
            pointer = self.builder.inttoptr(address, field.type.as_pointer())
            self.builder.store(field, self.builder.gep(pointer, [MACHINES["i32"](index)]))

    def pack(self, kind: Kind, fields: Iterator[Any]) -> Any:
        if kind.lanes:
            return self.context.make_tuple(
                self.builder, TYPING.type_of(kind), [next(fields) for _ in range(kind.lanes)]
            )
        return self.builder.trunc(next(fields), MACHINES["i1"]) if kind.scalar == "boolean" else next(fields)


def function_type(function: object, declaration: Callable[..., Any], lowering: Lowering) -> Any:
    declared = inspect.signature(declaration)

    def lower(context: Any, builder: Any, call: Any, values: Sequence[Any]) -> Any:
        body = LlvmBody(context, builder)
        for parameter, given, value in zip(declared.parameters.values(), call.args, values):
            body.add_argument(parameter.name, kind_of(parameter.annotation), given, value)
        fields = iter(body.run(lowering))
        parts = [body.pack(kind, fields) for kind in result_kinds(declared.return_annotation)]
        if len(parts) > 1:
            return context.make_tuple(builder, call.return_type, parts)
        return parts[0] if parts else context.get_dummy_value()

    lower_builtin(function, types.VarArg(types.Any))(lower)
    return TYPING.function_type(function, declaration)
