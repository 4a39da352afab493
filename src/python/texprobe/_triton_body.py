"""Writes a call of a device function into a Triton kernel, as operations on whole blocks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import triton.language as tl

from . import _triton_asm
from ._body import Body, advice_for, field_names, output_machines
from ._lowering import Asm, Kind


def dtype_of(machine: str, is_signed: bool = False) -> Any:
    if machine == "i1":
        return tl.int1
    return getattr(tl, ("float" if machine[0] == "f" else "int" if is_signed else "uint") + machine[1:])


def machine_of(kind: Kind) -> str:
    if kind.scalar == "boolean":
        return "i8"
    return f"{'f' if kind.scalar.startswith('float') else 'i'}{8 * np.dtype(kind.scalar).itemsize}"


def plain(value: Any) -> Any:
    """A constant as Python's own."""
    value = value.value if isinstance(value, tl.constexpr) else value
    return value.item() if isinstance(value, np.generic) else value


def fits(value: Any, kind: Kind) -> bool:
    """Triton would turn a float into an integer silently, which for a layer or a handle is a mistake."""
    takes_floats = kind.scalar.startswith("float")
    if not isinstance(value, tl.tensor):
        return isinstance(value, (int, float) if takes_floats else int)
    return bool(kind.is_pointer if value.dtype.is_ptr() else takes_floats or value.dtype.is_int())


