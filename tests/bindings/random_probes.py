"""Writes random probes: asm with every kind of constraint, selectors, conversions, stores and guards.

Each is correct C++ whose result is defined for the arguments that `callers.random_slots` gives, so a wrapper
has no excuse to differ. With `risky`, a probe may also do something that a wrapper cannot.
"""

import random
from typing import NamedTuple

INTEGERS = ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long long"]
INTEGERS += ["unsigned long long"]
VECTORS = {"int2": "int", "uint4": "unsigned", "ushort2": "unsigned short", "char3": "signed char"}
VECTORS |= {"float2": "float", "longlong3": "long long", "double2": "double", "uchar4": "unsigned char"}
SCALARS = [*INTEGERS, "int", "unsigned", "int", "bool", "float", "double"]
POINTEES = ["int", "int", "unsigned", "unsigned short", "signed char", "float", "int2", "float2", "long long"]
REGISTERS = {"h": "unsigned short", "r": "unsigned", "l": "unsigned long long", "f": "float", "d": "double"}
SELECTORS = {"int": (-70000, 70000), "signed char": (-128, 127), "unsigned char": (0, 255)}
SELECTORS |= {"short": (-300, 300), "unsigned": (0, 2**32 - 1), "long long": (-(2**40), 2**40)}
UNSIGNED = {"signed char": "unsigned char", "short": "unsigned short", "int": "unsigned"}

PRELUDE = "enum class Way : unsigned char { up = 1, down = 200 };\nenum Kind { Low = -2, High = 7 };\n"

# The outputs' and the inputs' constraints, and the texts that a selector may choose between.
ASMS = [
    (
        "=r",
        "r r",
        [f"{op} %0, %1, %2;" for op in ("add.s32", "sub.s32", "mul.lo.s32", "xor.b32", "mul.hi.u32")],
    ),
    ("=r", "r", ["brev.b32 %0, %1;", "popc.b32 %0, %1;", "not.b32 %0, %1;", "add.s32 %0, %1, 2000;"]),
    ("=r", "r n", ["add.s32 %0, %1, %2;", "xor.b32 %0, %1, %2;", "sub.s32 %0, %2, %1;"]),
    ("=&r", "r r", [f"mov.b32 %0, {k}; add.s32 %0, %0, %1; mul.lo.s32 %0, %0, %2;" for k in (1, 5, 9)]),
    ("+r", "r", ["add.s32 %0, %0, %1;", "sub.s32 %0, %1, %0;", "mad.lo.s32 %0, %0, 3, %1;"]),
    ("+&r", "r", [f"add.s32 %0, %0, {k}; xor.b32 %0, %0, %1;" for k in (7, 11)]),
    ("=&r =r", "r r", ["add.cc.u32 %0, %2, %3; addc.u32 %1, %2, 0;"]),
    ("+&r =r", "r", ["shl.b32 %0, %0, 3; add.s32 %1, %0, %2;", "not.b32 %0, %0; sub.s32 %1, %2, %0;"]),
    ("+r " * 12, "", ["add.s32 %11, %10, %0;", "sub.s32 %10, %11, %3;"]),
    (
        "=&r",
        "r r",
        [
            f"{{ .reg .pred p; mov.b32 %0, %1; setp.{k}.s32 p, %1, %2; @p add.s32 %0, %2, 1; }}"
            for k in ("lt", "ne")
        ],
    ),
    (
        "=&r",
        "r r",
        [
            f"{{ .reg .pred p; mov.b32 %0, 3; setp.{k}.u32 p, %1, %2; @!p bra L%=; mov.b32 %0, %2; L%=: }}"
            for k in ("lo", "hs")
        ],
    ),
    ("=r", "r", ["{ .reg .u32 t; mov.u32 t, %%laneid; sub.s32 %0, %1, t; }"]),
    ("=h", "h h", ["add.s16 %0, %1, %2;", "xor.b16 %0, %1, %2;", "mul.lo.s16 %0, %1, %2;"]),
    ("=&h", "h", ["mov.b16 %0, 77; sub.s16 %0, %0, %1;"]),
    ("=l", "l l", ["add.s64 %0, %1, %2;", "sub.s64 %0, %1, %2;", "xor.b64 %0, %1, %2;"]),
    ("=&l", "l n", ["mov.b64 %0, %2; add.s64 %0, %0, %1;"]),
    ("=l", "r r", ["mul.wide.s32 %0, %1, %2;", "mul.wide.u32 %0, %1, %2;", "mov.b64 %0, {%1, %2};"]),
    ("=h =h", "r", ["mov.b32 {%0, %1}, %2;", "mov.b32 {%1, %0}, %2;"]),
    ("=f", "f f", ["add.rn.f32 %0, %1, %2;", "sub.rz.f32 %0, %1, %2;", "max.f32 %0, %1, %2;"]),
    ("=d", "d f", [f"{{ .reg .f64 t; cvt.f64.f32 t, %2; {op}.rn.f64 %0, %1, t; }}" for op in ("add", "sub")]),
    ("=r", "f", ["cvt.rni.s32.f32 %0, %1;", "cvt.rmi.s32.f32 %0, %1;", "cvt.rzi.u32.f32 %0, %1;"]),
    ("=f", "r", ["cvt.rn.f32.s32 %0, %1;", "cvt.rz.f32.u32 %0, %1;"]),
]
IMMEDIATES = ["true", "false", "3", "-7", "(unsigned char)200", "0xffffff00u", "(short)-300", "'a'"]
CALLS = ["__popc({})", "__clz((int){})", "__brev({})", "__byte_perm({}, {}, 0x5140)", "__umulhi({}, {})"]


