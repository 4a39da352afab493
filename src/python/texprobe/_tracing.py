"""How a Texture meets torch.compile, without importing torch. The operators themselves are in _operators."""

from __future__ import annotations

import functools
import itertools
import sys
import weakref
from typing import Any, Callable, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])

# An operator takes only tensors and numbers, so a graph names its texture by a key that is never used again.
TEXTURES: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
KEYS = itertools.count(2)  # torch would compile 0 and 1 as special cases


def new_key(texture: object) -> int:
    key = next(KEYS)
    TEXTURES[key] = texture
    return key


def is_traced() -> bool:
    torch = sys.modules.get("torch")
    try:
        return torch is not None and torch.compiler.is_dynamo_compiling()
    except AttributeError:  # a torch before 2.3
        return False


def untraced(method: Method) -> Method:
    """torch.compile ends its graph at this method, and runs it as it is."""
    disabled: list[Method] = []  # filled once the compiler has been imported

    @functools.wraps(method)
    def run(*arguments: Any, **keywords: Any) -> Any:
        if not disabled and (disable := getattr(sys.modules.get("torch._dynamo"), "disable", None)):
            disabled.append(disable(method))
        return (disabled[0] if disabled else method)(*arguments, **keywords)

    return cast(Method, run)
