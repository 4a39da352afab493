"""Runs the commands of docs/compiler-faults.md. A failure here may mean that a compiler has been mended."""

import re
import shlex
import struct

import pytest


@pytest.fixture
def command(root, cuda_home, run, tmp_path):
    """Runs the page's command that starts with `program` and names `file`, and returns it with its output."""
    lines = re.findall(r"^\$ (.*)", (root / "docs/compiler-faults.md").read_text(), re.M)
    for example in (root / "docs/examples/faults").iterdir():
        (tmp_path / example.name).symlink_to(example)

    def call(program, file, wrapper=False, status=0):
        (argv,) = (shlex.split(line) for line in lines if line.startswith(program) and file in line)
        if program in ("nvcc", "ptxas"):
            argv[0] = cuda_home / "bin" / program
        if program == "clang++":
            argv += [f"--cuda-path={cuda_home}", "-nocudalib", "-idirafter", root / "probes/shims/missing"]
        if wrapper:
            argv += ["-DWRAPPER", "-I", root / "generated/include"]
        done = run(*argv, status=status, cwd=tmp_path)
        return done.stderr if done.returncode else (tmp_path / argv[argv.index("-o") + 1]).read_text()

    return call


def gradient_y(ptx):
    values = {
        register: struct.unpack(">f", bytes.fromhex(bits))[0]
        for register, bits in re.findall(r"mov\.\w+\s+(%\w+), 0f(\w{8});", ptx)
    }
    return [values[register] for register in re.search(r"tex\.grad.*\{(.*)\};", ptx)[1].split(", ")][:3]


def test_nvcc_passes_a_wrong_gradient(command):
    assert gradient_y(command("nvcc", "cubemap_gradient.cu")) == [4, 5, 2]
    assert gradient_y(command("nvcc", "cubemap_gradient.cu", wrapper=True)) == [4, 5, 6]


def test_clang_cannot_compile_a_sparse_gather(command):
    assert "no matching function for call to '__run'" in command("clang++", "sparse_gather.cu", status=1)
    assert re.search(r"tld4\.r\.2d.*\|p", command("clang++", "sparse_gather.cu", wrapper=True))


def test_clang_merges_surface_reads_across_a_write(command):
    def accesses(**options):
        return re.findall(r"\b(suld|sust)\.", command("clang++", "surface_read.cu", **options))

    assert accesses() == ["suld", "sust"]
    assert accesses(wrapper=True) == ["suld", "sust", "suld"]


def test_llvm_emits_a_store_that_ptxas_refuses(command):
    assert "sust.p.1d.b8.trap" in command("clang-", "formatted_store.ll")
    assert "Unexpected instruction types" in command("ptxas", "formatted_store.ptx", status=255)


def test_a_constant_handle_compiles_or_crashes_the_back_end(command):
    output = command("clang-", "constant_handle.ll", status=None)
    assert re.search(r"^\s*tex\.1d\.v4\.f32\.f32\s|Running pass 'NVPTX", output, re.M)
