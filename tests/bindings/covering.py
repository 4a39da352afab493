"""Chooses the calls that cover the catalog, since a compiler's time goes with their number.

A wrapper with a selector has a call for each case, and one for its default. Its element types share those
instructions, so they take turns. TEXPROBE_EXHAUSTIVE=1 makes every call of every wrapper.
"""

import itertools
import os

from callers import Kernel

IS_EXHAUSTIVE = bool(os.environ.get("TEXPROBE_EXHAUSTIVE"))


def by_function(wrappers):
    groups = itertools.groupby(wrappers, lambda wrapper: (wrapper["function"], wrapper.get("sparse")))
    return [list(group) for _, group in groups]


def ways_to_call(wrapper):
    """Each is the number of a case, and what is passed for the selector."""
    cases = wrapper.get("selector", {}).get("cases", [None])
    defaults = [parameter["default"] for parameter in wrapper["parameters"] if "default" in parameter]
    return [*enumerate(cases), *((cases.index(default), "default") for default in defaults)]


def instruction_of(wrapper, case):
    return wrapper["steps"][0]["instructions"][case]


def kernel_for(name, wrappers):
    """Calls every wrapper of one function, reaches each of their instructions, and passes each selector."""
    kernel, reached, passed = Kernel(name, []), set(), set()

    def novelty(wrapper, way):
        return (instruction_of(wrapper, way[0]) not in reached) + (way[1] not in passed)

    def add(wrapper, way):
        kernel.add(wrapper, *way)
        reached.add(instruction_of(wrapper, way[0]))
        passed.add(way[1])

    for turn, wrapper in enumerate(wrappers):
        ways = ways_to_call(wrapper)
        ways = ways[turn % len(ways) :] + ways[: turn % len(ways)]
        for way in ways if IS_EXHAUSTIVE else [max(ways, key=lambda way: novelty(wrapper, way))]:  # noqa: B023
            add(wrapper, way)
    for wrapper in wrappers:
        for way in ways_to_call(wrapper):
            if novelty(wrapper, way):
                add(wrapper, way)
    return kernel


def every_wrapper(catalog, without=()):
    """A kernel for each function. `without` names element types that the language has under another name."""
    wrappers = [wrapper for wrapper in catalog["wrappers"] if wrapper.get("element") not in without]
    kernels = [kernel_for(f"kernel{at}", group) for at, group in enumerate(by_function(wrappers))]
    calls = [call for kernel in kernels for call in kernel.calls]
    assert {call.wrapper["name"] for call in calls} == {wrapper["name"] for wrapper in wrappers}
    assert {instruction_of(call.wrapper, call.case) for call in calls} == {
        instruction["id"] for instruction in catalog["instructions"]
    }
    return kernels


def every_function(catalog, stride):
    """For the numbas, which are slow, and read the tables that Triton reads: one element type of each
    function, called in one way. Another stride makes another choice."""
    calls = [(wrapper, way) for wrapper in catalog["wrappers"] for way in ways_to_call(wrapper)]
    if not IS_EXHAUSTIVE:
        groups = by_function(catalog["wrappers"])
        chosen = [group[stride * at % len(group)] for at, group in enumerate(groups)]
        calls = [
            (wrapper, ways[at % len(ways)])
            for at, (wrapper, ways) in enumerate(zip(chosen, map(ways_to_call, chosen)))
        ]
    kernels = [Kernel(f"kernel{at}", []) for at in range(0, len(calls), 16)]
    for at, (wrapper, way) in enumerate(calls):
        kernels[at // 16].add(wrapper, *way)
    return kernels
