"""What the generated declarations are made of. Nothing here needs numba until a kernel is compiled."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, Callable, NamedTuple, NoReturn, TypeVar, cast

Declaration = TypeVar("Declaration", bound=Callable[..., Any])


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
    stores: Mapping[str, str]
    selector: tuple[Any, ...]  # the parameter's name, then its cases


class DeviceFunction:
    """A function that numba-cuda compiles to inline PTX."""

    def __init__(self, declaration: Callable[..., Any], lowering: Lowering) -> None:
        self.declaration = declaration
        self.lowering = lowering
        functools.update_wrapper(self, declaration)

    # Numba asks for this when it meets the function, so a program pays only for the functions that it uses.
    @functools.cached_property
    def _numba_type_(self) -> Any:
        from ._numba import function_type

        return function_type(self)

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError(f"{self.declaration.__name__} runs on the GPU. Call it from a @cuda.jit function.")

    def __reduce__(self) -> str:
        return self.declaration.__name__

    def __repr__(self) -> str:
        return f"<device function {self.declaration.__name__}>"


class Family:
    """A decorator that gives declarations their bodies, out of one table of asms."""

    def __init__(self, asms: Mapping[str, Asm]) -> None:
        self._asms = asms

    def __call__(
        self,
        *steps: tuple[str, ...],
        returns: str = "",
        stores: Mapping[str, str] | None = None,
        selector: tuple[Any, ...] = (),
    ) -> Callable[[Declaration], Declaration]:
        lowering = Lowering(self._asms, steps, returns, stores or {}, selector)

        def define(declaration: Declaration) -> Declaration:
            return cast(Declaration, DeviceFunction(declaration, lowering))

        return define
