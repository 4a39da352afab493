"""Writes a device function's inline asm into the caller's MLIR, for numba-cuda-mlir.

That compiler's own `inline_ptx` cannot say that an asm is volatile, clobbers memory or writes an output
early, so this writes LLVM's inline asm through its MLIR bindings.
"""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Callable

from numba_cuda_mlir import extending, tools
from numba_cuda_mlir._mlir import ir
from numba_cuda_mlir._mlir.dialects import arith, llvm, scf, vector
from numba_cuda_mlir.lowering_utilities import memref_data_pointer
from numba_cuda_mlir.numba_cuda import types
from numba_cuda_mlir.numba_cuda.core.errors import TypingError
from numba_cuda_mlir.numba_cuda.typing import templates
from numba_cuda_mlir.type_defs.vector_types import VectorType

from ._body import Body, field_names, kind_of, lowering_for, output_machines, result_kinds
from ._lowering import Asm, Kind, Lowering
from ._numba_typing import TypeSystem

# The conversions that MLIR spells otherwise than LLVM.
CONVERSIONS = {"trunc": "trunci", "zext": "extui", "sext": "extsi", "fptrunc": "truncf", "fpext": "extf"}


def vector_fields(given: Any) -> list[Any] | None:
    return [given.dtype] * given.length if isinstance(given, VectorType) else None


TYPING = TypeSystem(types, templates, TypingError, vector_fields)


class MlirBody(Body):
    def __init__(self, builder: Any) -> None:
        super().__init__()
        self.builder = builder

    def add_argument(self, name: str, kind: Kind, variable: Any) -> None:
        """`variable` is one of the caller's, or a default."""
        if isinstance(variable, int):
            given, value = types.int64, self.integer("i64", variable)
        else:
            given, value = self.builder.get_numba_type(variable.name), self.builder.load_var(variable)
        if isinstance(given, (types.Array, types.CPointer)):
            pointer = memref_data_pointer(value) if isinstance(given, types.Array) else value
            given, value = types.uint64, llvm.ptrtoint(ir.Type.parse("i64"), pointer)
        if isinstance(given, VectorType):
            value = [vector.extract(value, [], [lane]) for lane in range(kind.lanes)]
        fields = zip(vector_fields(given) or given, value) if kind.lanes else [(given, value)]
        for field_name, (field_type, field) in zip(field_names(name, kind), fields):
            self.sources[field_name] = self.cast(field, field_type, kind)

    def cast(self, value: Any, given: Any, kind: Kind) -> Any:
        """A bool is a byte to the catalog."""
        given = given.dtype if isinstance(given, types.IntEnumMember) else types.unliteral(given)
        value = self.builder.lower_literal_if_needed(value, given)
        if kind.scalar != "boolean":
            return self.builder.lower_cast(given, getattr(types, kind.scalar), value)
        return self.convert("zext", self.convert("nonzero", value, "i1"), "i8")

    def integer(self, machine: str, bits: int) -> Any:
        half = 1 << (int(machine[1:]) - 1)
        return arith.constant(ir.Type.parse(machine), (bits + half) % (2 * half) - half)

    def compare(self, predicate: Any, value: Any, number: int) -> Any:
        return arith.cmpi(predicate, value, self.integer(str(value.type), number))

    def convert(self, conversion: str, value: Any, machine: str) -> Any:
        if conversion == "nonzero":
            return self.compare(arith.CmpIPredicate.ne, value, 0)
        return getattr(arith, CONVERSIONS.get(conversion, conversion))(ir.Type.parse(machine), value)

    def call(self, asm: Asm, inputs: Sequence[Any]) -> list[Any]:
        outputs = output_machines(asm)
        result = f"!llvm.struct<({', '.join(outputs)})>" if len(outputs) > 1 else "".join(outputs)
        # MLIR cannot call an asm convergent. One that has side effects at least stays where it was written.
        returned = llvm.inline_asm(
            ir.Type.parse(result) if result else None,
            inputs,
            asm.text,
            asm.constraints,
            has_side_effects=not asm.pure or asm.convergent,
        )
        if len(outputs) < 2:
            return [returned] * len(outputs)
        return [llvm.extractvalue(ir.Type.parse(field), returned, [at]) for at, field in enumerate(outputs)]

    def choose(self, asms: Sequence[Asm], selector: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        if len(asms) == 1:
            return self.call(asms[0], inputs)
        name, case, *others = selector
        is_chosen = self.compare(arith.CmpIPredicate.eq, self.sources[name], case)
        outputs = [ir.Type.parse(machine) for machine in output_machines(asms[0])]
        branch = scf.IfOp(is_chosen, outputs, has_else=True)
        with ir.InsertionPoint(branch.then_block):
            scf.YieldOp(self.call(asms[0], inputs))
        with ir.InsertionPoint(branch.else_block):
            scf.YieldOp(self.choose(asms[1:], (name, *others), inputs))
        return list(branch.results)

    def store(self, address: Any, fields: Sequence[Any]) -> None:
        for index, field in enumerate(fields):
            offset = self.integer("i64", index * int(str(field.type)[1:]) // 8)
            llvm.store(field, llvm.inttoptr(ir.Type.parse("!llvm.ptr"), arith.addi(address, offset)))

    def pack(self, kind: Kind, fields: Iterator[Any]) -> Any:
        if kind.lanes:
            return tuple(itertools.islice(fields, kind.lanes))
        return self.convert("trunc", next(fields), "i1") if kind.scalar == "boolean" else next(fields)


def target_arch(builder: Any) -> int:
    return int(tools.resolve_gpu_target(builder.targetoptions)["chip"].strip("sm_af"))


def function_type(function: object, declaration: Callable[..., Any], lowering: Lowering) -> Any:
    declared = inspect.signature(declaration)

    def lower(builder: Any, target: Any, arguments: Sequence[Any], keywords: Sequence[Any]) -> None:
        given = declared.bind(*arguments, **dict(keywords))
        given.apply_defaults()
        body = MlirBody(builder)
        for name, variable in given.arguments.items():
            body.add_argument(name, kind_of(declared.parameters[name].annotation), variable)
        fields = iter(body.run(lowering_for(lowering, target_arch(builder)) if lowering.older else lowering))
        parts = tuple(body.pack(kind, fields) for kind in result_kinds(declared.return_annotation))
        builder.store_var(target, parts if len(parts) > 1 else (*parts, None)[0])

    extending.lower_builtin(function, types.VarArg(types.Any))(lower)
    extending.refresh_registries(typing=False, include_uninitialized_cuda=False)
    return TYPING.function_type(function, declaration)
