"""What can be seen of the conformance program without a GPU."""

import itertools
import re

import pytest


@pytest.fixture
def conformance(run, build):
    return lambda *argv, **options: run(build / "tests/conformance/conformance", *argv, **options)


def test_it_knows_how_to_run_every_case_of_the_catalog(conformance, catalog):
    rows = [line.split() for line in conformance("--list").stdout.splitlines()]
    assert [(name, int(cases)) for name, cases, _ in rows] == [
        (wrapper["name"], len(wrapper["steps"][0]["instructions"])) for wrapper in catalog["wrappers"]
    ]
    assert all(int(textures) > 0 for _, _, textures in rows)


def test_a_pattern_picks_wrappers(conformance):
    assert conformance("--list", "tp_tex2Dgather_float[24]").stdout.splitlines() == [
        "tp_tex2Dgather_float2 4 2",
        "tp_tex2Dgather_float4 4 2",
    ]
    assert "no wrapper matches" in conformance("--list", "tex2D", status=2).stderr
    assert "usage:" in conformance("--lost", status=2).stderr


def test_it_is_skipped_without_a_gpu(conformance):
    done = conformance(status=77, env={"CUDA_VISIBLE_DEVICES": ""})
    assert "no GPU" in done.stderr
    assert done.stdout == ""


def test_a_users_wrappers_are_left_out(texprobe, root, tmp_path):
    probe = tmp_path / "mine.cu"
    probe.write_text('__device__ int lane() { int n; asm("mov.u32 %0, %%laneid;" : "=r"(n)); return n; }\n')
    texprobe("generate", "--out", tmp_path / "out", "--probe", probe)
    assert "tp_lane" in (tmp_path / "out/catalog.json").read_text()
    cases = "kernels/conformance.cuh"
    assert (tmp_path / "out" / cases).read_text() == (root / "generated" / cases).read_text()


def expand(pattern):
    """Expands braces as a shell does."""
    choices = [piece.split(",") for piece in re.split("[{}]", pattern)]
    return {"".join(pieces) for pieces in itertools.product(*choices)}


def test_the_manual_names_exactly_the_ptx_only_wrappers(root, catalog):
    patterns = re.findall(r"^\| `(tp_\S+)` \|", (root / "docs/ptx-wrappers.md").read_text(), re.MULTILINE)
    assert set().union(*map(expand, patterns)) == {
        wrapper["name"] for wrapper in catalog["wrappers"] if wrapper["origin"] == "ptx"
    }


def test_the_manual_quotes_the_example(root):
    (code,) = re.findall(r"```cuda\n(.*?)```", (root / "docs/ptx-wrappers.md").read_text(), re.DOTALL)
    assert code in (root / "docs/examples/ptx_wrappers.cu").read_text()
