"""Runs the installed SciPy's own interpolation tests with texprobe.ndimage in its place, and counts the
outcomes.

Only the tests that reach one of our three functions are counted. Most of them ask for float64 results, which
we refuse. With --widen those are computed in float32 and then converted, so that their values are tested too.
"""

# mypy: disable-error-code="import-not-found, import-untyped"
from __future__ import annotations

import argparse
import collections
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from texprobe import ndimage


def widened(function: Callable[..., Any], given: dict[str, Any]) -> Any:
    output = given.get("output", np.float64 if function is ndimage.spline_filter else None)
    image = np.asarray(given["input"])
    wide = (
        output.dtype
        if isinstance(output, np.ndarray)
        else np.dtype(image.dtype if output is None else output)
    )
    if wide.name not in ("float64", "complex128"):
        return function(**given)
    narrow = np.complex64 if image.dtype.kind == "c" else np.float32
    result = function(
        **{**given, "output": output.real.astype(narrow) if isinstance(output, np.ndarray) else narrow}
    )
    if not isinstance(output, np.ndarray):
        return result.astype(np.promote_types(wide, result.dtype))
    output[...] = result
    return output


class Counter:
    """A plugin for pytest."""

    def __init__(self, widen: bool) -> None:
        self.outcomes: collections.Counter[str] = collections.Counter()
        self.widen, self.is_reached = widen, False

    def replacement(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            self.is_reached = True
            given = inspect.signature(function).bind(*arguments, **keywords).arguments
            return widened(function, given) if self.widen else function(**given)

        call.__dict__.update(getattr(scipy.ndimage, function.__name__).__dict__)
        return call

    def pytest_collection_finish(self) -> None:
        for name in ndimage.__all__:
            setattr(scipy.ndimage, name, self.replacement(getattr(ndimage, name)))

    def pytest_runtest_setup(self) -> None:
        self.is_reached = False

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        if call.when != "call" or not self.is_reached:
            return
        if not call.excinfo:
            self.outcomes["passed"] += 1
        elif call.excinfo.type is NotImplementedError:
            self.outcomes[
                "refused: " + re.sub(r"\d+|complex|float", "_", str(call.excinfo.value).split(".")[0])
            ] += 1
        else:
            self.outcomes[f"{call.excinfo.typename} in {item.originalname}"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--widen", action="store_true", help="give float64 results, computed in float32")
    options, for_pytest = parser.parse_known_args()
    counter = Counter(options.widen)
    quiet = ["-q", "--tb=no", "-rN", "--disable-warnings", "-p", "no:cacheprovider"]
    pytest.main([*quiet, *for_pytest, "--pyargs", "scipy.ndimage.tests.test_interpolation"], [counter])
    print(f"SciPy {scipy.__version__}: {counter.outcomes.total()} tests reach texprobe")
    for outcome, count in counter.outcomes.most_common():
        print(f"{count:5} {outcome}")


if __name__ == "__main__":
    main()
