"""Follows values through the straight-line PTX of a kernel from callers.py, and compares with the catalog.

A value is the set of things that it is made from: slots, by their offsets, and outputs of instructions.
"""

import re

TEXTURE_OPERATIONS = ("tex.", "tld4.", "txq.", "suld.", "sust.", "sured.", "suq.")
REGISTER = r"%[a-z]*\d+"


def effect_of(statement, values):
    """A texture instruction's outputs, and its text with each input replaced by its value."""
    opcode, operands = statement.split(None, 1)
    before, after = operands.split("[", 1)
    shape = re.sub(rf"{REGISTER}|\s", "", after)
    return re.findall(rf"{REGISTER}|(?<=\|)p", before), (
        opcode,
        shape,
        *(values.get(name, frozenset()) for name in re.findall(REGISTER, after)),
    )


def execute(code, values):
    """Returns what is stored at each offset, and the surface writes in order."""
    stores, writes = {}, []
    for statement in re.sub(r"//.*|\$\w+:", "", code).split(";"):
        statement = statement.strip("{} \t\n") if "[" not in statement else statement.lstrip("{} \t\n")
        if not statement or statement.startswith((".", "ret")):
            continue
        assert not re.match(r"@|bra|call|trap", statement), statement
        names = re.findall(rf"{REGISTER}|\bp\b", statement)
        offset = re.search(r"\[%\w+(?:\+(\d+))?\]", statement)
        if statement.startswith(TEXTURE_OPERATIONS):
            outputs, effect = effect_of(statement, values)
            values |= {name: frozenset([(effect, index)]) for index, name in enumerate(outputs)}
            writes += [effect] * (not outputs)
        elif statement.startswith("st."):
            stores[int(offset[1] or 0)] = values.get(names[-1], frozenset())
        elif statement.startswith("ld.") and offset:
            values[names[0]] = frozenset([int(offset[1] or 0)])
        else:
            values[names[0]] = frozenset().union(*(values.get(name, ()) for name in names[1:]))
    return stores, writes


def expected(kernel, instructions):
    """What execute() returns for the catalog's own asm."""
    stores, writes = {}, []
    for call in kernel.calls:
        sources = {}
        for argument in call.arguments:
            for letter, offset in zip("xyzw", argument.offsets):
                sources[argument.parameter["name"] + f".{letter}" * bool(argument.type.lanes)] = frozenset(
                    [offset]
                )

        def source(value, sources=sources):
            return sources.get(re.sub(r".*\(|\)", "", value), frozenset())

        (step,) = call.wrapper["steps"]
        instruction = instructions[step["instructions"][call.case]]
        count = len(instruction["outputs"])
        values = {f"%{count + index}": source(value) for index, value in enumerate(step["inputs"])}
        writes += execute(instruction["asm"], values)[1]
        sources |= {f"${index}": values[f"%{index}"] for index in range(count)}
        stores |= zip(call.offsets, map(source, call.wrapper["results"]))
        for argument in call.arguments:
            stores |= zip(argument.offsets, map(source, argument.parameter.get("stores", ())))
    return stores, writes


def check_kernel(ptx, kernel, catalog):
    body = re.search(rf"\.entry {kernel.name}\(.*?\n\{{(.*?)\n\}}", ptx, re.S)[1]
    wanted = expected(kernel, {instruction["id"]: instruction for instruction in catalog["instructions"]})
    assert wanted[0] or wanted[1]
    assert execute(body, {}) == wanted, kernel.name