class Value(NamedTuple):
    text: str
    type: str
    is_small: bool = False  # a float that every signed type from short on can hold


class Writer:
    def __init__(self, seed, risky):
        self.random = random.Random(seed)
        self.risky = risky
        self.values, self.pointers, self.parameters, self.lines = [], [], [], []
        self.selector = None
        self.count = 0

    def chance(self, share):
        return self.random.random() < share

    def add_value(self, name, type, is_small=False):
        if type in VECTORS:
            self.values += [Value(f"{name}.{f}", VECTORS[type], is_small) for f in "xyzw"[: int(type[-1])]]
        else:
            self.values.append(Value(name, type, is_small))

    def add_parameters(self):
        pick = self.random.choice
        for i in range(self.random.randint(1, 3)):
            type = pick(list(VECTORS) if self.chance(0.15) else SCALARS)
            self.parameters.append(f"{type} x{i}")
            self.add_value(f"x{i}", type, is_small=True)
        pointee = pick(POINTEES)
        for i in range(pick([0, 0, 0, 1, 2, 3])):
            pointee = pointee if self.chance(0.7) else pick(POINTEES)
            qualifier = "volatile " if pointee not in VECTORS and self.chance(0.15) else ""
            if self.chance(0.2):
                self.parameters.append(f"{qualifier}{pointee} &q{i}")
                self.lines.append(f"auto p{i} = &q{i};")
            else:
                self.parameters.append(f"{qualifier}{pointee} *p{i}")
            self.pointers.append(Value(f"p{i}", qualifier + pointee))
        if self.chance(0.45):
            self.selector = pick([*SELECTORS, "bool", "Way", "Kind"])
            self.parameters.append(f"{self.selector} m")
            if self.selector in SELECTORS and self.chance(0.3):
                self.add_value("m", self.selector)
        self.random.shuffle(self.parameters)

    def value(self, wanted):
        """An expression of that type: a recent value after some conversions, or a constant."""
        pick = self.random.choice
        if wanted in VECTORS:
            return f"{wanted}{{{', '.join(self.value(VECTORS[wanted]) for _ in range(int(wanted[-1])))}}}"
        if self.chance(0.08):
            numbers = "1.5f -0.25 3" if wanted in ("float", "double") else "1 -3 200 70000"
            return f"({wanted}){pick(numbers.split())}"
        text, type, is_small = pick(self.values[-2:] if self.chance(0.6) else self.values)
        if type in ("float", "double") and wanted not in ("float", "double"):
            if is_small and self.chance(0.7):
                text = f"({pick(['short', 'int', 'long long'])}){text}"
            else:
                text = f"__float_as_uint({text})" if type == "float" else f"__double_as_longlong({text})"
        elif type not in ("float", "double") and self.chance(0.3):
            text = f"({pick([*INTEGERS, 'bool'])}){text}"
        return f"({wanted}){text}"

    def declare(self, type, start=None):
        self.count += 1
        self.lines.append(f"{type} v{self.count}{f' = {start}' if start else ''};")
        return f"v{self.count}"

    def case_values(self, count):
        low, high = SELECTORS[self.selector]
        start = self.random.randint(max(low, -3), 3)
        dense = list(range(start, start + count))
        return dense if self.chance(0.5) else sorted({self.random.randint(low, high) for _ in range(count)})

    def choose(self, statement):
        """Runs one of several statements, each from `statement()`, by the selector."""
        if self.selector == "bool" or (self.selector in SELECTORS and self.chance(0.15)):
            return f"if ({self.random.choice(['m', '!m'])}) {statement()} else {statement()}"
        tested = "m"
        if self.selector in SELECTORS:
            values = self.case_values(self.random.choice([1, 2, 2, 3, 6]))
            if self.selector in UNSIGNED and self.chance(0.3):
                tested = f"({UNSIGNED[self.selector]})m"
                values = [f"({UNSIGNED[self.selector]}){value}" for value in values]
            elif self.risky and self.chance(0.2):
                test = self.random.choice(["m < 2", "(char)m == 1", "m & 1"])
                return f"if ({test}) {statement()} else {statement()}"
        else:
            values = {"Way": ["Way::up", "Way::down"], "Kind": ["Low", "High"]}[self.selector]
        if self.chance(0.3):
            return "".join(f"if ({tested} == {value}) {statement()} else " for value in values) + statement()
        cases = " ".join(f"case {value}: {statement()} break;" for value in values)
        return f"switch ({tested}) {{ {cases} default: {statement()} }}"

    def add_asm(self, has_guards):
        pick = self.random.choice
        outputs, inputs, texts = pick(ASMS)
        results = [
            (c, self.declare(REGISTERS[c[-1]], c[0] == "+" and self.value(REGISTERS[c[-1]])))
            for c in outputs.split()
        ]
        sources = [(c, c != "n" and self.value(REGISTERS[c])) for c in inputs.split()]
        keyword = pick(["asm", "asm", "asm volatile"])

        def statement():
            written = ", ".join(f'"{c}"({name})' for c, name in results)
            read = ", ".join(f'"{c}"({text or pick(IMMEDIATES)})' for c, text in sources)
            return f'{keyword}("{pick(texts)}" : {written} : {read});'

        def code():
            return self.choose(statement) if self.selector and self.chance(0.7) else statement()

        if has_guards and self.chance(0.5):
            test = pick(["__CUDA_ARCH__ >= 800", "__CUDA_ARCH__ > 750", "!(__CUDA_ARCH__ < 800)", "IS_NEW"])
            self.lines.append(f"\n#if {test}\n{code()}\n#else\n{code()}\n#endif\n")
        else:
            self.lines.append(code())
        for constraint, name in results[-2:]:
            self.add_value(name, REGISTERS[constraint[-1]])

    def add_store(self):
        name, type, _ = self.random.choice(self.pointers)
        type = type.removeprefix("volatile ")
        if type in VECTORS and self.chance(0.4):
            self.lines.append(f"{name}->{self.random.choice('xy')} = {self.value(VECTORS[type])};")
        else:
            self.lines.append(f"*{name} = {self.value(type)};")

    def add_access(self):
        name, type, _ = self.random.choice(self.pointers)
        if type not in ("int", "unsigned") or self.chance(0.3):
            type = type.removeprefix("volatile ")
            self.add_value(self.declare(type, f"*{name}"), type)
            return
        operand = self.value(type)
        if self.chance(0.3):
            self.add_value(
                self.declare(type, f"{self.random.choice(['atomicAdd', 'atomicMax'])}({name}, {operand})"),
                type,
            )
        elif self.chance(0.5):
            result = self.declare(type)
            self.lines.append(f'asm volatile("ld.b32 %0, [%1];" : "=r"({result}) : "l"({name}) : "memory");')
            self.add_value(result, type)
        else:
            self.add_effect(name, operand)

    def add_effect(self, pointer, operand):
        def statement():
            text = self.random.choice(["st.b32 [%0], %1;", "red.add.u32 [%0], %1;", "red.xor.b32 [%0], %1;"])
            return f'asm volatile("{text}" :: "l"({pointer}), "r"({operand}) : "memory");'

        self.lines.append(self.choose(statement) if self.selector else statement())

    def add_idle_cases(self):
        """A function that does nothing for most values of its selector."""
        self.parameters = ["int *p0", "int x0", "short m"]
        self.selector = "short"
        text = '"red.add.u32 [%0], %1;" :: "l"(p0), "r"(x0) : "memory"'
        cases = " ".join(f"case {value}: asm volatile({text}); break;" for value in self.case_values(3))
        self.lines.append(f"switch (m) {{ {cases} }}")

    def function(self, name, has_guards):
        if self.chance(0.02):
            self.add_idle_cases()
            return f"__device__ void {name}({', '.join(self.parameters)}) {{ {' '.join(self.lines)} }}"
        self.add_parameters()
        for _ in range(self.random.choice([1, 1, 2, 3])):
            self.add_asm(has_guards)
            if self.pointers and self.chance(0.25):
                self.random.choice([self.add_store, self.add_access, self.add_access])()
        if self.risky and self.chance(0.5):
            call = self.random.choice([*CALLS, "{} + {}", "{} >> 3"])
            self.add_value(
                self.declare("unsigned", call.format(self.value("unsigned"), self.value("unsigned"))),
                "unsigned",
            )
        for _ in range(len(self.pointers) + self.chance(0.3) * bool(self.pointers)):
            self.add_store()
        first = self.values[0].type
        result = self.random.choice(
            [first, first, first, "void", *self.random.sample([*SCALARS, *VECTORS], 3)]
        )
        if result != "void":
            self.lines.append(f"return {self.value(result)};")
        return f"__device__ {result} {name}({', '.join(self.parameters)}) {{ {' '.join(self.lines)} }}"


def probes(seed, count, risky=False, has_guards=False):
    """The text of each function, by its name. A function depends on its own seed alone."""
    return {f"f{n}": Writer(n, risky).function(f"f{n}", has_guards) for n in range(seed, seed + count)}


def probe_file(functions):
    return PRELUDE + "#define IS_NEW (__CUDA_ARCH__ / 100 >= 8)\n" + "\n".join(functions.values()) + "\n"
