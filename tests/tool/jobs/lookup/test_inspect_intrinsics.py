"""llc, which shares no code with texprobe's matching, lowers every declaration of the catalog."""

import re

LLVM_TYPES = {"h": "i16", "r": "i32", "l": "i64", "f": "float", "d": "double"}


def caller(number, declaration):
    """A function in whose PTX comments say which register is which operand."""
    result, name, parameters = re.fullmatch(r"declare (.*) @(\S+)\((.*)\)", declaration).groups()
    outputs = [] if result == "void" else result.strip("{ }").split(", ")
    letters = {name: letter for letter, name in LLVM_TYPES.items()}
    lines, arguments = [f"define void @f{number}(i64 %v{len(outputs)}) {{"], []
    for i, kind in enumerate(parameters.split(", "), len(outputs)):
        if arguments:
            lines.append(f'%v{i} = call {kind} asm sideeffect "// operand {i} $0", "={letters[kind]}"()')
        else:  # the handle, which must not come from asm: see docs/compiler-faults.md
            lines.append(f'call void asm sideeffect "// operand {i} $0", "l"(i64 %v{i})')
        arguments.append(f"{kind} %v{i}")
    target = "" if not outputs else "%all = " if result.startswith("{") else "%v0 = "
    lines.append(f"{target}call {result} @{name}({', '.join(arguments)})")
    for i, kind in enumerate(outputs):
        if result.startswith("{"):
            lines.append(f"%v{i} = extractvalue {result} %all, {i}")
        lines.append(f'call void asm sideeffect "// operand {i} $0", "{letters[kind]}"({kind} %v{i})')
    return "\n".join([declaration, *lines, "ret void", "}"]), outputs + parameters.split(", ")


def lowered(llvm, module):
    """The statements of each function, without its declarations."""
    ptx = llvm("llc", "-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90", input=module)
    return re.findall(r"\.func f\d+\(.*?\bret;", ptx, re.S)


def test_every_toolkit_wrapper_but_the_sparse_ones_has_its_intrinsic(catalog):
    intrinsics = {entry["id"]: entry.get("intrinsic") for entry in catalog["instructions"]}
    wrappers = [entry for entry in catalog["wrappers"] if entry["origin"] == "toolkit"]
    assert len(wrappers) > 1000
    for wrapper in wrappers:
        for step in wrapper["steps"]:
            for name in step["instructions"]:
                assert (intrinsics[name] is None) == wrapper.get("sparse", False), wrapper["name"]


def test_each_declaration_lowers_to_its_instruction(catalog, llvm):
    entries = [entry for entry in catalog["instructions"] if "declaration" in entry]
    callers = [caller(number, entry["declaration"]) for number, entry in enumerate(entries)]
    bodies = lowered(llvm, "\n".join(text for text, _ in callers))
    assert len(bodies) == len(entries) > 400
    for entry, (_, types), body in zip(entries, callers, bodies):
        assert f"@{entry['intrinsic']}(" in entry["declaration"]
        assert types == [LLVM_TYPES[letter] for letter in entry["outputs"] + entry["inputs"]]
        numbers = {register: number for number, register in re.findall(r"// operand (\d+) (%\w+)", body)}
        (statement,) = re.findall(r"^\s*(?!ld\.param)([a-z].*;)", body.removesuffix("ret;"), re.M)
        statement = re.sub(r"%\w+", lambda register, known=numbers: "%" + known[register[0]], statement)
        assert " ".join(statement.split()) == entry["asm"]


def test_the_lines_to_paste_compile(inspect, llvm):
    """Each is given arguments of the names that it uses, and a use of its result."""
    typed = [
        "tex3DGrad<int>",
        "tp_tex2D_sparse_float",
        "surf2DLayeredwrite<char2>",
        "surf2DAdd<int>",
        "texWidthLod",
    ]
    module, opcodes = [], []
    for call in typed:
        (entry,) = inspect(call)["instructions"]
        module.append(entry["declaration"] or "")
        for line in filter(None, (entry["llvm_call"], entry["llvm_asm"])):
            result = re.match(r"%result = call (\{.*?\}|\w+)", line)
            store = f"store {result[1]} %result, ptr %out" if result else ""
            parameters = line[line.rindex("(") + 1 : -1]
            module.append(
                f"define void @f{len(opcodes)}(ptr %out, {parameters}) {{\n{line}\n{store}\nret void\n}}"
            )
            opcodes.append(entry["opcode"])
    bodies = lowered(llvm, "\n".join(module))
    assert len(bodies) == len(opcodes) == 7
    assert all(opcode in body for opcode, body in zip(opcodes, bodies))
