"""Walks a wrapper's steps. A back end for a compiler fills in how to write each thing that the walk meets."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, get_args

from ._lowering import Asm, Kind, Lowering

REGISTERS = {"h": "i16", "r": "i32", "l": "i64", "f": "f32", "d": "f64"}


def kind_of(annotation: Any) -> Kind:
    kind: Kind = annotation.__metadata__[0]
    return kind


def result_kinds(annotation: Any) -> list[Kind]:
    if annotation is None:
        return []
    parts = [annotation] if hasattr(annotation, "__metadata__") else get_args(annotation)
    return [kind_of(part) for part in parts]


def field_names(name: str, kind: Kind) -> list[str]:
    """What the catalog calls each field of a parameter."""
    return [f"{name}.{letter}" for letter in "xyzw"[: kind.lanes]] or [name]


def output_machines(asm: Asm) -> list[str]:
    return [REGISTERS[letter] for letter in re.findall("=&?(.)", asm.constraints)]


def advice_for(kind: Kind) -> str:
    """What to pass in place of an argument that does not fit."""
    if kind.is_pointer:
        return "Pass an array or an address."
    number = "number" if kind.scalar.startswith("float") else "whole number"
    return f"Pass a tuple of {kind.lanes} {number}s." if kind.lanes else f"Pass a {number}."


def lowering_for(lowering: Lowering, arch: int) -> Lowering:
    """The body that a GPU runs: 75 for sm_75."""
    while lowering.older and arch < lowering.older[0]:
        lowering = lowering.older[1]
    return lowering


class Body(ABC):
    """One call, as it is written into the caller. A machine is a type as the catalog spells it: "i32"."""

    def __init__(self) -> None:
        self.sources: dict[str, Any] = {}  # each field of each argument, then "$N" for each output

    @abstractmethod
    def integer(self, machine: str, bits: int) -> Any: ...

    @abstractmethod
    def convert(self, conversion: str, value: Any, machine: str) -> Any: ...

    @abstractmethod
    def choose(self, asms: Sequence[Asm], selector: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        """Calls the asm of the first case that the selector equals, or else the last. Returns its outputs."""

    @abstractmethod
    def store(self, address: Any, fields: Sequence[Any]) -> None: ...

    def value(self, text: str) -> Any:
        if converted := re.fullmatch(r"(\w+)\.(\w+)\((.*)\)", text):
            return self.convert(converted[1], self.value(converted[3]), converted[2])
        if constant := re.fullmatch(r"([if])(\d+):(\w+)", text):
            letter, width, bits = constant.groups()
            whole = self.integer(f"i{width}", int(bits, 16))
            return whole if letter == "i" else self.convert("bitcast", whole, f"f{width}")
        return self.sources[text]

    def values(self, text: str) -> list[Any]:
        return [self.value(part) for part in text.split()]

    def run(self, lowering: Lowering) -> list[Any]:
        """Returns each field of the results."""
        output_count = 0
        for *keys, inputs in lowering.steps:
            asms = [lowering.asms[key] for key in keys]
            for output in self.choose(asms, lowering.selector, self.values(inputs)):
                self.sources[f"${output_count}"] = output
                output_count += 1
        for name, text in lowering.stores.items():
            self.store(self.sources[name], self.values(text))
        return self.values(lowering.returns)