class TritonBody(Body):
    """Every integer is held as an unsigned one. `semantic` is what Triton passes to its own functions."""

    def __init__(self, semantic: Any) -> None:
        super().__init__()
        self.semantic = semantic
        self.shape: list[int] = []  # that the arguments broadcast to
        self.mask: Any = None
        self.constants: dict[str, int] = {}  # the bits of the integer arguments that are known already

    def add_argument(self, name: str, kind: Kind, value: Any) -> None:
        value = plain(value)
        is_tuple = isinstance(value, (tuple, list, tl.tuple))
        fields = [plain(field) for field in value] if is_tuple else [value]
        if len(fields) * is_tuple != kind.lanes or not all(fits(field, kind) for field in fields):
            given = f"a tuple of {len(fields)}" if is_tuple else getattr(value, "dtype", repr(value))
            raise TypeError(f"{name} is {given}. {advice_for(kind)}")
        for field_name, field in zip(field_names(name, kind), fields):
            if isinstance(field, tl.tensor):
                self.sources[field_name] = self.add_block(field_name, field, kind)
            else:
                self.sources[field_name] = self.add_constant(field_name, field, kind)

    def add_block(self, name: str, block: Any, kind: Kind) -> Any:
        shape = [plain(size) for size in block.shape]
        try:
            self.shape = list(np.broadcast_shapes(self.shape, shape))
        except ValueError:
            raise TypeError(f"{name} has the shape {shape}, and the others {self.shape}.") from None
        if kind.scalar == "boolean":
            block = self.semantic.cast(block, tl.int1)
        return self.semantic.cast(block, dtype_of(machine_of(kind)))

    def add_constant(self, name: str, number: float, kind: Kind) -> Any:
        machine = machine_of(kind)
        if machine[0] == "f":
            bits = np.array(number, kind.scalar).view(f"uint{machine[1:]}")
            return self.value(f"{machine}:{int(bits):#x}")
        whole = int(bool(number) if kind.scalar == "boolean" else number)
        self.constants[name] = whole % (1 << int(machine[1:]))
        return self.integer(machine, whole)

    def add_mask(self, mask: Any) -> None:
        mask = plain(mask)
        if mask is None:
            return
        if not isinstance(mask, bool) and getattr(mask, "dtype", None) != tl.int1:
            raise TypeError(f"the mask is {getattr(mask, 'dtype', repr(mask))}. Pass a comparison.")
        self.mask = self.semantic.to_tensor(mask)
        self.add_block("the mask", self.mask, Kind("boolean"))

    def integer(self, machine: str, bits: int) -> Any:
        return self.semantic.scalar_constant(bits % (1 << int(machine[1:])), dtype_of(machine))

    def convert(self, conversion: str, value: Any, machine: str) -> Any:
        semantic, source = self.semantic, f"i{value.dtype.primitive_bitwidth}"
        if conversion == "bitcast":
            return semantic.bitcast(value, dtype_of(machine))
        if conversion in ("sext", "sitofp") and source == "i1":
            value = semantic.minus(semantic.cast(value, tl.int8))
        elif conversion in ("sext", "sitofp"):
            value = semantic.bitcast(value, dtype_of(source, is_signed=True))
        elif conversion == "trunc" and machine == "i1":  # a cast to one bit would compare with 0
            value = semantic.and_(value, self.integer(source, 1))
        converted = semantic.cast(value, dtype_of(machine, is_signed=conversion in ("sext", "fptosi")))
        return semantic.bitcast(converted, dtype_of(machine))

    def spread(self, value: Any) -> Any:
        """As a block of the call's shape."""
        if not self.shape:
            return value
        while 0 < len(value.shape) < len(self.shape):
            value = self.semantic.expand_dims(value, 0)
        return self.semantic.broadcast_impl_shape(value, [int(size) for size in self.shape])

    def apply(self, asm: Asm, inputs: Sequence[Any]) -> list[Any]:
        outputs = tuple(dtype_of(machine) for machine in output_machines(asm))
        return list(
            tl.inline_asm_elementwise(
                asm.text, asm.constraints, inputs, outputs, asm.pure, 1, _semantic=self.semantic
            )
        )

    def case_index(self, name: str, cases: Sequence[int]) -> Any:
        """A number if the selector is a constant, else a block."""
        selector, last = self.sources[name], len(cases) - 1
        width = selector.dtype.primitive_bitwidth
        if name in self.constants:
            return next(
                (at for at, case in enumerate(cases) if case % (1 << width) == self.constants[name]), last
            )
        index = self.integer("i32", last)
        for at in reversed(range(last)):
            is_chosen = self.semantic.equal(selector, self.integer(f"i{width}", cases[at]))
            index = self.semantic.where(is_chosen, self.integer("i32", at), index)
        return index

    def choose(self, asms: Sequence[Asm], selector: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        index = self.case_index(selector[0], selector[1:]) if len(asms) > 1 else 0
        asms, indexes = ([asms[index]], []) if isinstance(index, int) else (asms, [index])
        for objection in filter(None, map(_triton_asm.objection, asms)):
            raise TypeError(f"Triton cannot run this function, because {objection}. Call it from numba or C.")
        asm = _triton_asm.merge(asms, self.mask is not None)
        if _triton_asm.is_write(asms[0]):
            self.apply(asm, [self.spread(value) for value in (*inputs, *self.new_claims(), *indexes)])
            self.semantic.debug_barrier()  # every thread that has an element can now read what was written
            return []
        masks = [] if self.mask is None else [self.semantic.cast(self.mask, tl.uint32)]
        return self.apply(asm, [self.spread(value) for value in (*inputs, *masks, *indexes)])

    def element_numbers(self) -> Any:
        """Another for each element, from 0."""
        semantic, number = self.semantic, self.integer("i32", 0)
        for axis, size in enumerate(self.shape):
            along = semantic.cast(semantic.arange(0, int(size)), tl.uint32)
            for other in range(len(self.shape)):
                along = along if other == axis else semantic.expand_dims(along, other)
            number = semantic.add(semantic.mul(number, int(size), False), along, False)
        return number

    def new_claims(self) -> list[Any]:
        """Clears the map of _triton_asm.py. Returns the address of each element's word, and its bit."""
        semantic = self.semantic
        if semantic.builder.options.num_ctas != 1:
            raise TypeError("a write needs num_ctas=1, as two blocks of a cluster may have the same element.")
        words = max(_triton_asm.CLAIM_BYTES // 4, int(math.prod(self.shape)) // 32)
        (start,) = self.apply(_triton_asm.claim_map(words), [])

        def address_of(word: Any) -> Any:
            return semantic.add(start, semantic.mul(word, 4, False), False)

        self.apply(
            _triton_asm.CLEAR_CLAIMS, [address_of(semantic.cast(semantic.arange(0, words), tl.uint32))]
        )
        semantic.debug_barrier()
        number = self.element_numbers()
        flag = self.integer("i32", 1) if self.mask is None else semantic.cast(self.mask, tl.uint32)
        bit = semantic.shl(self.spread(flag), self.spread(semantic.floordiv(number, words)))
        return [address_of(semantic.mod(number, words)), bit]

    def store(self, address: Any, fields: Sequence[Any]) -> None:
        raise TypeError("Triton cannot run this function, because it reads and writes through one pointer.")

    def pack(self, kind: Kind, fields: Iterator[Any]) -> Any:
        if kind.lanes:
            return tl.tuple([self.pack(Kind(kind.scalar), fields) for _ in range(kind.lanes)])
        semantic, value = self.semantic, self.spread(next(fields))
        if self.mask is not None:
            value = semantic.where(self.spread(self.mask), value, semantic.scalar_constant(0, value.dtype))
        if kind.scalar == "boolean":
            return semantic.cast(value, tl.int1)
        return semantic.bitcast(value, getattr(tl, kind.scalar))
