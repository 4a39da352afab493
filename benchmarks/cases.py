"""The baseline's source: a kernel for each of the toolkit's cases, which calls the builtin."""

from __future__ import annotations

import json
from typing import Any

from measure import ROOT

C_NAMES = {
    "schar": "signed char",
    "uchar": "unsigned char",
    "longlong": "long long",
    "ulonglong": "unsigned long long",
    "texture": "cudaTextureObject_t",
    "surface": "cudaSurfaceObject_t",
}


def c_name(name: str) -> str:
    return C_NAMES.get(name, name)


def kernel(wrapper: dict[str, Any], selector: str | None, case: int) -> str:
    returns = wrapper["result"] != "void"
    parameters = [f"{c_name(wrapper['result'])} *out"] if returns else []
    arguments = []
    for parameter in wrapper["parameters"]:
        if parameter["name"] == selector:
            arguments.append(f"({parameter.get('enum', 'int')}){case}")
        else:
            parameters.append(f"{c_name(parameter['type'])} {parameter['name']}")
            arguments.append(parameter["name"])
    call = f"{wrapper['function']}<{c_name(wrapper['element'])}>({', '.join(arguments)})"
    store = "*out = " if returns else ""
    return f"__global__ void {wrapper['name']}_{case}({', '.join(parameters)}) {{ {store}{call}; }}\n"


def builtin_kernels(*, for_clang: bool) -> list[str]:
    """Those for clang leave out the cases that it cannot compile without a shim."""
    kernels: list[str] = []
    for wrapper in json.loads((ROOT / "generated/catalog.json").read_text())["wrappers"]:
        if wrapper["origin"] == "toolkit" and not (for_clang and "shim" in wrapper):
            selector = wrapper.get("selector", {"parameter": None, "cases": [0]})
            kernels += (kernel(wrapper, selector["parameter"], case) for case in selector["cases"])
    return kernels
