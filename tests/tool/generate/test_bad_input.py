"""Each mistake exits 2 with one message, and leaves earlier output as it was."""

import pytest


@pytest.fixture
def refused(texprobe, out, snapshot):
    def check(*argv, saying, **options):
        (out / "include/texprobe/device.h").write_text("stale")
        before = snapshot(out)
        done = texprobe("generate", "--out", out, *argv, status=2, **options)
        assert done.stdout == "" and ("\n" + done.stderr).count("\ntexprobe: ") == 1
        for words in saying:
            assert words in done.stderr
        assert snapshot(out) == before

    return check


def test_a_directory_that_is_no_toolkit(refused, tmp_path):
    refused("--cuda-path", tmp_path, saying=[str(tmp_path), "not a CUDA toolkit", "--cuda-path"])
    refused("--cuda-path", tmp_path / "absent", saying=["absent", "--cuda-path"])


def test_a_toolkit_without_texture_headers(refused, toolkit_copy):
    for header in toolkit_copy.path.glob("include/*_indirect_functions.h"):
        header.unlink()
    refused("--cuda-path", toolkit_copy.path, saying=["declares a texture call", "Install the whole toolkit"])


def test_a_toolkit_that_clang_cannot_read(refused, toolkit_copy):
    toolkit_copy.edit("texture_indirect_functions.h", '#include "cuda_runtime_api.h"', "new syntax")
    saying = ["cannot read CUDA", "texture_indirect_functions.h:", "new syntax\n^"]
    refused("--cuda-path", toolkit_copy.path, saying=saying)


def test_a_clang_that_is_old_absent_or_something_else(refused, script):
    old = script("old", "echo Debian clang version 14.0.6")
    refused("--clang", old, saying=["clang 14.0.6 cannot read", "Install clang 22, or pass --clang."])
    refused("--clang", old.parent / "absent", saying=["is not a program"])
    refused("--clang", script("other", "echo gcc 12"), saying=["is not clang"])


def test_an_output_directory_that_cannot_be_written(refused, out):
    refused("--out", out / "catalog.json/inner", saying=["cannot write", "Not a directory"])
    refused("--out", "/proc/texprobe", saying=["cannot write /proc/texprobe", "Choose a directory"])


@pytest.mark.parametrize(
    "argv, words",
    [
        (["--arch", "90"], "--arch sm_90"),
        (["--arch", "sm_999"], "sm_999"),
        (["-j", "0"], "from 1 to 256"),
        (["-jmany"], "-j many"),
        (["--json"], "generate has no option --json"),
        (["--probe"], "--probe needs a value"),
        (["--out="], "needs a value"),
        (["extra"], 'did not expect "extra"'),
        (["--probe", "a.cu"] * 65, "the limit is 64"),
    ],
)
def test_a_wrong_command_line(refused, argv, words):
    refused(*argv, saying=[words])


def test_an_unknown_command_cannot_drive_the_terminal(texprobe):
    assert 'no command "?[2Jx"' in texprobe("\x1b[2Jx", status=2).stderr
