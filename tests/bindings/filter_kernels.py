"""Calls each filter from C and from Python, with one layout: a thread reads a row of four numbers, x, y, z or
the layer, and the cubic, and writes a row of sixteen, the value and each derivative, of four channels."""

import itertools
import re
from typing import NamedTuple

import numpy as np

AXES = {"1D": 1, "1DLayered": 1, "2D": 2, "2DLayered": 2, "3D": 3, "Volume": 3}
SIZE = 7, 5, 3  # x, y, and z or the layers
COUNT = 256


class Form(NamedTuple):
    kernel: str
    shape: str
    derivative: str
    channels: int
    normalized: bool

    @property
    def function(self):
        return f"{self.kernel}{self.shape}{self.derivative}_float{self.channels}".removesuffix("1")

    @property
    def name(self):
        return self.function + "_normalized" * self.normalized

    @property
    def places(self):
        """Of each result and channel."""
        results = range(1 + bool(self.derivative) * AXES[self.shape])
        return list(itertools.product(results, range(self.channels)))

    def arguments(self, row, whole):
        found = [row.format(axis) for axis in range(AXES[self.shape])]
        found += [whole.format(row.format(2))] * ("Layered" in self.shape)
        return found + [whole.format(row.format(3))] * (self.kernel == "cubic")


FORMS = list(
    itertools.starmap(
        Form, itertools.product(("linear", "cubic"), AXES, ("", "Deriv"), (1, 2, 4), (False, True))
    )
)
# test_filters.py compares every form on the CPU. These two of each filter and shape have all the arithmetic.
GPU_FORMS = [form for form in FORMS if form[2:] in (("", 1, True), ("Deriv", 4, False))]
CARRIED_FORMS = [form for form in GPU_FORMS if form.shape == "2DLayered"]


def c_body(form):
    """The header has short forms only for coordinates that are not normalized."""
    axes, arguments = AXES[form.shape], form.arguments("in[{}]", "(int){}")
    if form.normalized:
        layout = "TP_LAYOUT_" + form.shape.upper().replace("DL", "D_L")
        lines = [f"tp_source source = tp_source_of(texture, {layout});", "source.normalized = 1;"]
        cubic = ", (tp_cubic)(int)in[3]" * (form.kernel == "cubic")
        call = f"tp_filter_{form.kernel}(source, in[0], in[1], in[2], {{}}{cubic})"
        fields = "value", "by_x", "by_y", "by_z"
        return [*lines, "source.layer = (int)in[2];"] + [
            f"out[{4 * result + channel}] = {call.format(channel)}.{fields[result]};"
            for result, channel in form.places
        ]
    if form.kernel == "cubic":
        arguments[-1] = "(tp_cubic)" + arguments[-1]
    arguments += ["slopes"] * bool(form.derivative)
    lines = [f"float{axes} slopes[4];".replace("float1", "float")] * bool(form.derivative)
    lines += [f"{form.function.split('_')[1]} value = tp_{form.function}(texture, {', '.join(arguments)});"]
    for result, channel in form.places:
        whole, field, count = (
            (f"slopes[{channel}]", result - 1, axes) if result else ("value", channel, form.channels)
        )
        lines.append(f"out[{4 * result + channel}] = {whole}{('.' + 'xyzw'[field]) * (count > 1)};")
    return lines


def c_source(forms, opening, start=""):
    return "".join(
        f"{opening} void {form.name}(tp_handle texture, const float *in, float *out) {{ {start}\n"
        + "\n".join([*c_body(form), "}\n"])
        for form in forms
    )


def python_source(form, is_triton):
    """`filters` is the module that has them."""
    start = "tl.program_id(0) * 32 + tl.arange(0, 32)" if is_triton else "cuda.grid(1)"
    row, whole = (
        ("tl.load(rows + 4 * i + {})", "{}.to(tl.int32)") if is_triton else ("rows[4 * i + {}]", "int({})")
    )
    arguments = ", ".join(form.arguments(row, whole) + ["normalized=True"] * form.normalized)
    lines = [
        f"def {form.name}(texture, rows, out):",
        f"i = {start}",
        f"got = filters.{form.function}(texture, {arguments})",
    ]
    for result, channel in form.places:
        value = "got" + f"[{result}]" * bool(form.derivative) + f"[{channel}]" * (form.channels > 1)
        at = f"16 * i + {4 * result + channel}"
        lines.append(f"tl.store(out + {at}, {value})" if is_triton else f"out[{at}] = {value}")
    return "@triton.jit\n" * is_triton + "\n    ".join(lines) + "\n"


def random_rows(count=COUNT):
    """Points inside and outside, on centres and edges, and some that are not finite."""
    random = np.random.default_rng(1)
    rows = random.uniform(-3, 9, (count, 4)).astype(np.float32)
    rows[::4, :3] = np.round(2 * rows[::4, :3]) / 2
    rows[:, 3] = random.integers(0, 3, count)
    rows[1:6, 0] = np.nan, np.inf, -np.inf, 1e20, -0.0
    return rows


def rows_for(form, count=COUNT):
    rows = random_rows(count)
    if AXES[form.shape] == 3:
        rows[6:10, 2] = np.nan, np.inf, 3e9, -3e9
    else:
        rows[:, 2] = np.arange(count) % SIZE[2]
    return rows


def bits(values):
    """A NaN's own bits are the processor's choice."""
    return np.where(np.isnan(values), np.float32("nan"), values).view(np.uint32)


def names_in(header):
    """The short forms that the preprocessed header defines."""
    return set(re.findall(r"\btp_((?:linear|cubic)(?:\dD|Volume)\w*)\(tp_handle", header))
