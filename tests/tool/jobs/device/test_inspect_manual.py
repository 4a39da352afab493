"""Every command and example of docs/inspect.md and of --help."""

import json
import os
import re
import shlex
import shutil

import pytest

JULIA = os.environ.get("JULIA") or shutil.which("julia")


@pytest.fixture(scope="module")
def page(root):
    return (root / "docs/inspect.md").read_text()


@pytest.fixture(scope="module")
def example(root):
    return (root / "docs/examples/inspect_layered.jl").read_text()


def test_the_answers_on_the_page_are_real(texprobe, root, page):
    sessions = re.findall(r"^\$ texprobe (.*)\n((?:(?!\$ |```).*\n)*)", page, re.M)
    assert len(sessions) == page.count("\n$ ") > 0
    for command, shown in sessions:
        done = texprobe(*shlex.split(command), status=None, cwd=root)
        pattern = "(?s:.*)".join(map(re.escape, re.split(r"^\.\.\.\n", shown, flags=re.M)))
        assert re.fullmatch(pattern, done.stdout + done.stderr), done.stdout + done.stderr


def test_the_other_commands_run(texprobe, root, page):
    commands = re.findall(r"^\| `texprobe (.*?)` \|", page, re.M) + re.findall(
        r"^texprobe (inspect .*)", page, re.M
    )
    assert len(commands) >= 10
    for command in commands:
        assert texprobe(*shlex.split(command), cwd=root).stdout


@pytest.mark.parametrize("name", ["inspect", "list"])
def test_the_examples_of_help_run(texprobe, root, tmp_path, name):
    shutil.copy(root / "docs/examples/inspect_kernels.cu", tmp_path / "kernels.cu")
    commands = re.findall(r"^  texprobe (.*)", texprobe(name, "--help").stdout, re.M)
    assert len(commands) >= 3
    for command in commands:
        assert texprobe(*shlex.split(command), cwd=tmp_path).stdout


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_every_json_key_is_documented(texprobe, inspect, root, page):
    operands = [
        "sqrtf",
        "tex2D",
        "surf2Dread<char>",
        "tex.2d.v4.f32.f32",
        root / "docs/examples/inspect_kernels.cu",
    ]
    keys = keys_of([*map(inspect, operands), json.loads(texprobe("list", "Width", "--json").stdout)])
    assert len(keys) > 40
    assert keys <= set(re.findall(r"`(\w+)`", page[page.index("## JSON") :]))


def test_the_llvmcall_is_the_answer_of_inspect(inspect, page, example):
    assert re.search(r"```julia\n(.*?)```", page, re.S)[1] in example
    (instruction,) = inspect("tex2DLayered<float4>")["instructions"]
    assert instruction["declaration"] in example
    assert instruction["llvm_call"] in example


@pytest.mark.skipif(not JULIA, reason="no julia on PATH or in JULIA")
@pytest.mark.parametrize("form", ["llvm_call", "llvm_asm"])
def test_the_llvmcall_works_in_julia(inspect, llvm, run, example, tmp_path, form):
    (instruction,) = inspect("tex2DLayered<float4>")["instructions"]
    script = tmp_path / "layered.jl"
    script.write_text(example.replace(instruction["llvm_call"], instruction[form]))
    ir = run(JULIA, "--startup-file=no", script).stdout
    report = inspect("-", input=ir)
    (function,) = (entry for entry in report["functions"] if entry["name"].startswith("julia_tex2d_layered"))
    assert [use["name"] for use in function["uses"]] == [
        instruction["intrinsic" if form == "llvm_call" else "opcode"]
    ]
    assert report["warnings"] == []

    # Julia's arguments reach the instruction in PTX's order. The fences are for its garbage collector.
    alone = llvm("llvm-extract", "-S", f"--func={function['symbol']}", input=re.sub(r"\n *fence .*", "", ir))
    ptx = llvm(
        "llc",
        "-mtriple=nvptx64-nvidia-cuda",
        "-mcpu=sm_90",
        input=llvm("opt", "-S", "-strip-debug", input=alone),
    )
    loaded = {
        register: int(number) for register, number in re.findall(r"ld\.param\S+\s+(%\w+), \[\w+_(\d)\]", ptx)
    }
    address = re.search(r"tex\.a2d\.v4\.f32\.f32\s.*\[(.*)\]", ptx)[1]
    numbers = [loaded[register] for register in re.findall(r"%\w+", address)]
    texture, x, y, layer = range(numbers[0], numbers[0] + 4)
    assert numbers == [texture, layer, x, y, y]
