"""llvm/ and ptx/, which have a function for each instruction."""

import re
import shutil

import pytest
import toolchains
from toolchains import BINDINGS, EXAMPLES


def function_name(instruction):
    return "texprobe_" + instruction["id"].replace(".", "_")


def check_functions(ptx, catalog, operands_of):
    """Each instruction has a function, whose body is its asm on the function's parameters in their order."""
    found = re.findall(r"\.func\s+(?:\(.*?\) )?(\w+)\((.*?)\)[^{]*\{(.*?)\n\}", ptx, re.S)
    functions = {name: (parameters, body) for name, parameters, body in found}
    assert sorted(name for name, _, _ in found) == sorted(map(function_name, catalog["instructions"]))
    for instruction in catalog["instructions"]:
        parameters, body = functions[function_name(instruction)]
        operands = [r"\S+"] * len(instruction["outputs"]) + [
            re.escape(x) for x in operands_of(parameters, body)
        ]
        assert len(operands) == len(instruction["outputs"] + instruction["inputs"])
        pattern = re.escape(instruction["asm"]).replace("%", "\0")
        for number, operand in reversed(list(enumerate(operands))):
            pattern = pattern.replace(f"\0{number}", operand)
        assert re.search(pattern, body), body


def test_every_llvm_function_is_its_instruction_and_assembles(catalog, run, tmp_path):
    whole = run(toolchains.llvm_tool("llvm-link"), "-S", *BINDINGS.glob("llvm/*.ll")).stdout
    ptx = toolchains.llc(whole)

    def loaded_parameters(parameters, body):
        names = re.findall(r"\w+_param_\d+", parameters)
        return [re.search(rf"(%\w+), \[{name}\]", body)[1] for name in names]

    check_functions(ptx, catalog, loaded_parameters)
    log = toolchains.assemble(ptx, tmp_path, "-c", "-v").stderr
    assert log.count("Function properties") == len(catalog["instructions"])


def test_every_ptx_function_is_its_instruction_and_assembles(catalog, tmp_path):
    modules = [path.read_text() for path in BINDINGS.glob("ptx/*.ptx")]
    check_functions("".join(modules), catalog, lambda parameters, _: re.findall(r"%\w+", parameters))
    logs = [toolchains.assemble(module, tmp_path, "-c", "-v").stderr for module in modules]
    assert "".join(logs).count("Function properties") == len(catalog["instructions"])


def test_llvm_merges_no_instruction_that_takes_a_handle(run):
    ir = """
    declare i32 @texprobe_suld_b_1d_b32_trap(i64, i32)
    declare i32 @texprobe_txq_width_b32(i64)
    define i32 @twice(i64 %handle) {
      %a = call i32 @texprobe_suld_b_1d_b32_trap(i64 %handle, i32 0)
      %b = call i32 @texprobe_suld_b_1d_b32_trap(i64 %handle, i32 %a)
      %c = call i32 @texprobe_suld_b_1d_b32_trap(i64 %handle, i32 %a)
      %d = call i32 @texprobe_txq_width_b32(i64 %handle)
      %e = call i32 @texprobe_txq_width_b32(i64 %handle)
      %surface = add i32 %b, %c
      %texture = add i32 %d, %e
      %sum = add i32 %surface, %texture
      ret i32 %sum
    }"""
    linked = toolchains.link(ir, BINDINGS / "llvm/surface.ll", BINDINGS / "llvm/query.ll")
    optimized = run(toolchains.llvm_tool("opt"), "-S", "-O2", input=linked).stdout
    assert (optimized.count('"suld.'), optimized.count('"txq.')) == (3, 2)


def test_llvm_15_reads_every_module(run):
    if not shutil.which("llvm-as-15"):
        pytest.skip("llvm-as-15 is not installed")
    for module in [*BINDINGS.glob("llvm/*.ll"), EXAMPLES / "llvm_kernel.ll"]:
        run("llvm-as-15", "--disable-output", module)


def test_the_llvm_example_builds_by_the_manuals_commands(root, run, tmp_path):
    commands = re.search(r"```sh\n(.*?)```", (root / "docs/llvm.md").read_text(), re.S)[1]
    for folder in ("docs", "generated"):
        (tmp_path / folder).symlink_to(root / folder)
    for command in commands.replace("\\\n", "").splitlines():
        tool, *arguments = command.split()
        assert not run(toolchains.llvm_tool(tool), *arguments, cwd=tmp_path).stderr
    ptx = (tmp_path / "kernel.ptx").read_text()
    assert re.findall(r"tex\.\S+|call|\.func|\.entry", ptx) == [".entry", "tex.a2d.v4.f32.f32"]
    toolchains.assemble(ptx, tmp_path)


def test_the_manuals_declaration_and_call_are_the_real_ones(root):
    declaration = re.search(r"```llvm\ndeclare (.*)\n```", (root / "docs/llvm.md").read_text())[1]
    assert f"define {declaration} " in (BINDINGS / "llvm/layered.ll").read_text()
    call = re.search(r"```ptx\n(.*?)\n```", (root / "docs/ptx.md").read_text(), re.S)[1]
    assert all(line in (EXAMPLES / "ptx_kernel.ptx").read_text() for line in call.splitlines())


def test_the_ptx_example_keeps_only_the_function_that_it_calls(tmp_path):
    module = (BINDINGS / "ptx/layered.ptx").read_text() + (EXAMPLES / "ptx_kernel.ptx").read_text()
    log = toolchains.assemble(module, tmp_path, "-v").stderr
    assert sorted(re.findall(r"properties for (\w+)", log)) == ["sample", "texprobe_tex_a2d_v4_f32_f32"]


def test_a_ptx_module_links_with_a_kernel_of_another(run, tmp_path):
    module = (BINDINGS / "ptx/layered.ptx").read_text()
    header = "".join(re.findall(r"^\.(?:version|target|address_size) .*\n", module, re.M))
    declaration = re.search(r"\.weak( .* texprobe_tex_a2d_v4_f32_f32\(.*)", module)[1]
    (tmp_path / "kernel.ptx").write_text(
        f"{header}.extern{declaration};\n{(EXAMPLES / 'ptx_kernel.ptx').read_text()}"
    )
    arch = f"-arch={toolchains.ARCH}"
    for source, name in ((tmp_path / "kernel.ptx", "a.cubin"), (BINDINGS / "ptx/layered.ptx", "b.cubin")):
        run(toolchains.cuda_tool("ptxas"), arch, "-c", source, "-o", name, cwd=tmp_path)
    run(toolchains.cuda_tool("nvlink"), arch, "a.cubin", "b.cubin", "-o", "linked.cubin", cwd=tmp_path)
