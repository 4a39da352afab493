"""Types a device function for numba-cuda, and writes its inline asm into the caller's IR."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any, Callable, get_args

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core.errors import TypingError
from numba.cuda.extending import lower_builtin
from numba.cuda.typing.templates import AbstractTemplate, signature
from numba.cuda.vector_types import VectorType

from ._lowering import Asm, Kind, Lowering

MACHINES = {f"i{bits}": ir.IntType(bits) for bits in (1, 8, 16, 32, 64)}
MACHINES.update(f32=ir.FloatType(), f64=ir.DoubleType())
REGISTERS = {"h": "i16", "r": "i32", "l": "i64", "f": "f32", "d": "f64"}


def kind_of(annotation: Any) -> Kind:
    kind: Kind = annotation.__metadata__[0]
    return kind


def numba_type(kind: Kind) -> Any:
    scalar = getattr(types, kind.scalar)
    return types.UniTuple(scalar, kind.lanes) if kind.lanes else scalar


def result_kinds(annotation: Any) -> list[Kind]:
    if annotation is None:
        return []
    parts = [annotation] if hasattr(annotation, "__metadata__") else get_args(annotation)
    return [kind_of(part) for part in parts]


def fits(given: Any, kind: Kind) -> bool:
    """Numba would turn a float into an integer silently, which for a layer or a handle is a mistake."""
    if kind.lanes:
        fields = [given.base_type] * given.num_elements if isinstance(given, VectorType) else given
        is_vector = isinstance(given, (VectorType, types.BaseTuple)) and len(fields) == kind.lanes
        return is_vector and all(fits(field, Kind(kind.scalar)) for field in fields)
    is_integer = isinstance(given, (types.Integer, types.Boolean, types.IntEnumMember))
    return is_integer or (kind.scalar.startswith("float") and isinstance(given, types.Float))


def argument_type(function: str, parameter: inspect.Parameter, given: Any) -> Any:
    kind = kind_of(parameter.annotation)
    if kind.is_pointer and isinstance(given, (types.Array, types.CPointer)):
        return given
    if fits(given, kind):
        return given if isinstance(given, VectorType) else numba_type(kind)
    wanted = "number" if kind.scalar.startswith("float") else "whole number"
    wanted = f"a tuple of {kind.lanes} {wanted}s" if kind.lanes else f"a {wanted}"
    wanted = "an array or an address" if kind.is_pointer else wanted
    raise TypingError(f"{function}: {parameter.name} is {given}. Pass {wanted}.")


class Body:
    """One call, as it is written into the caller."""

    def __init__(self, context: Any, builder: Any, lowering: Lowering) -> None:
        self.context = context
        self.builder = builder
        self.lowering = lowering
        self.sources: dict[str, Any] = {}
        self.output_count = 0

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

    def value(self, text: str) -> Any:
        if converted := re.fullmatch(r"(\w+)\.(\w+)\((.*)\)", text):
            conversion, machine, inner = converted[1], MACHINES[converted[2]], self.value(converted[3])
            if conversion == "nonzero":
                return self.builder.icmp_unsigned("!=", inner, inner.type(0))
            return getattr(self.builder, conversion)(inner, machine)
        if constant := re.fullmatch(r"([if](\d+)):(\w+)", text):
            bits = ir.IntType(int(constant[2]))(int(constant[3], 16))
            return self.builder.bitcast(bits, MACHINES[constant[1]])
        return self.sources[text]

    def values(self, text: str) -> list[Any]:
        return [self.value(part) for part in text.split()]

    def call(self, asm: Asm, inputs: Sequence[Any]) -> list[Any]:
        outputs = [MACHINES[REGISTERS[letter]] for letter in re.findall("=(.)", asm.constraints)]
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

    def choose(self, asms: Sequence[Asm], cases: Sequence[int], inputs: Sequence[Any]) -> list[Any]:
        """Calls the asm of the first case that the selector equals, or else the last."""
        if len(asms) == 1:
            return self.call(asms[0], inputs)
        builder, selector = self.builder, self.sources[self.lowering.selector[0]]
        with builder.if_else(builder.icmp_unsigned("==", selector, selector.type(cases[0]))) as (
            then,
            otherwise,
        ):
            with then:
                first, first_block = self.call(asms[0], inputs), builder.block
            with otherwise:
                rest, rest_block = self.choose(asms[1:], cases[1:], inputs), builder.block
        merged = [builder.phi(output.type) for output in first]
        for phi, from_first, from_rest in zip(merged, first, rest):
            phi.add_incoming(from_first, first_block)
            phi.add_incoming(from_rest, rest_block)
        return merged

    def run(self) -> None:
        lowering = self.lowering
        for *keys, inputs in lowering.steps:
            asms = [lowering.asms[key] for key in keys]
            for output in self.choose(asms, lowering.selector[1:], self.values(inputs)):
                self.sources[f"${self.output_count}"] = output
                self.output_count += 1
        for name, text in lowering.stores.items():
            for index, field in enumerate(self.values(text)):
                pointer = self.builder.inttoptr(self.sources[name], field.type.as_pointer())
                self.builder.store(field, self.builder.gep(pointer, [MACHINES["i32"](index)]))

    def pack(self, kind: Kind, fields: Iterator[Any]) -> Any:
        if kind.lanes:
            return self.context.make_tuple(
                self.builder, numba_type(kind), [next(fields) for _ in range(kind.lanes)]
            )
        return self.builder.trunc(next(fields), MACHINES["i1"]) if kind.scalar == "boolean" else next(fields)


def function_type(function: object, declaration: Callable[..., Any], lowering: Lowering) -> Any:
    """Numba's type for `function`, the object that a kernel calls."""
    name = declaration.__name__
    declared = inspect.signature(declaration)
    kinds = result_kinds(declared.return_annotation)
    results = [numba_type(kind) for kind in kinds]
    result = types.Tuple(results) if len(results) > 1 else (*results, types.none)[0]

    def generic(template: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        try:
            given = declared.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise TypingError(f"{name}({', '.join(declared.parameters)}): {error}") from None
        wanted = [
            argument_type(name, p, given.get(p.name, types.int64)) for p in declared.parameters.values()
        ]
        return signature(result, *wanted).replace(pysig=declared)

    def lower(context: Any, builder: Any, call: Any, values: Sequence[Any]) -> Any:
        body = Body(context, builder, lowering)
        for parameter, given, value in zip(declared.parameters.values(), call.args, values):
            body.add_argument(parameter.name, kind_of(parameter.annotation), given, value)
        body.run()
        fields = iter(body.values(lowering.returns))
        parts = [body.pack(kind, fields) for kind in kinds]
        if len(parts) > 1:
            return context.make_tuple(builder, result, parts)
        return parts[0] if parts else context.get_dummy_value()

    lower_builtin(function, types.VarArg(types.Any))(lower)
    return types.Function(type(name, (AbstractTemplate,), {"key": function, "generic": generic}))
