"""Linear and cubic filters with float32 weights, and their derivatives, for numba's kernels.

These are the functions of <texprobe/filter.h>, without `tp_`, and give the same bits:

    value = linear2D_float(texture, x, y)
    value, by_x, by_y = cubic2DDeriv_float(texture, x, y, CUBIC_CATMULL_ROM)

A name is `linear` or `cubic`; `1D`, `1DLayered`, `2D`, `2DLayered`, `3D` or `Volume`; perhaps `Deriv`; and
`_float`, `_float2` or `_float4`. Each function is built when it is first used.
"""

from __future__ import annotations

import inspect
import itertools
from typing import Annotated, Any, NamedTuple

from ._filter_formulas import CUBIC_BSPLINE, CUBIC_CATMULL_ROM, CUBIC_SHARP, Filter
from ._lowering import Asm, Kind, Lowering
from ._wrapper import DeviceFunction

_POINTS = {"1D": "x", "1DLayered": "x", "2D": "xy", "2DLayered": "xy", "3D": "xyz", "Volume": "xyz"}
_READS = {
    "2D": "a 2D texture with the gather flag",
    "Volume": "a 2D layered texture, whose layers are the planes of a volume; z is clamped",
}
_CONSTRAINTS = {"uint64": "l", "float32": "f", "int32": "r"}


class _Form(NamedTuple):
    kernel: str
    shape: str
    has_derivatives: bool
    channels: int

    @property
    def name(self) -> str:
        element = f"float{self.channels}".removesuffix("1")
        return f"{self.kernel}{self.shape}{'Deriv' * self.has_derivatives}_{element}"

    @property
    def inputs(self) -> dict[str, str]:
        """The name and the type of each."""
        inputs = {"texture": "uint64", **dict.fromkeys(_POINTS[self.shape], "float32")}
        inputs |= {"layer": "int32"} if self.shape.endswith("Layered") else {}
        return inputs | ({"cubic": "int32"} if self.kernel == "cubic" else {})

    @property
    def result_count(self) -> int:
        return 1 + self.has_derivatives * len(_POINTS[self.shape])


_FORMS = {
    form.name: form
    for form in itertools.starmap(
        _Form, itertools.product(("linear", "cubic"), _POINTS, (False, True), (1, 2, 4))
    )
}
__all__ = ["CUBIC_BSPLINE", "CUBIC_CATMULL_ROM", "CUBIC_SHARP", *_FORMS]  # noqa: PLE0604


def _asm(form: _Form, normalized: bool) -> Asm:
    count = form.result_count * form.channels
    inputs = {name: f"${count + at}" for at, name in enumerate(form.inputs)}
    call = Filter(form.shape, inputs["texture"], inputs.get("layer"), inputs.get("cubic"), normalized)
    point = [inputs[axis] for axis in _POINTS[form.shape]]
    channels = [call.sample(point, channel) for channel in range(form.channels)]
    text = call.write.finish([str(parts[at]) for at in range(form.result_count) for parts in channels])
    constraints = ["=f"] * count + [_CONSTRAINTS[scalar] for scalar in form.inputs.values()]
    return Asm(text, ",".join(constraints), volatile=True)  # as every fetch is


def _lowering(form: _Form) -> Lowering:
    asms = {"texels": _asm(form, False), "normalized": _asm(form, True)}
    outputs = " ".join(f"${at}" for at in range(form.result_count * form.channels))
    return Lowering(asms, ((*asms, " ".join(form.inputs)),), outputs, {}, ("normalized", 0, 1))


def _signature(form: _Form) -> inspect.Signature:
    def parameter(name: str, scalar: str, **default: Any) -> inspect.Parameter:
        annotation = Annotated[Any, Kind(scalar)]
        return inspect.Parameter(
            name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=annotation, **default
        )

    parameters = [
        *itertools.starmap(parameter, form.inputs.items()),
        parameter("normalized", "boolean", default=False),
    ]
    element: Any = Annotated[Any, Kind("float32", form.channels if form.channels > 1 else 0)]
    result = tuple.__class_getitem__((element,) * form.result_count) if form.has_derivatives else element
    return inspect.Signature(parameters, return_annotation=result)


def _description(form: _Form) -> str:
    point = ", ".join(_POINTS[form.shape])
    texture = _READS.get(form.shape, f"a {form.shape.replace('L', ' l')} texture")
    lines = {
        "texture": f"{texture}. It must return floats",
        point: "in texels, with centres at i + 0.5",
        "layer": "the layer, from 0",
        "cubic": "CUBIC_BSPLINE, CUBIC_CATMULL_ROM or CUBIC_SHARP",
        "normalized": "whether the texture has normalized coordinates. The point counts texels all the same",
    }
    described = [
        f"{name}: {text}" for name, text in lines.items() if name in (*form.inputs, point, "normalized")
    ]
    result = "Returns the value" + f"; then its derivative by each of {point}" * form.has_derivatives
    return "\n".join([f"The {form.kernel} filter, with float32 weights.\n", *described, result])


def _function(form: _Form) -> DeviceFunction:
    def declaration() -> None: ...

    declaration.__name__ = declaration.__qualname__ = form.name
    declaration.__doc__ = _description(form)
    declaration.__signature__ = _signature(form)  # type: ignore[attr-defined]
    return DeviceFunction(declaration, _lowering(form))


def __getattr__(name: str) -> Any:
    if name not in _FORMS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, _function(_FORMS[name]))


def __dir__() -> list[str]:
    return __all__
