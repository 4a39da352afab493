"""`texprobe verify`, against running `nvcc -cubin` twice on a file with a kernel for each builtin case."""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from measure import ROOT, TEXPROBE, Command, cuda_home, measure, report

TYPEDEFS = """typedef cudaTextureObject_t texture_t; typedef cudaSurfaceObject_t surface_t;
typedef signed char schar; typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint;
typedef long long longlong; typedef unsigned long long ulonglong;
"""


def kernels(wrapper: dict[str, Any]) -> list[str]:
    selector = wrapper.get("selector", {"parameter": None, "cases": [0]})
    returns = wrapper["result"] != "void"
    parameters = [f"{wrapper['result']} *result"] if returns else []
    arguments = []
    for parameter in wrapper["parameters"]:
        if parameter["name"] == selector["parameter"]:
            arguments.append(f"({parameter.get('enum', 'int')}){{}}")
        else:
            suffix = "_t" if parameter["type"] in ("texture", "surface") else ""
            parameters.append(f"{parameter['type']}{suffix} {parameter['name']}")
            arguments.append(parameter["name"])
    store = "*result = " if returns else ""
    call = f"{store}{wrapper['function']}<{wrapper['element']}>({', '.join(arguments)})"
    return [
        f"__global__ void {wrapper['name']}_{case}({', '.join(parameters)}) {{ {call.format(case)}; }}\n"
        for case in selector["cases"]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    wrappers = json.loads((ROOT / "generated/catalog.json").read_text())["wrappers"]
    cases = [kernel for wrapper in wrappers if wrapper["origin"] == "toolkit" for kernel in kernels(wrapper)]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "builtins.cu")
        source.write_text(TYPEDEFS + "".join(cases))
        nvcc: list[str | Path] = [cuda_home() / "bin/nvcc", "-arch=sm_90", "-cubin", source]
        verify: list[str | Path] = [TEXPROBE, "verify", "--quiet", "--cuda-path", cuda_home()]
        commands = {
            "nvcc": Command([*nvcc, "-o", source.with_suffix(".cubin")]),
            "verify": Command(verify),
            "verify -j 1": Command([*verify, "-j", "1"]),
        }
        costs = measure(commands, repeats)
    twice = 2 * costs.pop("nvcc").seconds
    met = [
        report(f"{name} / nvcc twice, {len(cases)} cases", cost.seconds, twice, 1.5)
        for name, cost in costs.items()
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
