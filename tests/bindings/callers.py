"""Writes, in each language, a kernel that calls wrappers as the manual says to.

A kernel takes the address of an array of slots. Each field of an argument is loaded from its own slot, and
each field of a result is stored to one. A pointer argument is the address of a slot.
"""

import keyword
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SLOT_BYTES = 32
# Each scalar's kind and bits.
SCALARS = {"bool": "b8", "schar": "i8", "float": "f32", "double": "f64", "texture": "u64", "surface": "u64"}
for name, bits in {"char": 8, "short": 16, "int": 32, "long": 64, "longlong": 64}.items():
    SCALARS |= {name: f"i{bits}", f"u{name}": f"u{bits}"}


class Type(NamedTuple):
    kind: str
    bits: int
    lanes: int
    is_pointer: bool

    @staticmethod
    def parse(text):
        name, lanes, star = re.fullmatch(r"(?:const )?([a-z]+)(\d?)(\*?)", text).groups()
        return Type(SCALARS[name][0], int(SCALARS[name][1:]), int(lanes or 0), bool(star))

    @property
    def numpy(self):
        return (
            "bool"
            if self.kind == "b"
            else {"i": "int", "u": "uint", "f": "float"}[self.kind] + str(self.bits)
        )

    @property
    def julia_field(self):
        return self.numpy.capitalize().replace("Uint", "UInt")

    @property
    def julia(self):
        return f"NTuple{{{self.lanes},{self.julia_field}}}" if self.lanes else self.julia_field

    @property
    def llvm(self):
        return {32: "float", 64: "double"}[self.bits] if self.kind == "f" else f"i{self.bits}"

    @property
    def ptx(self):
        return f".{'f' if self.kind == 'f' else 'b'}{max(self.bits, 16)}"


class Argument(NamedTuple):
    parameter: dict
    type: Type
    offsets: list  # of each field; for a pointer, of what it points to
    constant: object  # a number in place of a slot, or "default"
    is_returned: bool  # in Julia and Python


class Call(NamedTuple):
    wrapper: dict
    case: object  # the index of the selector's value, if that is a constant
    arguments: list
    result: object
    offsets: list


