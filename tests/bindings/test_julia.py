import re

import covering
import dataflow
import pytest
import toolchains

FACTS = """
println("methods ", sum(length(methods(getfield(TexProbe, name))) for name in names(TexProbe)
                        if getfield(TexProbe, name) isa Function))
println("modes ", (BOUNDARY_ZERO, BOUNDARY_CLAMP, BOUNDARY_TRAP))
example = Meta.parseall(read(raw"{example}", String))
println("syntax errors ", count(part -> Meta.isexpr(part, (:error, :incomplete)), example.args))

function loosely_typed(base::Ptr{{UInt8}})
    at = load(Float64, base, 0)
    texel = tex2DGrad(Float32, load(Int64, base, 32), at, 1, (at, 0), (0.5f0, at))
    surf2Dwrite(texel, load(Int64, base, 32), load(Int64, base, 64), 0x01, load(Int64, base, 96))
end
show_kernel(loosely_typed, Tuple{{Ptr{{UInt8}}}})

{manual}
show_kernel(blend, Tuple{{UInt64,UInt64,Int,Int,Int}})
"""


@pytest.fixture(scope="module")
def kernels(catalog):
    """Julia has no method for schar, which is char's Int8."""
    return covering.every_wrapper(catalog, without=["schar"])


@pytest.fixture(scope="module")
def printed(kernels, root):
    manual = re.search(r"```julia\n(.*?)```", (root / "docs/julia.md").read_text(), re.S)[1]
    facts = FACTS.format(example=toolchains.EXAMPLES / "julia_layered.jl", manual=manual)
    return toolchains.julia(toolchains.julia_kernels(kernels) + facts + toolchains.julia_example())


@pytest.fixture(scope="module")
def ptx(printed):
    return toolchains.julia_to_ptx(printed)


def body_of(ptx, name):
    return re.search(rf"\.entry {name}\(.*?\n\}}", ptx, re.S)[0]


def test_every_method_is_the_catalogs_instruction_on_the_catalogs_operands(kernels, ptx, catalog):
    for kernel in kernels:
        dataflow.check_kernel(ptx, kernel, catalog)


def test_no_method_is_left_out(kernels, printed):
    """Julia makes a second method of one that has a default."""
    called = {call.wrapper["name"]: call.wrapper for kernel in kernels for call in kernel.calls}
    defaults = sum("default" in each for wrapper in called.values() for each in wrapper["parameters"])
    assert f"methods {len(called) + defaults}\n" in printed


def test_every_method_assembles(ptx, tmp_path):
    toolchains.assemble(ptx, tmp_path, "-O0")


def test_other_numbers_and_a_run_time_mode_need_no_call(ptx):
    body = body_of(ptx, "loosely_typed")
    assert sorted(re.findall(r"sust\.b\.2d\.b32\.(\w+)", body)) == ["clamp", "trap", "zero"]
    assert "tex.grad.2d.v4.f32.f32" in body
    assert "call" not in body


def test_the_manuals_function_is_two_instructions(ptx):
    found = re.findall(r"\b(?:tex|sust)\.\S+|call", body_of(ptx, "blend"))
    assert found == ["tex.a2d.v4.f32.f32", "sust.b.2d.v4.b32.clamp"]


def test_the_boundary_modes_have_names(printed):
    assert "modes (0, 1, 2)\n" in printed


def test_the_example_parses_and_its_fetch_is_one_instruction(printed, ptx):
    assert "syntax errors 0\n" in printed
    assert re.findall(r"tex\.\S+|call", body_of(ptx, "sample")) == ["tex.a2d.v4.f32.f32"]
