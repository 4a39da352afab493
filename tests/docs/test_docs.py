"""The README, the links between pages, and the commands that no other suite takes from its page."""

import json
import re
import shlex
import shutil
import sys

import pytest


@pytest.fixture(scope="module")
def readme(root):
    return (root / "README.md").read_text()


def test_the_readmes_answer_is_real(texprobe, readme):
    command, shown = re.search(r"^\$ build/texprobe (.*?)\n(.*?)^\.\.\.$", readme, re.M | re.S).groups()
    assert "llvm.nvvm." in shown
    assert texprobe(*shlex.split(command)).stdout.startswith(shown)


def test_the_readmes_sample_is_real(run, build, readme):
    code, shown = re.search(r"```python\n(.*?)  # ([0-9.]+)", readme, re.S).groups()
    printed = run(sys.executable, "-c", code, env={"PYTHONPATH": build / "bindings/python"}).stdout
    assert printed.strip() == shown


def test_the_readmes_counts_are_the_catalogs(readme, catalog):
    origins = [wrapper["origin"] for wrapper in catalog["wrappers"]]
    counts = len(origins), origins.count("toolkit"), origins.count("ptx")
    assert "{:,} wrappers: {:,} for the toolkit's calls and {:,} for".format(*counts) in readme


def test_the_readme_lists_every_page(root, readme):
    listed = re.findall(r"\(docs/(.*?)\)", readme[readme.index("## The manual") :])
    assert sorted(listed) == sorted(page.name for page in root.glob("docs/*.md"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_leads_to_something_that_is_installed(root):
    links = [
        (page, *link.partition("#")[::2])
        for page in [root / "README.md", *root.glob("docs/*.md")]
        for link in re.findall(
            r"\]\(([^):]+)\)", re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
        )
    ]
    assert len(links) > 50
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name}: {path}"
        installed = [root / "README.md", root / "LICENSE", root / "docs"]
        assert any(map(target.resolve().is_relative_to, installed)), f"{page.name}: {path} is not installed"
        assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def test_the_call_that_the_architecture_follows_is_real(root, catalog):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (root / "docs/architecture.md").read_text(), re.S))
    assert blocks["c"] in (root / "generated/include/texprobe/device/wrappers/layered.h").read_text()
    for line, kind in zip(blocks["json"].splitlines(), ("instructions", "wrappers")):
        assert any(json.loads(line).items() <= entry.items() for entry in catalog[kind])


def test_the_commands_for_upgrading(texprobe, root, cuda_home, tmp_path):
    block = re.search(r"```sh\n(.*?)```", (root / "docs/upgrading.md").read_text(), re.S)[1]
    lines = block.replace("/usr/local/cuda", shlex.quote(str(cuda_home))).splitlines()
    diff, generate, verify = (shlex.split(line, comments=True)[1:] for line in lines)
    shutil.copytree(root / "generated", tmp_path / "generated")
    assert "no difference" in texprobe(*diff, cwd=tmp_path).stderr
    assert "up to date" in texprobe(*generate, cwd=tmp_path).stderr

    # tests/tool/jobs/verify runs every case.
    path = tmp_path / "generated/catalog.json"
    catalog = json.loads(path.read_text())
    path.write_text(json.dumps({**catalog, "wrappers": catalog["wrappers"][:2]}))
    assert "2 identical" in texprobe(*verify, cwd=tmp_path).stdout


def test_the_benchmarks_baseline_compiles(run, root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    import cases
    import measure

    assert len(cases.builtin_kernels(for_clang=False)) == 2601
    source = "".join(cases.builtin_kernels(for_clang=True)[::10])
    ir = run(*measure.clang_cuda("-o-", "-"), input=source).stdout
    assert ir.count("ptx_kernel void") == source.count("__global__") > 200


def test_a_benchmark_reports_ratios_and_misses(root, monkeypatch, capsys):
    monkeypatch.syspath_prepend(root / "benchmarks")
    import measure

    assert [measure.report("job", seconds, 4, 0.5) for seconds in (2, 3)] == [True, False]
    assert re.findall(r"= +(\S+) .*, (\w+)", capsys.readouterr().out) == [
        ("0.500x", "met"),
        ("0.750x", "MISSED"),
    ]
    with pytest.raises(SystemExit, match="false exited with 1"):
        measure.measure({"broken": measure.Command(["false"])})


def test_a_header_is_held_against_its_own_round(root, monkeypatch, capsys, tmp_path):
    monkeypatch.syspath_prepend(root / "benchmarks")
    import headers
    import measure

    # A header adds a tenth. The machine drifts, and one run stalls: a ratio of medians would be 1.65.
    def take_turns(commands, repeats):
        times = dict.fromkeys(commands, (9, 2.2, 3.3)) | dict.fromkeys(("builtin", "control"), (1, 2, 3))
        return {name: [measure.Cost(seconds, 0) for seconds in runs] for name, runs in times.items()}

    monkeypatch.setattr(headers, "take_turns", take_turns)
    assert headers.main(tmp_path)
    assert re.findall(r"= +(\S+)x", capsys.readouterr().out) == ["1.000"] + ["1.100"] * 4
