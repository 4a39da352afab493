"""Builds one inline asm out of many instructions, so that a formula is written once for every compiler.

Each rounding is named in its instruction, so no compiler can fuse or reorder anything, and all give the same
bits. An operand is its PTX text: a register, a constant, or "$N" for one of the asm's inputs.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._body import output_machines
from ._wrapper import DeviceFunction


class _Line(NamedTuple):
    outputs: tuple[str, ...]
    text: str


def float_constant(number: float) -> str:
    return f"0f{int(np.float32(number).view(np.uint32)):08X}"


class Assembler:
    """An instruction that is asked for twice is written once, and one whose result is unused not at all."""

    def __init__(self) -> None:
        self._lines: dict[tuple[Any, ...], _Line] = {}
        self._count = 0

    def _add(self, template: str, classes: Sequence[str], inputs: Sequence[str]) -> tuple[str, ...]:
        """`template` numbers its outputs first. A register's class is a letter: f, i or p."""
        key = (template, *inputs)
        if key not in self._lines:
            outputs = tuple(f"tp_{letter}{self._count + at}" for at, letter in enumerate(classes))
            operands = [*outputs, *inputs]
            self._count += len(outputs)
            self._lines[key] = _Line(outputs, re.sub(r"\$(\d+)", lambda at: operands[int(at[1])], template))
        return self._lines[key].outputs

    def __call__(self, opcode: str, *inputs: str | float) -> str:
        """Returns the result. A Python float is a float32, and an int an integer."""
        texts = [float_constant(value) if isinstance(value, float) else str(value) for value in inputs]
        result = re.findall(r"\.([fsub])32", opcode)[0]
        letter = "p" if opcode.startswith("setp.") else "f" if result == "f" else "i"
        operands = ", ".join(f"${at}" for at in range(len(inputs) + 1))
        return self._add(f"{opcode} {operands};", letter, texts)[0]

    def call(self, function: Any, *arguments: str, case: int = 0) -> tuple[str, ...]:
        """The outputs of a function of texprobe.device that is one instruction, with no conversions."""
        assert isinstance(function, DeviceFunction)
        ((*keys, inputs),) = function.lowering.steps
        asm = function.lowering.asms[keys[case]]
        named = dict(zip(function.declaration.__code__.co_varnames, arguments))
        classes = [machine[0] for machine in output_machines(asm)]
        return self._add(asm.text, classes, [named[name] for name in inputs.split()])

    def finish(self, results: Sequence[str]) -> str:
        """The text of an asm whose first operands are these floats."""
        needed, lines = set(results), [f"mov.f32 ${at}, {result};" for at, result in enumerate(results)]
        for line in reversed(self._lines.values()):
            if needed.intersection(line.outputs):
                needed.update(re.findall(r"tp_\w+", line.text))
                lines.insert(0, line.text)
        registers = {"f": "f32", "i": "b32", "p": "pred"}
        declarations = [f".reg .{type} tp_{letter}<{self._count}>;" for letter, type in registers.items()]
        return "\n".join(["{", *declarations, *lines, "}"])
