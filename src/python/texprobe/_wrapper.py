"""What the generated declarations are made of. Nothing here needs numba until a kernel is compiled."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Mapping
from typing import Any, Callable, NoReturn, TypeVar, cast

from ._lowering import Asm, Kind, Lowering

__all__ = ["Asm", "Family", "Kind"]  # what the generated modules import

Declaration = TypeVar("Declaration", bound=Callable[..., Any])

_BACK_ENDS = {"numba": "._numba", "numba_cuda": "._numba", "numba_cuda_mlir": "._numba_mlir"}


class DeviceFunction:
    """A function that numba-cuda or numba-cuda-mlir compiles to inline PTX."""

    def __init__(self, declaration: Callable[..., Any], lowering: Lowering) -> None:
        self.declaration = declaration
        self.lowering = lowering
        self._types: dict[str, Any] = {}
        functools.update_wrapper(self, declaration)

    # Numba asks for this when it meets the function, so a program pays only for the functions that it uses.
    # numba-cuda and numba-cuda-mlir ask by the same name, each for a type of its own, and one program may use
    # both. Only the caller's module tells them apart.
    @property
    def _numba_type_(self) -> Any:
        package = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
        back_end = _BACK_ENDS.get(package)
        if not back_end:
            raise AttributeError("_numba_type_ is for numba alone")
        if back_end not in self._types:
            module = importlib.import_module(back_end, __package__)
            self._types[back_end] = module.function_type(self, self.declaration, self.lowering)
        return self._types[back_end]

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

    def lowering(
        self,
        *steps: tuple[str, ...],
        returns: str = "",
        stores: Mapping[str, str] | None = None,
        selector: tuple[Any, ...] = (),
        older: tuple[int, Lowering] | None = None,
    ) -> Lowering:
        return Lowering(self._asms, steps, returns, stores or {}, selector, older)

    def __call__(self, *steps: tuple[str, ...], **rest: Any) -> Callable[[Declaration], Declaration]:
        lowering = self.lowering(*steps, **rest)

        def define(declaration: Declaration) -> Declaration:
            return cast(Declaration, DeviceFunction(declaration, lowering))

        return define
