"""Holds each function of texprobe.filter, which numba and Triton compile, to the bits of <texprobe/filter.h>.

The header runs on the CPU through host.h, and the function's asm in a small interpreter. Both read a texture
of noise, in which a texel is a hash of everything that was asked for.
"""

import ctypes
import inspect
import re

import filter_kernels
import numpy as np
import pytest
import texprobe.filter
from filter_kernels import COUNT, FORMS, SIZE
from toolchains import ROOT

NOISE = """#include <texprobe/host.h>
#include <texprobe/filter.h>
void tp_cpu_execute(tp_cpu_call *call) {
    unsigned operation = call->form & TP_CPU_OPERATION;
    unsigned component = (call->form & TP_CPU_COMPONENT) / TP_CPU_G;
    unsigned hash = 4 * (operation == TP_CPU_TLD4) + component + 8 * call->layer, size[] = {%d, %d, %d};
    for (int axis = 0; axis < 3; axis++) hash = (hash ^ hash >> 13) * 2654435761u + call->coordinates[axis];
    for (int field = 0; field < 4; field++) {
        hash = (hash ^ hash >> 13) * 2654435761u + 1;
        call->result[field] = operation == TP_CPU_TXQ ? size[component] : (hash >> 8) | 0x3f000000;
    }
}
"""


def noise(opcode, inputs):
    parts = opcode.split(".")
    if parts[0] == "txq":
        return [np.full(COUNT, SIZE[["width", "height", "depth"].index(parts[1])], np.int32)]
    is_layered, axes = re.search(r"\.(a?)(\d)d\.", opcode).groups()
    words = [value.view(np.uint32) for value in inputs]
    hash = 8 * words.pop(0) if is_layered else np.zeros(COUNT, np.uint32)
    hash = hash + (4 + "rgba".index(parts[1]) if parts[0] == "tld4" else 0)
    hashes = []
    for word in [*words[: int(axes)], *[0] * (3 - int(axes)), 1, 1, 1, 1]:
        hash = (hash ^ hash >> 13) * np.uint32(2654435761) + np.uint32(word)
        hashes.append(((hash >> 8) | 0x3F000000).view(np.float32))
    return hashes[3:]


INSTRUCTIONS = {
    "add.rn.f32": np.add,
    "sub.rn.f32": np.subtract,
    "mul.rn.f32": np.multiply,
    "div.rn.f32": np.divide,
    "fma.rn.f32": lambda a, b, c: (a.astype(np.longdouble) * b + c).astype(np.float32),
    "neg.f32": np.negative,
    "mov.f32": np.copy,
    "cvt.rmi.f32.f32": np.floor,
    "cvt.rn.f32.s32": lambda a: a.astype(np.float32),
    "cvt.rzi.s32.f32": lambda a: np.nan_to_num(a.astype(float)).clip(-(2**31), 2**31 - 1).astype(np.int32),
    "sub.s32": np.subtract,
    "min.s32": np.minimum,
    "max.s32": np.maximum,
    "setp.eq.s32": np.equal,
    "selp.f32": lambda a, b, condition: np.where(condition, a, b),
}


def interpret(text, values):
    def value_of(operand):
        if operand.startswith("0f"):
            return np.full(COUNT, int(operand[2:], 16), np.uint32).view(np.float32)
        return np.full(COUNT, int(operand), np.int32) if operand.isdigit() else values[operand]

    for opcode, rest in re.findall(r"^\s*([a-z]\S+) (.*);", text, re.M):
        if opcode in INSTRUCTIONS:
            result, *operands = rest.split(", ")
            values[result] = INSTRUCTIONS[opcode](*map(value_of, operands))
        else:
            results, (_, *operands) = (re.findall(r"[\w$]+", side) for side in rest.split("["))
            values |= zip(results, noise(opcode, [values[operand] for operand in operands]), strict=True)
    return values


@pytest.fixture(scope="module")
def header(run, tmp_path_factory):
    """The library, and its source after the preprocessor."""
    library = tmp_path_factory.mktemp("filters") / "filters.so"
    command = ["cc", "-xc", "-", "-ffp-contract=off", "-Dalways_inline=unused"]
    command += [f"-I{ROOT}/{folder}/include" for folder in ("generated", "src/runtime")]
    source = NOISE % SIZE + filter_kernels.c_source(FORMS, "")
    run(*command, "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", library, "-lm", input=source)
    return ctypes.CDLL(library), run(*command, "-E", input=source).stdout


def test_python_has_each_short_form_of_the_header(header):
    names = {name for name in texprobe.filter.__all__ if not name.startswith("CUBIC")}
    assert names == filter_kernels.names_in(header[1]) == {form.function for form in FORMS}
    constants = re.findall(r"TP_(CUBIC_\w+) = (\d)", header[1])
    assert [(name, str(getattr(texprobe.filter, name))) for name in texprobe.filter.__all__[:3]] == constants


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_the_bits_are_the_headers(form, header):
    rows, wanted = filter_kernels.rows_for(form), np.zeros((COUNT, 16), np.float32)
    for row, out in zip(rows, wanted):
        getattr(header[0], form.name)(
            ctypes.c_uint64(1), *(ctypes.c_void_p(a.ctypes.data) for a in (row, out))
        )

    function = getattr(texprobe.filter, form.function)
    ((*keys, names),) = function.lowering.steps
    assert [*names.split(), "normalized"] == list(inspect.signature(function).parameters)
    arguments = [
        1,
        *(eval(text, {"rows": rows, "np": np}) for text in form.arguments("rows[:, {}]", "np.int32({})")),
    ]
    inputs = {f"${len(form.places) + at}": np.array(value) for at, value in enumerate(arguments)}
    with np.errstate(all="ignore"):
        values = interpret(function.lowering.asms[keys[form.normalized]].text, inputs)
    for at, (result, channel) in enumerate(form.places):
        column = filter_kernels.bits(wanted[:, 4 * result + channel])
        assert len(set(column)) > 10
        np.testing.assert_array_equal(filter_kernels.bits(values[f"${at}"]), column)
