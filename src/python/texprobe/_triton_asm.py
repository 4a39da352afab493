"""Rewrites a wrapper's asms as the one asm that Triton maps over a block.

Triton's asm has no mask, no branch around it, and at least one result. So the mask and a selector that varies
become branches inside the text, on inputs that follow the wrapper's own.

A write must also happen once for each element. Triton gives one element to several threads when a block is
smaller than the threads, or comes from a reduction or a broadcast, and does not say which. So the threads
find out: each sets the element's bit in a map in shared memory, and the one that set it first does the write.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from ._lowering import Asm

# The map's least size, and its alignment. Triton's own shared memory follows the map, and must keep its own.
CLAIM_BYTES = 1024

_ABOUT_THREADS = re.compile(
    r"\.(sync|aligned)\b|\b(bar|barrier|activemask|shfl|vote)\.|%(n?tid|laneid|warpid|lanemask)"
)
_READS = re.compile(r"\b(ld|ldu|tex|tld4|txq|suld|suq)\.")

CLEAR_CLAIMS = Asm("st.shared.b32 [$1], 0; mov.b32 $0, 0;", "=r,r,~{memory}", volatile=True)


def claim_map(words: int) -> Asm:
    """Gives the map's address. It is pure, so that the writes of a kernel share one map."""
    text = f"{{ .shared .align {CLAIM_BYTES} .b32 tp_claims[{words}]; mov.u32 $0, tp_claims; }}"
    return Asm(text, "=r", pure=True)


def is_write(asm: Asm) -> bool:
    return "=" not in asm.constraints


def _may_change_memory(asm: Asm) -> bool:
    """Whether it has a call, or an address in any instruction but a read."""
    statements = re.sub(r"//.*|/\*[\s\S]*?\*/", "", asm.text).split(";")
    return any(re.search(r"\[|\bcall\b", text) and not _READS.search(text) for text in statements)


def objection(asm: Asm) -> str | None:
    """Why the asm has no meaning for an element of a block, if it has none."""
    if _ABOUT_THREADS.search(asm.text):
        return "it works on threads, which Triton hides"
    if is_write(asm):
        return None if _operands(asm) else "it takes and returns nothing, so it has no element to work on"
    if _may_change_memory(asm):
        return "it may both change memory and return a value, and Triton may compute a value more than once"
    return None


def _operands(asm: Asm) -> list[str]:
    return [part for part in asm.constraints.split(",") if part and not part.startswith("~")]


def _with_result(asm: Asm) -> Asm:
    text = re.sub(r"\$(\$|\d+)", lambda at: at[0] if at[1] == "$" else f"${int(at[1]) + 1}", asm.text)
    return asm._replace(text=text, constraints=f"=r,{asm.constraints}")


def _claim(address: str, bit: str) -> str:
    """An element that is masked off has no bit, and so never wins."""
    return (
        f"{{ .reg .b32 tp_won; atom.shared.or.b32 tp_won, [{address}], {bit}; not.b32 tp_won, tp_won; "
        f"and.b32 tp_won, tp_won, {bit}; setp.eq.b32 tp_skip, tp_won, 0; }} @tp_skip bra tp_done;"
    )


def _cases(asms: Sequence[Asm], case: str) -> list[str]:
    lines = []
    for index, asm in enumerate(asms[:-1]):
        lines += [f"setp.ne.b32 tp_skip, {case}, {index}; @tp_skip bra tp_after{index};"]
        lines += ["{", asm.text, "}", f"bra tp_done; tp_after{index}:"]
    return [*lines, "{", asms[-1].text, "}"]


def merge(asms: Sequence[Asm], is_masked: bool) -> Asm:
    """The inputs that follow the wrapper's are 32 bits each. A write has the address of the element's word in
    the map, and its bit. Any other has the mask, if there is one. Several asms then have the index of one."""
    writes = is_write(asms[0])
    if len(asms) == 1 and not writes and not is_masked:
        return asms[0]
    asms = [_with_result(asm) if writes else asm for asm in asms]
    operands = [re.sub("=&?", "=&", part) for part in _operands(asms[0])]

    def another_input() -> str:
        operands.append("r")
        return f"${len(operands) - 1}"

    lines = ["{ .reg .pred tp_skip;"]
    if writes:
        lines += ["mov.b32 $0, 0;", _claim(another_input(), another_input())]
    elif is_masked:
        lines += [f"setp.eq.b32 tp_skip, {another_input()}, 0; @tp_skip bra tp_done;"]
    lines += _cases(asms, another_input() if len(asms) > 1 else "")
    clobbers = ["~{memory}"] * (writes or any("~" in asm.constraints for asm in asms))
    is_pure = not writes and all(asm.pure for asm in asms)
    return Asm("\n\t".join([*lines, "tp_done: }"]), ",".join(operands + clobbers), not is_pure, is_pure)
