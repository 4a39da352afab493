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

    def __init__(self, context: Any, builder: Any) -> None:
        self.context = context
        self.builder = builder
        self.sources: dict[str, Any] = {}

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
        outputs = [MACHINES[REGISTERS[letter]] for letter in re.findall("=&?(.)", asm.constraints)]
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
        """Calls the asm of the first case that the selector equals, or else the last."""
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
        """Returns each field of the results."""
        if lowering.older:
            below, older = lowering.older
            return self.either(
                self.builder.icmp_unsigned("<", self.arch(), MACHINES["i32"](below * 10)),
                lambda: self.run(older),
                lambda: self.run(lowering._replace(older=None)),
            )
        output_count = 0
        for *keys, inputs in lowering.steps:
            asms = [lowering.asms[key] for key in keys]
            for output in self.choose(asms, lowering.selector, self.values(inputs)):
                self.sources[f"${output_count}"] = output
                output_count += 1
        for name, text in lowering.stores.items():
            for index, field in enumerate(self.values(text)):
                pointer = self.builder.inttoptr(self.sources[name], field.type.as_pointer())
                self.builder.store(field, self.builder.gep(pointer, [MACHINES["i32"](index)]))
        return self.values(lowering.returns)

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
        body = Body(context, builder)
        for parameter, given, value in zip(declared.parameters.values(), call.args, values):
            body.add_argument(parameter.name, kind_of(parameter.annotation), given, value)
        fields = iter(body.run(lowering))
        parts = [body.pack(kind, fields) for kind in kinds]
        if len(parts) > 1:
            return context.make_tuple(builder, result, parts)
        return parts[0] if parts else context.get_dummy_value()

    lower_builtin(function, types.VarArg(types.Any))(lower)
    return types.Function(type(name, (AbstractTemplate,), {"key": function, "generic": generic}))