@dataclass
class Kernel:
    name: str
    calls: list
    size: int = 0

    def take(self, count):
        self.size += count * SLOT_BYTES
        return list(range(self.size - count * SLOT_BYTES, self.size, SLOT_BYTES))

    def add(self, wrapper, case=None, constant=None):
        selector = wrapper.get("selector", {}).get("parameter")
        inputs = [value for step in wrapper["steps"] for value in step["inputs"]]
        arguments = []
        for parameter in wrapper["parameters"]:
            type = Type.parse(parameter["type"])
            offsets = self.take(1 if type.is_pointer else max(type.lanes, 1))
            if type.is_pointer:
                offsets = [offsets[0] + field * type.bits // 8 for field in range(max(type.lanes, 1))]
            is_returned = "stores" in parameter and parameter["name"] not in inputs
            fixed = constant if parameter["name"] == selector else None
            arguments.append(Argument(parameter, type, offsets, fixed, is_returned))
        result = Type.parse(wrapper["result"]) if wrapper["results"] else None
        self.calls.append(Call(wrapper, case, arguments, result, self.take(len(wrapper["results"]))))

    def add_each_case(self, wrapper):
        """With the selector as a constant, and left out if it has a default."""
        cases = wrapper.get("selector", {}).get("cases", [None])
        for case, value in enumerate(cases):
            self.add(wrapper, case, value)
        for parameter in wrapper["parameters"]:
            if "default" in parameter:
                self.add(wrapper, cases.index(parameter["default"]), "default")


def probe_kernel(catalog, family):
    """Calls each wrapper of the family, with its selector in a slot."""
    kernel = Kernel(f"call_{family}", [])
    for wrapper in catalog["wrappers"]:
        if wrapper["family"] == family:
            kernel.add(wrapper)
    return kernel


def high_level_call(call, load, as_tuple):
    """Returns the arguments, and the type and offsets of each thing that is returned."""
    arguments = []
    for argument in call.arguments:
        fields = [load(argument.type, offset) for offset in argument.offsets]
        if argument.is_returned or argument.constant == "default":
            continue
        if argument.type.is_pointer:
            arguments.append(f"base + {argument.offsets[0]}")
        elif argument.constant is not None:
            arguments.append(str(argument.constant))
        else:
            arguments.append(as_tuple.format(", ".join(fields)) if argument.type.lanes else fields[0])
    results = [(call.result, call.offsets)] * bool(call.result)
    return arguments, results + [(a.type, a.offsets) for a in call.arguments if a.is_returned]


def result_fields(results, first):
    """The type and offset of each field, and the subscripts that take it from what is returned."""
    for number, (type, offsets) in enumerate(results, first):
        for lane, offset in enumerate(offsets, first):
            yield type, offset, f"[{number}]" * (len(results) > 1) + f"[{lane}]" * bool(type.lanes)


# The probes' names that the manual's rules change.
JULIA_NAMES = {"tp_end": "end_", "tp_nothing": "nothing_", "tp_pick_schar": "pick_schar"}


def julia_source(kernel):
    lines = [f"function {kernel.name}(base::Ptr{{UInt8}})"]
    for number, call in enumerate(kernel.calls):
        wrapper = call.wrapper
        arguments, results = high_level_call(
            call, lambda t, at: f"load({t.julia_field}, base, {at})", "({},)"
        )
        name = JULIA_NAMES.get(wrapper["name"])
        if "element" in wrapper and results and not name:
            arguments.insert(0, Type.parse(wrapper["element"]).julia)
        name = name or wrapper["function"] + "_sparse" * wrapper.get("sparse", False)
        types = [type.julia for type, _ in results]
        wanted = f"Tuple{{{','.join(types)}}}" if len(types) > 1 else (*types, "Nothing")[0]
        lines.append(f"    r{number} = TexProbe.{name}({', '.join(arguments)})::{wanted}")
        lines += [f"    store(r{number}{path}, base, {at})" for _, at, path in result_fields(results, 1)]
    return "\n".join([*lines, "    return nothing", "end", ""])


def numba_source(kernel):
    """`load_T(base, offset)` and `store_T(base, offset, value)` come from the test."""
    lines = [f"def {kernel.name}(base):"]
    for number, call in enumerate(kernel.calls):
        arguments, results = high_level_call(call, lambda t, at: f"load_{t.numpy}(base, {at})", "({},)")
        name = call.wrapper["name"].removeprefix("tp_")
        lines.append(f"    r{number} = device.{name}{'_' * keyword.iskeyword(name)}({', '.join(arguments)})")
        lines += [
            f"    store_{t.numpy}(base, {at}, r{number}{path})" for t, at, path in result_fields(results, 0)
        ]
    return "\n".join(lines)


def llvm_source(kernel, convention="ptx_kernel"):
    declarations, lines = set(), []

    def define(instruction):
        lines.append(f"%v{len(lines)} = {instruction}")
        return f"%v{len(lines) - 1}"

    def address(offset):
        return "ptr " + define(f"getelementptr i8, ptr %base, i32 {offset}")

    for call in kernel.calls:
        values = []
        for argument in call.arguments:
            type = argument.type.llvm
            if argument.type.is_pointer:
                values.append(address(argument.offsets[0]))
            else:
                values += [f"{type} " + define(f"load {type}, {address(at)}") for at in argument.offsets]
        types = [call.result.llvm for _ in call.offsets]
        whole = f"{{{', '.join(types)}}}" if len(types) > 1 else (*types, "void")[0]
        function = f"{whole} @{call.wrapper['name']}"
        declarations.add(f"declare {function}({', '.join(value.split()[0] for value in values)})")
        result = (define if types else lines.append)(f"call {function}({', '.join(values)})")
        for index, offset in enumerate(call.offsets):
            field = define(f"extractvalue {whole} {result}, {index}") if len(types) > 1 else result
            lines.append(f"store {types[0]} {field}, {address(offset)}")
    start = f"define {convention} void @{kernel.name}(ptr %base) {{"
    return "\n".join([*sorted(declarations), start, *lines, "ret void", "}", ""])


def ptx_source(kernel):
    lines = [
        f".visible .entry {kernel.name}(.param .b64 base) {{",
        ".reg .b64 %base;",
        "ld.param.b64 %base, [base];",
    ]
    for call in kernel.calls:
        lines.append("{")
        registers = []
        for argument in call.arguments:
            type = argument.type
            for at in argument.offsets[: 1 if type.is_pointer else None]:
                registers.append(f"%a{at}")
                if type.is_pointer:
                    lines.append(f".reg .b64 %a{at}; add.u64 %a{at}, %base, {at};")
                else:
                    lines.append(f".reg {type.ptx} %a{at}; ld.b{type.bits} %a{at}, [%base+{at}];")
        type, count = call.result, len(call.offsets)
        is_struct = count == 3 or (count and count * type.bits > 128)
        if is_struct:
            lines.append(f".param .align {type.bits // 8} .b8 %got[{count * type.bits // 8}];")
        elif count:
            lines.append(f".reg {f'.v{count}' * (count > 1)} {type.ptx} %got;")
        lines.append(f"call {'(%got), ' * bool(count)}{call.wrapper['name']}, ({', '.join(registers)});")
        for index, at in enumerate(call.offsets):
            take = f"mov{type.ptx} %f{at}, %got{('.' + 'xyzw'[index]) * (count > 1)};"
            if is_struct:
                take = f"ld.param.b{type.bits} %f{at}, [%got+{index * type.bits // 8}];"
            lines.append(f".reg {type.ptx} %f{at}; {take} st.b{type.bits} [%base+{at}], %f{at};")
        lines.append("}")
    return "\n".join([*lines, "ret;", "}", ""])


def cuda_source(kernel, probe, specifier="__global__"):
    """Calls the probe's own functions, so that texprobe has no part in the answer."""
    lines = [f'#include "{probe}"', f'extern "C" {specifier} void {kernel.name}(char *base) {{']

    def slot(type, offset):
        name = {"b": "bool", "f": type.llvm}.get(type.kind, f"{type.numpy}_t")
        return f"*({name} *)(base + {offset})"

    for number, call in enumerate(kernel.calls):
        values = []
        for argument in call.arguments:
            fields = ", ".join(slot(argument.type, at) for at in argument.offsets)
            if argument.type.is_pointer:
                values.append(f"Anything{{base + {argument.offsets[0]}}}")
            else:
                values.append(
                    f"{{{fields}}}"
                    if argument.type.lanes
                    else f"{argument.parameter.get('enum', '')}({fields})"
                )
        lines.append(
            f"auto r{number} = " * bool(call.result) + f"{call.wrapper['name'][3:]}({', '.join(values)});"
        )
        for letter, at in zip("xyzw", call.offsets):
            lines.append(f"{slot(call.result, at)} = r{number}{f'.{letter}' * bool(call.result.lanes)};")
    anything = (
        "struct Anything { char *at; template <class T> __device__ operator T *() { return (T *)at; } };"
    )
    return "\n".join(["#include <stdint.h>", anything, *lines, "}", ""])


def random_slots(kernel, random):
    """Bytes for the slots, in which each argument has a value that C can convert."""
    slots = np.frombuffer(bytearray(random.bytes(kernel.size)), np.uint8)
    for call in kernel.calls:
        selector = call.wrapper.get("selector", {})
        for argument in call.arguments:
            name, type = argument.parameter["name"], argument.type
            for at in argument.offsets:
                field = slots[at : at + type.bits // 8].view(type.numpy)
                if type.kind == "b":
                    field[0] = random.integers(2)
                elif name == selector.get("parameter"):
                    field[0] = random.choice([*selector["cases"], 1])
                elif type.kind == "f":
                    field[0] = random.uniform(0, 4e9) if name == "positive" else random.uniform(-3e4, 3e4)
                elif random.integers(4) == 0:
                    field[0] = 0
    return slots
