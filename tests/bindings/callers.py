"""Writes, in each language, a kernel that calls wrappers as the manual says to.

A kernel takes the address of an array of slots. Each field of an argument is loaded from its own slot, and
each field of a result is stored to one. A pointer argument is the address of a slot. A kernel with rounds
makes its calls in a loop, as often as its first slot says, so a result can be the next round's argument.
"""

import keyword
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SLOT_BYTES = 32
# Each scalar's kind and bits.
SCALARS = {"bool": "b8", "schar": "i8", "float": "f32", "double": "f64", "texture": "u64", "surface": "u64"}
HALVES = {"half": "__half", "half2": "__half2", "bfloat16": "__nv_bfloat16", "bfloat162": "__nv_bfloat162"}
SCALARS |= {name: "u32" if name.endswith("2") else "u16" for name in HALVES}
for name, bits in {"char": 8, "short": 16, "int": 32, "long": 64, "longlong": 64}.items():
    SCALARS |= {name: f"i{bits}", f"u{name}": f"u{bits}"}


class Type(NamedTuple):
    kind: str
    bits: int
    lanes: int
    is_pointer: bool

    @staticmethod
    def parse(text):
        name, lanes, star = re.fullmatch(
            r"(?:const )?(?:volatile )?(half2|bfloat162?|[a-z]+)(\d?)(\*?)", text
        ).groups()
        name = name.replace("void", "uchar")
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
    has_rounds: bool = False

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


def is_available(wrapper, arch):
    if "only_on" in wrapper:
        return arch in wrapper["only_on"]
    return wrapper["min_arch"] <= int(arch.removeprefix("sm_").rstrip("a"))


def looping_kernel(wrapper, shares_pointers=False):
    """One wrapper in a loop. Each integer result is fed back to an argument of its type."""
    kernel = Kernel(f"call_{wrapper['name']}", [], SLOT_BYTES, has_rounds=True)
    kernel.add(wrapper)
    (call,) = kernel.calls
    selector = wrapper.get("selector", {}).get("parameter")
    numbers = [a for a in call.arguments if not a.type.is_pointer and a.parameter["name"] != selector]
    free = [
        at
        for a in numbers
        if call.result and a.type[:2] == call.result[:2] and "enum" not in a.parameter
        for at in a.offsets
    ]
    if call.result and call.result.kind in "iu":
        call.offsets[: len(free)] = free[: len(call.offsets)]
    pointers = [a for a in call.arguments if a.type.is_pointer and shares_pointers]
    for pointer in pointers:
        pointer.offsets[:] = next(other.offsets for other in pointers if other.type == pointer.type)
    return kernel


def probe_kernel(catalog, family, arch="sm_75"):
    """Calls each wrapper of the family, with its selector in a slot."""
    kernel = Kernel(f"call_{family}", [])
    for wrapper in catalog["wrappers"]:
        if wrapper["family"] == family and is_available(wrapper, arch):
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
    if kernel.has_rounds:
        lines = [lines[0], "for _ in 1:load(Int32, base, 0)", *lines[1:], "end"]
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
    if kernel.has_rounds:
        lines = [lines[0], "    for _ in range(load_int32(base, 0)):", *(f"    {line}" for line in lines[1:])]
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
    if kernel.has_rounds:
        before = ["entry:", "%rounds = load i32, ptr %base", "br label %loop", "loop:"]
        before.append("%round = phi i32 [1, %entry], [%next, %loop]")
        after = ["%next = add i32 %round, 1", "%again = icmp slt i32 %round, %rounds"]
        lines = [*before, *lines, *after, "br i1 %again, label %loop, label %done", "done:"]
    start = f"define {convention} void @{kernel.name}(ptr %base) {{"
    return "\n".join([*sorted(declarations), start, *lines, "ret void", "}", ""])


def ptx_source(kernel):
    lines = [
        f".visible .entry {kernel.name}(.param .b64 base) {{",
        ".reg .b64 %base;",
        "ld.param.b64 %base, [base];",
    ]
    if kernel.has_rounds:
        lines.append(".reg .b32 %left; .reg .pred %again; ld.b32 %left, [%base]; loop:")
    for call in kernel.calls:
        lines.append("{")
        registers = []
        for argument in call.arguments:
            type = argument.type
            for at in argument.offsets[: 1 if type.is_pointer else None]:
                name = f"%a{len(registers)}"
                registers.append(name)
                if type.is_pointer:
                    lines.append(f".reg .b64 {name}; add.u64 {name}, %base, {at};")
                else:
                    lines.append(f".reg {type.ptx} {name}; ld.b{type.bits} {name}, [%base+{at}];")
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
    if kernel.has_rounds:
        lines.append("sub.s32 %left, %left, 1; setp.gt.s32 %again, %left, 0; @%again bra loop;")
    return "\n".join([*lines, "ret;", "}", ""])


def cuda_kernel(kernel, calls_wrappers=False, specifier="__global__"):
    """Unless it calls the wrappers, it calls the probe file's own functions, without texprobe."""
    lines = []

    def slot(type, offset, name):
        name = HALVES.get(name) or {"b": "bool", "f": type.llvm}.get(type.kind, f"{type.numpy}_t")
        return f"*({name} *)(base + {offset})"

    for number, call in enumerate(kernel.calls):
        values = []
        for argument in call.arguments:
            parameter = argument.parameter
            fields = ", ".join(slot(argument.type, at, parameter["type"]) for at in argument.offsets)
            if "&" in parameter.get("source_type", "") and not calls_wrappers:
                pointer = parameter["source_type"].replace("&", "*")
                values.append(f"*({pointer})(base + {argument.offsets[0]})")
            elif argument.type.is_pointer:
                values.append(f"Anything{{base + {argument.offsets[0]}}}")
            elif argument.type.lanes:
                values.append(f"{{{fields}}}")
            else:
                values.append(f"{'' if calls_wrappers else parameter.get('enum', '')}({fields})")
        name = call.wrapper["name" if calls_wrappers else "source_name"]
        lines.append(f"auto r{number} = " * bool(call.result) + f"{name}({', '.join(values)});")
        for letter, at in zip("xyzw", call.offsets):
            field = f"r{number}{f'.{letter}' * bool(call.result.lanes)}"
            lines.append(f"{slot(call.result, at, call.wrapper['result'])} = {field};")
    if kernel.has_rounds:
        lines = ["#pragma unroll 1", "for (int left = *(int *)base; left > 0; left--) {", *lines, "}"]
    return "\n".join([f'extern "C" {specifier} void {kernel.name}(char *base) {{', *lines, "}", ""])


def cuda_prelude(included):
    anything = (
        "struct Anything { char *at; template <class T> __device__ operator T *() { return (T *)at; } };"
    )
    return f'#include <stdint.h>\n{anything}\n#include "{included}"\n'


def cuda_source(kernel, probe, specifier="__global__"):
    return cuda_prelude(probe) + cuda_kernel(kernel, specifier=specifier)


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
                    field[0] = random.choice([*selector["cases"], 1, -1, 3]).astype(type.numpy)
                elif type.kind == "f":
                    field[0] = random.uniform(0, 4e9) if name == "positive" else random.uniform(-3e4, 3e4)
                elif random.integers(4) == 0:
                    field[0] = 0
    if kernel.has_rounds:
        slots[:4].view(np.int32)[0] = 3
    return slots
