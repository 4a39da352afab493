"""CUDA's texture and surface calls and texprobe's filters, for `@triton.jit` kernels.

Each function of texprobe.device and texprobe.filter is here under the same name. It works on blocks, which
broadcast, and takes `mask=` as `tl.load` and `tl.store` do.
"""

from __future__ import annotations

import functools
import hashlib
import inspect
from pathlib import Path
from typing import Any, Callable

import triton.language as tl
from triton.runtime.jit import ConstexprFunction

from . import _triton_launch, device, filter
from ._body import kind_of, lowering_for, result_kinds
from ._triton_body import TritonBody
from ._wrapper import DeviceFunction

_SOURCES = {
    name: module
    for module in (device, filter)
    for name in dir(module)
    if not name.startswith("_") and (module is device or name in filter.__all__)
}
__all__ = ["for_blocks", *_SOURCES]  # noqa: PLE0604


@functools.cache
def _back_end_text() -> bytes:
    folder = Path(__file__).parent
    return b"".join(path.read_bytes() for path in sorted([*folder.glob("*triton*.py"), folder / "_body.py"]))


def _stand_in() -> None:
    """Triton wants a Python function behind each of its own."""


class _BlockFunction(ConstexprFunction):  # type: ignore[misc]
    """Triton calls a ConstexprFunction as it calls its own builtins, while it compiles. Unlike a builtin, one
    is part of a kernel's key in the cache on disk, so a probe that has changed is compiled again."""

    def __init__(self, function: DeviceFunction) -> None:
        super().__init__(_stand_in)
        self.origin = function.__module__
        self.declared = inspect.signature(function.declaration)
        self.lowering = function.lowering
        self.__name__ = self.__qualname__ = function.declaration.__name__
        self.mask_name = "mask"
        while self.mask_name in self.declared.parameters:
            self.mask_name += "_"
        mask = f"{self.mask_name}=: where it is false, nothing is run and the results are 0"
        self.__doc__ = (
            f"{self.__name__}({', '.join(self.declared.parameters)})\n\n{inspect.getdoc(function)}\n{mask}"
        )

    @functools.cached_property
    def cache_key(self) -> str:
        text = f"{self.__name__}{self.declared}{self.lowering}"
        return hashlib.sha256(text.encode() + _back_end_text()).hexdigest()

    @property
    def src(self) -> str:
        """torch.compile copies a kernel into a module of its own, with this text after a decorator for each
        function that it calls. So the text gives the decorator something to take, and then imports us."""
        return (
            f"def _stand_in(): ...  # {self.cache_key}\n"
            f"from {__name__} import for_blocks as _for_blocks\n"
            f"from {self.origin} import {self.__name__} as _stand_in\n"
            f"{self.__name__} = _stand_in = _for_blocks(_stand_in)\n"
        )

    def __call__(self, *arguments: Any, _semantic: Any = None, **keywords: Any) -> Any:
        if _semantic is None:
            raise TypeError(f"{self.__name__} runs on the GPU. Call it from a @triton.jit function.")
        try:
            return self._write(TritonBody(_semantic), arguments, keywords)
        except TypeError as error:
            raise TypeError(f"{self.__name__}({', '.join(self.declared.parameters)}): {error}") from None

    def _write(self, body: TritonBody, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        arch = str(body.semantic.builder.options.arch)
        if not arch.startswith("sm"):
            raise TypeError(f"it is PTX, which {arch} cannot run. Use an NVIDIA GPU.")
        body.add_mask(keywords.pop(self.mask_name, None))
        given = self.declared.bind(*arguments, **keywords)
        given.apply_defaults()
        for name, value in given.arguments.items():
            body.add_argument(name, kind_of(self.declared.parameters[name].annotation), value)
        fields = iter(body.run(lowering_for(self.lowering, int(arch.strip("sm_af")))))
        parts = [body.pack(kind, fields) for kind in result_kinds(self.declared.return_annotation)]
        return tl.tuple(parts) if len(parts) > 1 else (*parts, None)[0]

    def __repr__(self) -> str:
        return f"<Triton function {self.__name__}>"


def for_blocks(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same for Triton as a function of the package that `texprobe generate --probe` writes."""
    if not isinstance(function, DeviceFunction):
        raise TypeError(f"{function!r} is not a device function. Pass one of texprobe_device's.")
    return _BlockFunction(function)


def __getattr__(name: str) -> Any:
    if name not in _SOURCES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    source = getattr(_SOURCES[name], name)
    return globals().setdefault(name, tl.constexpr(source) if isinstance(source, int) else for_blocks(source))


def __dir__() -> list[str]:
    return __all__


_triton_launch.install()
