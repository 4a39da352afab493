"""Types a call of a device function. numba-cuda-mlir has its own copy of numba-cuda's type system, with the
same names and other classes, so each back end says which it means."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Callable

from ._body import advice_for, kind_of, result_kinds
from ._lowering import Kind


@dataclass(frozen=True)
class TypeSystem:
    types: Any  # the module
    templates: Any  # the module
    error: type[Exception]
    vector_fields: Callable[[Any], list[Any] | None]  # of a type such as float32x4; None of any other

    def type_of(self, kind: Kind) -> Any:
        scalar = getattr(self.types, kind.scalar)
        return self.types.UniTuple(scalar, kind.lanes) if kind.lanes else scalar

    def result_type(self, declared: inspect.Signature) -> Any:
        results = [self.type_of(kind) for kind in result_kinds(declared.return_annotation)]
        return self.types.Tuple(results) if len(results) > 1 else (*results, self.types.none)[0]

    def fits(self, given: Any, kind: Kind) -> bool:
        """Numba would turn a float into an integer silently, which for a layer or a handle is a mistake."""
        types = self.types
        if kind.lanes:
            fields = list(given) if isinstance(given, types.BaseTuple) else self.vector_fields(given) or []
            return len(fields) == kind.lanes and all(self.fits(field, Kind(kind.scalar)) for field in fields)
        is_integer = isinstance(given, (types.Integer, types.Boolean, types.IntEnumMember))
        return is_integer or (kind.scalar.startswith("float") and isinstance(given, types.Float))

    def argument_type(self, function: str, parameter: inspect.Parameter, given: Any) -> Any:
        kind = kind_of(parameter.annotation)
        if kind.is_pointer and isinstance(given, (self.types.Array, self.types.CPointer)):
            return given
        if self.fits(given, kind):
            return given if self.vector_fields(given) else self.type_of(kind)
        raise self.error(f"{function}: {parameter.name} is {given}. {advice_for(kind)}")

    def function_type(self, function: object, declaration: Callable[..., Any]) -> Any:
        """Numba's type for `function`, the object that a kernel calls."""
        name, declared = declaration.__name__, inspect.signature(declaration)

        def generic(template: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
            try:
                given = declared.bind(*arguments, **keywords).arguments
            except TypeError as error:
                raise self.error(f"{name}({', '.join(declared.parameters)}): {error}") from None
            wanted = [
                self.argument_type(name, parameter, given.get(parameter.name, self.types.int64))
                for parameter in declared.parameters.values()
            ]
            return self.templates.signature(self.result_type(declared), *wanted).replace(pysig=declared)

        members = {"key": function, "generic": generic}
        return self.types.Function(type(name, (self.templates.AbstractTemplate,), members))
