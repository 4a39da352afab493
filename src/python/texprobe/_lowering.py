"""A wrapper as plain data: the generated declarations fill it in, and a compiler's back end reads it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple


class Kind(NamedTuple):
    """A C type. `scalar` is numba's name for a field, and `lanes` is 0 unless the type is a vector."""

    scalar: str
    lanes: int = 0
    is_pointer: bool = False


class Asm(NamedTuple):
    """One inline asm, as LLVM spells it."""

    text: str
    constraints: str
    volatile: bool = False
    pure: bool = False
    convergent: bool = False


class Lowering(NamedTuple):
    """A wrapper's body. Values are spelled as in the catalog, with spaces between them."""

    asms: Mapping[str, Asm]
    steps: tuple[tuple[str, ...], ...]  # each is the asm for each case, then the inputs
    returns: str
    stores: Mapping[str, str]  # in the order in which they are made
    selector: tuple[Any, ...]  # the parameter's name, then its cases
    older: tuple[int, Lowering] | None = None  # the body for GPUs below that one, such as 80 for sm_80
